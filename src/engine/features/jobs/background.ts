import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { serialize } from 'node:v8';
import { spawnBackground } from '../../platform/background.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { getSelfCommand } from '../../platform/install.ts';
import { asString, parseObject } from '../../platform/json.ts';
import type { Job } from './job.ts';
import { t } from './messages.ts';
import type { JobSpec } from './request.ts';

/** Runs `spec` in a detached worker process, and returns once the job is stored. */
export async function startInBackground(ctx: Context, spec: JobSpec): Promise<Job> {
  const worker = spawnBackground(ctx, [...getSelfCommand(), 'worker', 'run'], { stdin: 'pipe', stdout: 'pipe' });
  const output = worker.stdout as Readable;
  // Undefined unsets a variable, and JSON would drop it.
  worker.stdin?.end(serialize(spec));
  const [line] = await Promise.race([once(createInterface({ input: output }), 'line'), once(worker, 'close')]);
  output.destroy();
  worker.unref();
  const reply = parseObject(String(line)) ?? {};
  if (!reply.id) throw new UserError(asString(reply.cause) ?? t.workerFailed, asString(reply.hint));
  return reply as unknown as Job;
}
