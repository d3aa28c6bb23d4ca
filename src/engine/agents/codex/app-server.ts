import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { version } from '../../platform/install.ts';
import { asObject, asString, type JsonObject } from '../../platform/json.ts';
import { type JsonProcess, startJsonProcess } from '../../platform/json-process.ts';
import type { AgentRuntime } from '../agent.ts';
import { t } from '../messages.ts';

/** One JSON-RPC request. An error reply is thrown as a UserError. */
export type CallCodex = (method: string, params?: object, timeoutMs?: number) => Promise<JsonObject>;

/** Runs `callback` against a private `codex app-server`, which has exited and released its thread locks on return. */
export async function withAppServer<Result>(
  ctx: Context,
  home: AgentRuntime,
  callback: (call: CallCodex, server: JsonProcess) => Promise<Result>,
  { experimentalApi = false } = {},
): Promise<Result> {
  await using server = await startJsonProcess([home.getProgram(), 'app-server'], {
    cwd: ctx.home,
    env: home.processEnv,
  });
  let lastId = 0;

  const call: CallCodex = async (method, params, timeoutMs = 60_000) => {
    const id = ++lastId;
    const createError = (cause: string): UserError => new UserError(t.serverFailed(method, cause), t.serverFailedHint);
    server.send({ id, method, params });
    const reply = await server
      .waitFor((message) => message.id === id && !('method' in message), timeoutMs)
      .catch((error: Error) => Promise.reject(createError(error.message)));
    if (reply.error) throw createError(asString(asObject(reply.error).message) ?? JSON.stringify(reply.error));
    return asObject(reply.result);
  };

  await call('initialize', { clientInfo: { name: 'ccx', version }, capabilities: { experimentalApi } });
  server.send({ method: 'initialized' });
  return await callback(call, server);
}
