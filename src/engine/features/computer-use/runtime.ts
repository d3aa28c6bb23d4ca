import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { findRuntime } from '../../agents/codex/computer-use.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { asObject, type JsonObject, parseObject } from '../../platform/json.ts';
import { toSafeLine } from '../../platform/safe-text.ts';
import { t } from './messages.ts';
import { openTrace } from './trace.ts';

const START_TIMEOUT_SECONDS = 120;
const STOP_TIMEOUT_MS = 2000;

export interface Runtime {
  send(message: object): void;
  /** Resolves to the full JSON-RPC response. Throws a UserError if the runtime exits first. */
  request(id: unknown, method: string, params: object): Promise<JsonObject>;
  stop(): Promise<void>;
}

export interface RuntimeListener {
  /** A request or notification initiated by the runtime. */
  onMessage(message: JsonObject, runtime: Runtime): void;
  onEnd(): void;
}

/** Starts the runtime, and initializes it with the client's `initializeParams`. */
export async function startRuntime(
  ctx: Context,
  initializeParams: object,
  listener: RuntimeListener,
): Promise<Runtime> {
  const { argv, cwd, env } = findRuntime(ctx);
  const trace = openTrace(ctx);
  const [program = '', ...args] = argv;
  const options = {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    buffer: false,
    forceKillAfterDelay: STOP_TIMEOUT_MS,
  } as const;
  const child = execa(program, args, options);
  const pendingRequests = new Map<unknown, (reply: JsonObject | undefined) => void>();
  let lastError = '';
  let cause: string | undefined;

  // Not execa's own promise, which waits for any grandchild that holds the pipes.
  const ended = new Promise<string>((resolve) => {
    child.nodeChildProcess.on('error', (error) => resolve(error.message));
    child.nodeChildProcess.on('exit', (code, signal) => setTimeout(resolve, 50, signal ?? `exit ${code}`));
  }).then((exitReason) => {
    cause ??= toSafeLine(`${exitReason}. ${lastError}`, 600);
    for (const resolveRequest of pendingRequests.values()) resolveRequest(undefined);
    listener.onEnd();
  });

  const runtime: Runtime = {
    send(message): void {
      trace('to-runtime', message);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    },
    async request(id, method, params): Promise<JsonObject> {
      const response = new Promise<JsonObject | undefined>((resolve) => pendingRequests.set(id, resolve));
      runtime.send({ id, method, params });
      const reply = cause === undefined ? await response : undefined;
      pendingRequests.delete(id);
      if (!reply) throw new UserError(t.ended(cause ?? ''), t.endedHint);
      return reply;
    },
    async stop(): Promise<void> {
      child.stdin.end();
      const timer = setTimeout(() => child.kill(), STOP_TIMEOUT_MS);
      await ended;
      clearTimeout(timer);
    },
  };

  child.stdin.on('error', () => {});
  createInterface({ input: child.stderr }).on('line', (line) => {
    lastError = line.trim() || lastError;
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = parseObject(line);
    if (!message) return;
    trace('from-runtime', message);
    if ('method' in message) listener.onMessage(message, runtime);
    else pendingRequests.get(message.id)?.(message);
  });

  const timer = setTimeout(() => {
    cause = t.timedOut(START_TIMEOUT_SECONDS);
    child.kill();
  }, START_TIMEOUT_SECONDS * 1000);
  const reply = await runtime.request('ccx-initialize', 'initialize', initializeParams).catch(() => undefined);
  clearTimeout(timer);
  if (!reply?.result) {
    await runtime.stop();
    throw new UserError(t.notStarted(String(asObject(reply?.error).message ?? cause)), t.notStartedHint);
  }
  runtime.send({ method: 'notifications/initialized' });
  return runtime;
}
