// Whether an account's hook would run. Doctor, setup, handoffs and links all report this one result.

import path from 'node:path';
import { type AgentHome, DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import { type HookState, PLUGIN_SCRIPT } from '../../agents/plugin-host.ts';
import { createRuntime, getAgentEnvironment } from '../../agents/program.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import { getSessionHome } from '../../core/homes/homes.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { describeError, type ErrorDescription } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { parseObject } from '../../platform/json.ts';
import { defineMessages } from '../../platform/language.ts';
import { redact } from '../../platform/redact.ts';
import { getLastLine, toSingleLine } from '../../platform/text.ts';
import { withHookCache } from './hook-cache.ts';
import { PROBE_SESSION } from './hook-log.ts';

const t = defineMessages(
  {
    notEnabled: "ccx's plugin is not installed or not enabled.",
    unapproved: 'The hook is not approved, so it is skipped silently.',
    noResponse: (cause: string) => `The hook does not respond (${cause || 'ccx or Node was not found'}).`,
    runSetup: 'Run: ccx setup',
    changeSetting: 'Correct that setting, then run: ccx setup',
    noSync: (accounts: string, cause: string) => `Sync is off in ${accounts}: ${cause}`,
  },
  {
    notEnabled: 'ccx 的插件未安装或未启用。',
    unapproved: '钩子未获批准，会被静默跳过。',
    noResponse: (cause) => `钩子没有响应（${cause || '未找到 ccx 或 Node'}）。`,
    runSetup: '请运行：ccx setup',
    changeSetting: '请改正该设置，然后运行：ccx setup',
    noSync: (accounts, cause) => `${accounts} 中的同步未开启：${cause}`,
  },
);

interface ProbeOptions {
  readonly useCache?: boolean;
  /** The state that the agent has just reported for `cwd`, which replaces the query. */
  readonly hookState?: HookState;
}

/**
 * Why a session of `home` in `cwd` would not run the hook.
 * Queries the agent, then starts the hook; with `useCache`, only if their inputs have changed. Never rejects.
 */
export async function findHookProblem(
  ctx: Context,
  home: AgentHome,
  cwd: string,
  options: ProbeOptions = {},
): Promise<ErrorDescription | undefined> {
  const problem = await probeHook(ctx, home, isExistingDirectory(cwd) ? cwd : ctx.home, options).catch((error) => ({
    cause: describeError(error).cause,
    hint: t.changeSetting,
  }));
  return problem && { ...problem, cause: toSingleLine(redact(problem.cause)) };
}

/** One line for each distinct reason why any of `sessions` would receive no updates. */
export function getSyncWarnings(ctx: Context, sessions: readonly Session[]): Promise<string[]> {
  return getHookWarnings(
    ctx,
    sessions.map((session) => ({ home: getSessionHome(ctx, session), cwd: session.cwd })),
  );
}

export async function getHookWarnings(
  ctx: Context,
  targets: readonly { readonly home: AgentHome; readonly cwd: string }[],
): Promise<string[]> {
  const problems = await Promise.all(
    targets.map(({ home, cwd }) => findHookProblem(ctx, home, cwd, { useCache: true })),
  );
  const labeled = targets.flatMap(({ home }, index) => {
    const problem = problems[index];
    return problem ? { label: formatHomeLabel(home), text: `${problem.cause} ${problem.hint}` } : [];
  });
  return [...Map.groupBy(labeled, ({ text }) => text)].map(([text, group]) =>
    t.noSync([...new Set(group.map(({ label }) => label))].join(', '), text),
  );
}

export function formatHomeLabel({ agent, account }: AgentHome): string {
  return account === DEFAULT_ACCOUNT ? getAgentLabel(agent) : `${getAgentLabel(agent)} (${account})`;
}

async function probeHook(
  ctx: Context,
  home: AgentHome,
  cwd: string,
  { useCache = false, hookState }: ProbeOptions,
): Promise<ErrorDescription | undefined> {
  const host = loadCapability(home.agent, 'plugin');
  const plugin = host.listInstalled(home).find(({ enabled }) => enabled);
  if (!plugin) return { cause: t.notEnabled, hint: t.runSetup };
  const runtime = createRuntime(ctx, home);
  return withHookCache(ctx, { home: runtime, plugin, cwd, useCache }, async () => {
    const state = hookState ?? (await host.queryHookState(ctx, runtime, plugin.id, cwd));
    if (state.status === 'blocked') return { cause: state.cause, hint: t.changeSetting };
    if (state.status === 'unapproved') return { cause: t.unapproved, hint: t.runSetup };
    return startHook(ctx, home, path.join(plugin.directory, PLUGIN_SCRIPT));
  });
}

async function startHook(ctx: Context, home: AgentHome, script: string): Promise<ErrorDescription | undefined> {
  const { stdout, stderr } = await ctx.run([script, 'hook', home.agent], {
    env: getAgentEnvironment(ctx, home),
    input: JSON.stringify({ session_id: PROBE_SESSION }),
  });
  const response = String(
    parseObject(stdout)?.systemMessage ?? /^.*error.*$/im.exec(stderr)?.[0] ?? getLastLine(stderr),
  );
  return /^ccx \d/.test(response) ? undefined : { cause: t.noResponse(response), hint: t.runSetup };
}
