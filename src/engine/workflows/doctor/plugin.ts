import path from 'node:path';
import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { type InstalledPlugin, MANAGED_PLUGIN, PLUGIN_SCRIPT } from '../../agents/plugin-host.ts';
import { getAgentEnvironment } from '../../agents/program.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import { listAgentHomes } from '../../core/homes/homes.ts';
import { readHookLog } from '../../features/links/hook-log.ts';
import { findHookProblem, formatHomeLabel } from '../../features/links/hook-status.ts';
import type { Context } from '../../platform/context.ts';
import { describeError } from '../../platform/errors.ts';
import { formatClock } from '../../platform/format.ts';
import { version } from '../../platform/install.ts';
import { asArray, asObject } from '../../platform/json.ts';
import { startJsonProcess } from '../../platform/json-process.ts';
import { DAY } from '../../platform/time.ts';
import { getLauncherPath } from '../install/setup/launcher.ts';
import { isCurrentPlugin } from '../install/setup/managed-files.ts';
import { readSetupRecord } from '../install/setup/record.ts';
import { hasStatusline, STATUS_LINE_AGENT } from '../statusline/setup-steps.ts';
import { type Check, extractCause, type Finding, fail, ok, runCheck, warn } from './check.ts';
import { t } from './messages.ts';

const RESPONSE_TIMEOUT_MS = 20_000;
const RECENT_MS = DAY;

/** The plugin of each account, with its hook and MCP server started as the agent would in this directory. */
export async function checkPlugin(ctx: Context, agent: AgentId): Promise<Check[]> {
  const label = getAgentLabel(agent);
  const checks: Check[] = [];
  let homes: readonly AgentHome[] = [];
  const accounts = await runCheck(label, 'plugin', () => {
    homes = listAgentHomes(ctx, agent);
    return ok('');
  });
  if (accounts.status !== 'ok') return [accounts];

  for (const home of homes) {
    checks.push(...(await checkHome(ctx, home, home === homes[0] ? label : formatHomeLabel(home))));
  }
  if (checks.every(({ part }) => part === 'plugin')) return checks;
  const agentChecks = [await runCheck(label, 'activity', () => checkActivity(ctx, agent))];
  if (agent === STATUS_LINE_AGENT) agentChecks.push(await runCheck(label, 'statusline', () => checkStatusline(ctx)));
  return [...checks, ...omitMisleadingPasses(agentChecks, checks)];
}

async function checkHome(ctx: Context, home: AgentHome, group: string): Promise<Check[]> {
  const installed = await runCheck(group, 'plugin', () => checkInstalled(ctx, home));
  const plugin = installed.status === 'fail' ? undefined : listEnabledPlugins(home)[0];
  if (!plugin) return [installed];
  const checks = await Promise.all([
    installed,
    runCheck(group, 'hook', () => checkHook(ctx, home)),
    runCheck(group, 'mcp', () => checkServer(ctx, home, plugin)),
  ]);
  return omitMisleadingPasses(checks, checks);
}

// What blocks a hook often blocks the whole plugin and the status line, which still start when ccx runs them directly.
function omitMisleadingPasses(checks: Check[], hookChecks: readonly Check[]): Check[] {
  const isBlocked = hookChecks.some(({ part, status }) => part === 'hook' && status === 'fail');
  return isBlocked ? checks.filter(({ status }) => status !== 'ok') : checks;
}

function listEnabledPlugins(home: AgentHome): InstalledPlugin[] {
  return loadCapability(home.agent, 'plugin')
    .listInstalled(home)
    .filter(({ enabled }) => enabled);
}

function checkInstalled(ctx: Context, home: AgentHome): Finding {
  const fix = t.run('ccx setup');
  const [plugin, second] = listEnabledPlugins(home);
  if (!plugin) {
    const [disabled] = loadCapability(home.agent, 'plugin').listInstalled(home);
    if (!disabled) return fail(t.notInstalled, fix);
    return fail(t.disabled(disabled.id), disabled.id === MANAGED_PLUGIN ? fix : t.enable(getAgentLabel(home.agent)));
  }
  if (second) return fail(t.twoCopies(plugin.id, second.id), fix);
  return plugin.id === MANAGED_PLUGIN && !isCurrentPlugin(ctx, plugin.directory)
    ? warn(t.outOfDate, fix)
    : ok(plugin.id);
}

async function checkHook(ctx: Context, home: AgentHome): Promise<Finding> {
  const problem = await findHookProblem(ctx, home, ctx.cwd);
  return problem
    ? fail(problem.cause, problem.hint ?? '')
    : ok(t.hookResponds(loadCapability(home.agent, 'plugin').requiresApproval));
}

async function checkServer(ctx: Context, home: AgentHome, { directory }: InstalledPlugin): Promise<Finding> {
  await using server = await startJsonProcess([path.join(directory, PLUGIN_SCRIPT), 'mcp'], {
    env: getAgentEnvironment(ctx, home),
  });
  const call = async (method: string, params: object): Promise<unknown> => {
    server.send({ jsonrpc: '2.0', id: method, method, params });
    return (await server.waitFor(({ id }) => id === method, RESPONSE_TIMEOUT_MS)).result;
  };
  try {
    await call('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'ccx', version } });
    server.send({ jsonrpc: '2.0', method: 'notifications/initialized' });
    const tools = asArray(asObject(await call('tools/list', {})).tools).length;
    return tools > 0 ? ok(t.tools(tools)) : fail(t.tools(0), t.run('ccx setup'));
  } catch (error) {
    return fail(t.noResponse(describeError(error).cause), t.run('ccx setup'));
  }
}

function checkActivity(ctx: Context, agent: AgentId): Finding {
  const { lastRun, failures } = readHookLog(ctx, agent);
  const [failure] = failures;
  const formatTime = (at: number): string => formatClock(at, ctx.now());
  if (lastRun === undefined) return warn(t.neverRan, t.sendAPrompt(getAgentLabel(agent)));
  if (!failure || ctx.now() - failure.at > RECENT_MS) return ok(t.lastRan(formatTime(lastRun)));
  const detail = `${t.lastRan(formatTime(lastRun))}; ${t.failedAt(formatTime(failure.at), failure.cause)}`;
  return warn(detail, failure.hint && !failure.hint.includes('ccx doctor') ? failure.hint : t.run('ccx links'));
}

async function checkStatusline(ctx: Context): Promise<Finding> {
  if (!hasStatusline(ctx)) {
    return readSetupRecord(ctx)?.declined.includes('statusline')
      ? ok(t.declined)
      : warn(t.noStatusline, t.run('ccx setup'));
  }
  const { stdout, stderr } = await ctx.run([getLauncherPath(ctx), 'statusline'], { input: '{}' });
  return stdout.trim() ? ok(t.renders) : fail(t.noResponse(extractCause(stderr)), t.run('ccx setup'));
}
