import path from 'node:path';
import * as z from 'zod/mini';
import { loadCapability } from '../../agents/registry.ts';
import { createAgentIdSchema } from '../../agents/stored-id.ts';
import { getCloudCopyHome, getOriginPath } from '../../core/homes/cloud-homes.ts';
import { getHomeByName } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { isObject, parseObject } from '../../platform/json.ts';
import { defineStore } from '../../platform/json-store.ts';
import { withLock } from '../../platform/lock.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { getCopyId } from './cached.ts';
import { queryCloud } from './problems.ts';

const originSchema = z.object({
  agent: createAgentIdSchema(),
  account: z.string(),
  id: z.string(),
  title: z.string(),
  status: z.string(),
  updatedAt: z.number(),
  /** The local directory that the copy is filed under. */
  cwd: z.string(),
  cursor: z.optional(z.string()),
});

export type Origin = z.infer<typeof originSchema>;

const store = defineStore<Origin>({ version: 1, schema: originSchema });

export function readOrigin(ctx: Context, copyId: string): Origin | undefined {
  return store.read(getOriginPath(ctx, copyId));
}

/** Updates the local copy of one cloud session. Returns its file, and how many records were new. */
export function updateCopy(ctx: Context, origin: Origin): Promise<{ file: string; added: number }> {
  const { agent, cwd } = origin;
  const id = getCopyId(origin);
  const home = getHomeByName(ctx, agent, origin.account);
  const file = path.join(getCloudCopyHome(ctx, agent).dir, loadCapability(agent, 'cloud').getCopyPath(id));

  return withLock(ctx, `cloud-${id}`, async () => {
    const text = readText(file) ?? '';
    const known = text.split('\n').map(parseObject).filter(isObject);
    const request = { entry: origin, id, cwd, cursor: text ? readOrigin(ctx, id)?.cursor : undefined, known };
    const reply = await queryCloud(ctx, home, (cloud, runtime, tempDir) => cloud.read(ctx, runtime, tempDir, request));
    if ('problem' in reply) throw new UserError(reply.problem.message);
    const { records, cursor } = reply.response;
    // Written atomically, so that a hook never reads a partial record.
    if (records.length > 0)
      writePrivateFile(file, text + records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    store.write(getOriginPath(ctx, id), { ...originSchema.parse(origin), cursor });
    return { file, added: records.length };
  });
}
