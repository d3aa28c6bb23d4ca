// The computer-use runtime that the ChatGPT app installs among Codex's plugins.

import path from 'node:path';
import type { Context, Environment } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { listDirectory, readText, tryReadObject } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { defineMessages } from '../../platform/language.ts';
import { findProgram, isExecutable } from '../../platform/programs.ts';
import { compareVersions } from '../../platform/versions.ts';
import { getDefaultHome } from './environment.ts';

const t = defineMessages(
  {
    notInstalled: (directory: string) =>
      `The ChatGPT app's computer-use runtime is not installed: none was found in ${directory}.`,
    notInstalledHint: 'It comes with the ChatGPT app for macOS: turn on Computer Use there, then call this tool again.',
    invalidManifest: (file: string) => `${file} has no mcpServers.cua_repl.command to start the computer-use runtime.`,
    noCommand: (command: string) => `The computer-use runtime's program, ${command}, is missing.`,
    repairHint: 'Open the ChatGPT app once so that it installs the runtime again.',
  },
  {
    notInstalled: (directory) => `未安装 ChatGPT 应用的电脑操作运行时：${directory} 中没有它。`,
    notInstalledHint: '它随 macOS 版 ChatGPT 应用提供：请在应用中开启 Computer Use，然后再次调用此工具。',
    invalidManifest: (file) => `${file} 没有说明如何启动电脑操作运行时。`,
    noCommand: (command) => `找不到电脑操作运行时的程序 ${command}。`,
    repairHint: '请打开一次 ChatGPT 应用，让它重新安装运行时。',
  },
);

export const END_TURN_TOOL = 'turn_ended';

/** The runtime's tools, declared here so that `tools/list` does not start it. */
export const RUNTIME_TOOLS: readonly JsonObject[] = [
  {
    name: 'js',
    description:
      "Operate desktop apps by running JavaScript in the ChatGPT app's computer-use runtime. Variables last between calls. Make the first call one entry call alone, `await cua.getState()` or `await cua.getApp(name)`: its result documents the API. The user approves each app.",
    inputSchema: {
      type: 'object',
      properties: {
        code: { type: 'string', description: 'JavaScript; await works at the top level' },
        timeout_ms: { type: 'integer', description: '30000 by default' },
        title: { type: 'string', description: 'A few words for the user on what this does' },
      },
      required: ['code'],
    },
  },
  { name: 'js_reset', description: "Clear the runtime's variables.", inputSchema: { type: 'object', properties: {} } },
];

export interface RuntimeCommand {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export interface TurnIds {
  readonly session_id: string;
  readonly turn_id: string;
}

/** The newest installed version, exactly as its own manifest starts it: its access checks are the vendor's. */
export function findRuntime(ctx: Context): RuntimeCommand {
  const plugins = path.join(getDefaultHome(ctx).dir, 'plugins', 'cache');
  const directory = path.join(plugins, 'openai-bundled', 'unified-computer-use');
  const manifest = listDirectory(directory)
    .flatMap(({ name }) => (/^\d/.test(name) ? name : []))
    .sort((a, b) => compareVersions(b, a))
    .map((version) => path.join(directory, version, '.mcp.json'))
    .find((file) => readText(file) !== undefined);
  if (!manifest) throw new UserError(t.notInstalled(directory), t.notInstalledHint);

  const server = asObject(asObject(tryReadObject(manifest).mcpServers).cua_repl);
  const command = asString(server.command);
  if (!command) throw new UserError(t.invalidManifest(manifest), t.repairHint);
  const cwd = path.resolve(path.dirname(manifest), asString(server.cwd) ?? ctx.cwd);
  const env = { ...ctx.env, ...(asObject(server.env) as Environment) };
  const program = command.includes('/') ? path.resolve(cwd, command) : findProgram({ ...ctx, env }, command);
  if (!program || !isExecutable(program)) throw new UserError(t.noCommand(command), t.repairHint);
  return { argv: [program, ...asArray(server.args).map(String)], cwd, env };
}

/** A call's parameters with the turn that it belongs to, which the runtime expects as a JSON string. */
export function withTurn(params: JsonObject, turn: TurnIds, callId: string): JsonObject {
  const metadata = JSON.stringify({ ...turn, call_id: callId });
  return { ...params, _meta: { ...asObject(params._meta), 'x-codex-turn-metadata': metadata } };
}

export function buildEndTurnCall(turn: TurnIds): JsonObject {
  return { name: END_TURN_TOOL, arguments: { hook_event_name: 'Stop', ...turn } };
}

/** Persists an approval for the session, or the runtime prompts on every call. "always" would apply to Codex too. */
export function buildApprovalResponse(request: JsonObject, response: JsonObject): JsonObject {
  const supportsSession = asArray(asObject(request._meta).persist).includes('session');
  if (response.action !== 'accept' || !supportsSession) return response;
  return { content: {}, ...response, _meta: { persist: 'session' } };
}
