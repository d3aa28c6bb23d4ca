import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnBackground } from '../../platform/background.ts';
import type { Environment } from '../../platform/context.ts';

const DRAIN_TIMEOUT_MS = 1000;

export interface AgentCommand {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly input: string;
  readonly onOutput: (line: string) => void;
  readonly onError: (line: string) => void;
}

export interface AgentProcess {
  /** The process group id. Undefined if the spawn failed. */
  readonly group: number | undefined;
  /**
   * The exit code, signal or spawn error as text. Does not wait for the pipes, which an orphaned child can hold open.
   */
  readonly exited: Promise<string>;
  /** Reads the remaining output, then closes the pipes. */
  drainOutput(): Promise<void>;
}

/** Spawns an agent in a new process group, writes `input` and closes stdin. Avoids execa because of its load time. */
export function startAgent({ argv, cwd, env, input, onOutput, onError }: AgentCommand): AgentProcess {
  const child = spawnBackground({ cwd, env }, argv, { stdin: 'pipe', stdout: 'pipe', stderr: 'pipe' });
  child.stdin?.end(input);
  const closed = Promise.all([readLines(child.stdout, onOutput), readLines(child.stderr, onError)]);
  return {
    group: child.pid,
    exited: new Promise((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('exit', (code, signal) => resolve(signal ?? `exit ${code}`));
    }),
    async drainOutput(): Promise<void> {
      await Promise.race([closed, sleep(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      child.unref();
    },
  };
}

function readLines(input: Readable | null, onLine: (line: string) => void): Promise<void> {
  return new Promise((resolve) =>
    createInterface({ input: input as Readable })
      .on('line', onLine)
      .on('close', resolve),
  );
}
