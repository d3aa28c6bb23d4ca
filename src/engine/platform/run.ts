import type { ExecFileOptions } from 'node:child_process';
import { execFile } from 'node:child_process';

interface RunOptions {
  readonly cwd?: string;
  /** The child's complete environment. */
  readonly env?: Readonly<NodeJS.ProcessEnv>;
  readonly input?: string;
  readonly timeoutMs?: number;
}

export interface RunResult {
  readonly ok: boolean;
  /** Undefined when the program did not start, timed out or was killed. */
  readonly exitCode: number | undefined;
  readonly stdout: string;
  /** The spawn or timeout error, if the program wrote nothing to stderr. */
  readonly stderr: string;
}

/** Runs a short-lived program to completion, without a shell. Never rejects. */
export type Run = (argv: readonly string[], options?: RunOptions) => Promise<RunResult>;

export const runProgram: Run = async (argv, options) => {
  const result = await runBinary(argv, { killSignal: 'SIGKILL', maxBuffer: 64 * 1024 * 1024, ...options });
  return { ...result, stdout: result.stdout.toString() };
};

type BinaryOptions = Omit<RunOptions, 'input'> &
  Pick<ExecFileOptions, 'killSignal' | 'maxBuffer'> & { readonly input?: Buffer | string };
export type BinaryResult = Omit<RunResult, 'stdout'> & { readonly stdout: Buffer };

/** `Run` with undecoded input and output. Not execa, which takes as long to load as Node does to start. */
export function runBinary(
  [program = '', ...args]: readonly string[],
  { input, timeoutMs = 30_000, ...options }: BinaryOptions,
): Promise<BinaryResult> {
  return new Promise<BinaryResult>((resolve) => {
    const execOptions = { ...options, timeout: timeoutMs, encoding: 'buffer' } as const;
    const child = execFile(program, args, execOptions, (error, stdout, stderr) => {
      const exitCode = error ? (typeof error.code === 'number' ? error.code : undefined) : 0;
      const cause = error?.killed ? `${program} timed out after ${timeoutMs / 1000} s` : error?.message;
      resolve({
        ok: !error,
        exitCode,
        stdout,
        stderr: stderr.toString() || (exitCode === undefined ? (cause ?? '') : ''),
      });
    });
    child.stdin?.on('error', () => {}).end(input);
  }).catch((error: Error) => ({ ok: false, exitCode: undefined, stdout: Buffer.alloc(0), stderr: error.message }));
}
