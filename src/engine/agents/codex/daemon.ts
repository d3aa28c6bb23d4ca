// A client for the daemon that Codex's terminal interfaces share. ccx never starts that daemon.
import { once } from 'node:events';
import { createConnection } from 'node:net';
import path from 'node:path';
import WebSocket from 'ws';
import { version } from '../../platform/install.ts';
import { asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';

/** One JSON-RPC request. Rejects on an error reply, a closed connection or the timeout. */
export type CallDaemon = (method: string, params?: object) => Promise<JsonObject>;

const DEFAULT_TIMEOUT_MS = 500;

/**
 * Runs `callback` on a connection to the daemon of `codexDir`. Rejects if no daemon listens, or if the connection and
 * the calls together exceed `timeoutMs`. Load this module with `import()`: it loads Node's HTTP and TLS modules.
 */
export async function withDaemon<Result>(
  codexDir: string,
  callback: (call: CallDaemon) => Promise<Result>,
  timeoutMs: number = DEFAULT_TIMEOUT_MS,
): Promise<Result> {
  const socketPath = path.join(codexDir, 'app-server-control', 'app-server-control.sock');
  // A `ws+unix:` URL cannot express a path that contains a colon.
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => createConnection(socketPath),
    perMessageDeflate: false,
  });
  const failure = Promise.withResolvers<never>();
  const timer = setTimeout(() => failure.reject(new Error(`${socketPath} timed out after ${timeoutMs} ms`)), timeoutMs);
  const pendingCalls = new Map<unknown, (reply: JsonObject) => void>();
  socket
    .on('error', failure.reject)
    .on('close', () => failure.reject(new Error(`${socketPath} closed the connection`)))
    .on('message', (data) => {
      const message = parseObject(String(data)) ?? {};
      if (!('method' in message)) pendingCalls.get(message.id)?.(message);
    });

  const call: CallDaemon = async (method, params = {}) => {
    const id = pendingCalls.size + 1;
    const reply = new Promise<JsonObject>((resolve) => pendingCalls.set(id, resolve));
    socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await Promise.race([reply, failure.promise]);
    if (error) throw new Error(`${method} failed: ${asString(asObject(error).message) ?? JSON.stringify(error)}`);
    return asObject(result);
  };

  try {
    await Promise.race([once(socket, 'open'), failure.promise]);
    await call('initialize', { clientInfo: { name: 'ccx', version } });
    socket.send(JSON.stringify({ method: 'initialized' }));
    return await callback(call);
  } finally {
    clearTimeout(timer);
    socket.terminate();
  }
}
