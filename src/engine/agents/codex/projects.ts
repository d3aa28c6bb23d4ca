import path from 'node:path';
import { asArray, asObject, asString } from '../../platform/json.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import type { CallCodex } from './app-server.ts';

/** Assigns a thread to the desktop app's project for the directory `root`, creating the project if needed. */
export async function assignToProject(call: CallCodex, threadId: string, root: string): Promise<void> {
  const createProject = async (): Promise<unknown> => {
    const params = { name: path.basename(root), roots: [{ path: root }], idempotencyKey: `ccx-${threadId}` };
    return asObject((await call('project/create', params)).project).id;
  };
  const projectId = (await findProject(call, root)) ?? (await createProject());
  await call('thread/metadata/update', { threadId, projectId });
}

async function findProject(call: CallCodex, root: string, cursor?: string): Promise<unknown> {
  const { data, nextCursor } = await call('project/list', { cursor });
  const project = asArray(data)
    .map(asObject)
    .find(({ roots }) =>
      asArray(roots).some((projectRoot) => canonicalizePath(asString(asObject(projectRoot).path) ?? '/') === root),
    );
  const next = asString(nextCursor);
  return project?.id ?? (next && next !== cursor ? findProject(call, root, next) : undefined);
}
