import { createInterface } from 'node:readline';
import type { Environment } from './context.ts';
import { type JsonObject, parseObject } from './json.ts';
import { getLastLine } from './text.ts';

const EXIT_TIMEOUT_MS = 3000;

/** A child process that exchanges JSON lines over stdin and stdout. */
export interface JsonProcess {
  send(message: object): void;
  /** The first later message that `matches`. Rejects if the child exits or `timeoutMs` elapses. */
  waitFor(matches: (message: JsonObject) => boolean, timeoutMs: number): Promise<JsonObject>;
  /** Closes stdin and waits for the child to exit; kills it after `EXIT_TIMEOUT_MS`. */
  [Symbol.asyncDispose](): Promise<void>;
}

export async function startJsonProcess(
  [program = '', ...args]: readonly string[],
  options: { readonly cwd?: string; readonly env: Environment },
): Promise<JsonProcess> {
  const { execa } = await import('execa');
  const child = execa(program, args, { ...options, extendEnv: false, reject: false, buffer: { stdout: false } });
  const lines = createInterface({ input: child.stdout });
  child.stdin.on('error', () => {});
  const exited = child.then(({ stderr, shortMessage }) => getLastLine(stderr ?? '') || shortMessage);

  return {
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    waitFor: (matches, timeoutMs) =>
      new Promise((resolve, reject) => {
        const settle = (outcome: JsonObject | Error): void => {
          clearTimeout(timer);
          lines.off('line', handleLine);
          if (Error.isError(outcome)) reject(outcome);
          else resolve(outcome);
        };
        const handleLine = (line: string): void => {
          const message = parseObject(line);
          if (message && matches(message)) settle(message);
        };
        const timer = setTimeout(() => settle(new Error(`no response in ${timeoutMs / 1000} s`)), timeoutMs);
        lines.on('line', handleLine);
        void exited.then((cause) => settle(new Error(cause ?? `${program} exited`)));
      }),
    async [Symbol.asyncDispose](): Promise<void> {
      child.stdin.end();
      const timer = setTimeout(() => child.kill(), EXIT_TIMEOUT_MS);
      await exited;
      clearTimeout(timer);
    },
  };
}
