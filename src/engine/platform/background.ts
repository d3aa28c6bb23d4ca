import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import type { Context } from './context.ts';

type StreamName = 'stdin' | 'stdout' | 'stderr';

/** Starts `argv` in its own process group, so that it outlives this process and its terminal. Call `unref` to stop waiting. */
export function spawnBackground(
  { cwd, env }: Pick<Context, 'env'> & { readonly cwd?: string },
  [program = '', ...args]: readonly string[],
  { stdin = 'ignore', stdout = 'ignore', stderr = 'ignore' }: Partial<Record<StreamName, IOType>> = {},
): ChildProcess {
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [stdin, stdout, stderr] });
  // A failed start also emits 'close', which is what callers wait for.
  child.on('error', () => {}).stdin?.on('error', () => {});
  return child;
}
