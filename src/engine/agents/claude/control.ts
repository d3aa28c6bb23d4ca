import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { asObject, asString, type JsonObject } from '../../platform/json.ts';
import { startJsonProcess } from '../../platform/json-process.ts';
import { defineMessages } from '../../platform/language.ts';
import type { AgentRuntime } from '../agent.ts';

const t = defineMessages(
  {
    failed: (request: string, cause: string) => `Claude Code failed to execute ${request}: ${cause}`,
    failedHint: 'Check that claude runs on its own and is up to date, then try again.',
  },
  {
    failed: (request, cause) => `Claude Code 未能执行 ${request}：${cause}`,
    failedHint: '请确认 claude 能单独启动且已是最新版本，然后重试。',
  },
);

const ARGUMENTS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'],
];

/** One control request. An error reply is thrown as a UserError. */
export type CallClaude = (request: JsonObject & { subtype: string }, timeoutMs?: number) => Promise<JsonObject>;

/** Runs `work` against a Claude Code that is sent no prompt: no model call, session, hook or MCP server. */
export async function withControlChannel<Result>(
  ctx: Context,
  home: AgentRuntime,
  work: (call: CallClaude) => Promise<Result>,
  cwd: string = ctx.home,
): Promise<Result> {
  const argv = [home.getProgram(), ...ARGUMENTS];
  await using claude = await startJsonProcess(argv, { cwd, env: home.processEnv });
  let lastId = 0;

  const call: CallClaude = async (request, timeoutMs = 20_000) => {
    const id = String(++lastId);
    const createError = (cause: string): UserError => new UserError(t.failed(request.subtype, cause), t.failedHint);
    claude.send({ type: 'control_request', request_id: id, request });
    const message = await claude
      .waitFor(({ type, response }) => type === 'control_response' && asObject(response).request_id === id, timeoutMs)
      .catch((error: Error) => Promise.reject(createError(error.message)));
    const reply = asObject(message.response);
    if (reply.subtype !== 'success') throw createError(asString(reply.error) ?? String(reply.subtype));
    return asObject(reply.response);
  };

  await call({ subtype: 'initialize' });
  return await work(call);
}
