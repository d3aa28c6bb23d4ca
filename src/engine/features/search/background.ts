import { addAbortListener, once } from 'node:events';
import { setPriority } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { spawnBackground } from '../../platform/background.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { getSelfCommand } from '../../platform/install.ts';
import type { OnProgress } from './update.ts';

export interface BackgroundOptions {
  readonly onProgress?: OnProgress;
  /** Stops the child process. Committed batches remain in the index. */
  readonly signal?: AbortSignal;
}

const LOW_PRIORITY = 10;

/** Indexes every session in a child process, newest first, so that the caller's event loop is not blocked. */
export async function updateSearchIndexInBackground(
  ctx: Context,
  { onProgress, signal }: BackgroundOptions = {},
): Promise<void> {
  const argv = [...getSelfCommand(), 'search', '--index'];
  const child = spawnBackground({ env: { ...ctx.env, HOME: ctx.home } }, argv, { stderr: 'pipe' });
  const stop = (): boolean => child.kill();
  process.once('exit', stop);
  using _listener = signal && addAbortListener(signal, stop);
  // This throws if the process has exited, or its priority is already lower.
  ignoreErrors(() => child.pid && setPriority(child.pid, LOW_PRIORITY));
  let cause = '';
  createInterface({ input: child.stderr as Readable }).on('line', (line) => {
    const [, done, total] = / (\d+)\/(\d+)$/.exec(line) ?? [];
    if (total) onProgress?.({ done: Number(done), total: Number(total) });
    else cause = line.replace(/^ccx: /, '');
  });
  const [code, killedBy] = await once(child, 'close').finally(() => process.off('exit', stop));
  if (code !== 0 && !signal?.aborted) throw new UserError(cause || `ccx search --index: ${killedBy ?? code}`);
}
