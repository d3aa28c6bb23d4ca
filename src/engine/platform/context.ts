import { type Run, runProgram } from './run.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The engine's system dependencies. Tests and the demo inject replacements. */
export interface Context {
  readonly home: string;
  readonly cwd: string;
  readonly env: Environment;
  readonly platform: NodeJS.Platform;
  /** Epoch milliseconds. */
  readonly now: () => number;
  readonly run: Run;
  /** The session that made an MCP call. The server's environment does not identify it. */
  readonly callerId?: string;
  /** Reports a failure that leaves the result incomplete. Absent in hooks and the status line. */
  readonly warn?: (message: string) => void;
  /** Reverts interrupted operations; the caller holds the operation lock. If absent, new operations fail instead. */
  readonly recoverOperations?: (ctx: Context) => Promise<unknown>;
}

export function createSystemContext(env: Environment = process.env, cwd: string = getCurrentDirectory(env)): Context {
  return {
    home: env.HOME || process.getBuiltinModule('node:os').homedir(),
    cwd,
    env,
    platform: process.platform,
    now: Date.now,
    run: (argv, options) => runProgram(argv, { env, ...options }),
  };
}

// `process.cwd()` throws if the directory was deleted, as when an agent removes a worktree.
function getCurrentDirectory(env: Environment): string {
  try {
    return process.cwd();
  } catch {
    return env.PWD ?? '/';
  }
}
