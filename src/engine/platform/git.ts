import type { Context, Environment } from './context.ts';
import type { RunResult } from './run.ts';

export const GIT_OPTIONS: readonly string[] = ['-c', 'core.quotePath=false', '-c', 'core.fsmonitor=false'];
export const GIT_VARIABLES: Environment = { GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };

/** Git's output, or undefined on any failure. */
export async function readGitOutput(
  ctx: Context,
  cwd: string,
  args: readonly string[],
  timeoutMs = 5000,
): Promise<string | undefined> {
  const { ok, stdout } = await runGit(ctx, cwd, args, timeoutMs);
  return ok ? stdout : undefined;
}

/** Runs git with no optional lock, so that a timeout leaves no lock file. */
export function runGit(ctx: Context, cwd: string, args: readonly string[], timeoutMs: number): Promise<RunResult> {
  return ctx.run(['git', ...GIT_OPTIONS, ...args], {
    cwd,
    env: { ...ctx.env, ...GIT_VARIABLES },
    timeoutMs,
  });
}
