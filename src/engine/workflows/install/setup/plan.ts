import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { AgentHome } from '../../../agents/agent.ts';
import { type HookState, MANAGED_PLUGIN } from '../../../agents/plugin-host.ts';
import { createRuntime, findAgentProgram } from '../../../agents/program.ts';
import { getAgentLabel, listAgentsWith, loadCapability } from '../../../agents/registry.ts';
import type { Plan, Step } from '../../../core/operations/plan.ts';
import { findHookProblem, getHookWarnings } from '../../../features/links/hook-status.ts';
import type { Context } from '../../../platform/context.ts';
import { getSelfCommand, version } from '../../../platform/install.ts';
import { planMenubarRemoval, planMenubarSteps } from '../../menubar/setup-steps.ts';
import { planStatuslineRemoval, planStatuslineSteps } from '../../statusline/setup-steps.ts';
import { planTmuxKey, planTmuxKeyRemoval, type TmuxPlan } from '../tmux/plan.ts';
import { buildFilesStep } from './files-step.ts';
import { HomeFailures } from './home-failures.ts';
import { listHomesWithSettings } from './homes.ts';
import { getLauncherPath } from './launcher.ts';
import { hasCurrentManagedFiles, isCurrentPlugin } from './managed-files.ts';
import { t } from './messages.ts';
import { buildApprovalStep, buildPluginStep } from './plugin-steps.ts';
import { readSetupRecord, type SetupRecord } from './record.ts';

const OPTIONAL_PARTS = ['statusline', 'menubar', 'tmux'] as const;

export interface SetupOptions {
  /** If omitted, each defaults to the previous setup's choice, or to true on the first run. */
  readonly statusline?: boolean;
  readonly menubar?: boolean;
  readonly tmux?: boolean;
  /** Without a prompt: set up only newly installed agents, and update only what the user has not removed. */
  readonly unattended?: boolean;
  /** Checks each home's hook after its last step, while other agents' steps run. `verifySetup` reuses a success. */
  readonly checksHooks?: boolean;
}

interface HomePlan {
  readonly steps: readonly Step[];
  readonly warning?: string;
  readonly approvesExternalPlugin?: boolean;
}

/** Plans whatever is missing or out of date in the agents that are installed, except in the homes in `failures`. */
export async function planSetup(
  ctx: Context,
  options: SetupOptions = {},
  failures: HomeFailures = new HomeFailures(),
): Promise<Plan> {
  const previousRecord = readSetupRecord(ctx);
  const agents = listAgentsWith('plugin').filter((agent) => findAgentProgram(ctx, agent));
  const canAdd = (agent: string): boolean => !options.unattended || !previousRecord?.agents.includes(agent);
  const homes = listHomesWithSettings(ctx).filter(({ agent }) => agents.includes(agent));
  const declined = OPTIONAL_PARTS.filter((part) => !(options[part] ?? !previousRecord?.declined.includes(part)));
  const launcher = getLauncherPath(ctx);

  const plans = new Map<AgentHome, HomePlan>();
  const planSteps = async (home: AgentHome): Promise<Step[]> => {
    let hookState: HookState | undefined;
    const plan = await planHome(ctx, home, canAdd(home.agent), (state) => (hookState = state));
    plans.set(home, plan);
    const steps = [...plan.steps];
    if (options.statusline === false) steps.push(...planStatuslineRemoval(ctx, home));
    else if (canAdd(home.agent) && !declined.includes('statusline'))
      steps.push(...planStatuslineSteps(ctx, launcher, home));
    const lastStep = steps.at(-1);
    if (!lastStep || !options.checksHooks) return steps;
    const apply: Step['apply'] = async (...args) => {
      await lastStep.apply(...args);
      await findHookProblem(ctx, home, ctx.cwd, { hookState });
    };
    return steps.with(-1, { ...lastStep, apply });
  };
  const homeSteps = await Promise.all(homes.map((home) => failures.planHome(home, () => planSteps(home))));

  const menubarChanges: Step[] = [];
  if (options.menubar === false) menubarChanges.push(...(await planMenubarRemoval(ctx)));
  if (!options.unattended && !declined.includes('menubar'))
    menubarChanges.push(...(await planMenubarSteps(ctx, launcher)));

  let tmux: TmuxPlan = { steps: [] };
  if (options.tmux === false) tmux = planTmuxKeyRemoval(ctx, previousRecord?.created);
  else if (!options.unattended && !declined.includes('tmux')) tmux = await planTmuxKey(ctx, options.tmux);

  const [node = '', entry = ''] = getSelfCommand();
  const approvedIn = homes.filter((home) => plans.get(home)?.approvesExternalPlugin).map((home) => home.dir);
  const created = homes
    .map((home) => loadCapability(home.agent, 'plugin').getSettingsPath(home))
    .filter((file) => !existsSync(file));
  const record: SetupRecord = {
    version,
    node,
    entry,
    agents: mergeUnique(previousRecord?.agents, agents),
    declined,
    approvedIn: mergeUnique(previousRecord?.approvedIn, approvedIn),
    created: mergeUnique(previousRecord?.created, tmux.createdFile ? [...created, tmux.createdFile] : created),
  };
  const files =
    isDeepStrictEqual(previousRecord, record) && hasCurrentManagedFiles(ctx) ? [] : [buildFilesStep(ctx, record)];

  const missingAgents = listAgentsWith('plugin').filter((agent) => !agents.includes(agent));
  return {
    kind: 'setup',
    summary: t.setUp([
      ...new Set(homes.filter((home) => !failures.has(home)).map(({ agent }) => getAgentLabel(agent))),
    ]),
    steps: [...files, ...homeSteps.flat(), ...menubarChanges, ...tmux.steps],
    warnings: [
      ...homes.flatMap((home) => plans.get(home)?.warning ?? []),
      ...(tmux.warnings ?? []),
      ...missingAgents.map((agent) =>
        t.agentNotInstalled(getAgentLabel(agent), loadCapability(agent, 'launcher').installCommand),
      ),
      ...(entry.includes('/_npx/') ? [t.temporaryCopy] : []),
    ],
  };
}

/** After setup: why the hook would not run in this directory, for each home that is not in `failures`. */
export function verifySetup(ctx: Context, failures: HomeFailures): Promise<string[]> {
  const homes = listHomesWithSettings(ctx).filter((home) => findAgentProgram(ctx, home.agent) && !failures.has(home));
  return getHookWarnings(
    ctx,
    homes.map((home) => ({ home, cwd: ctx.cwd })),
  );
}

async function planHome(
  ctx: Context,
  home: AgentHome,
  canAdd: boolean,
  onHookState: (hookState: HookState | undefined) => void,
): Promise<HomePlan> {
  const host = loadCapability(home.agent, 'plugin');
  const label = getAgentLabel(home.agent);
  const plugins = host.listInstalled(home);
  const managedPlugin = plugins.find(({ id }) => id === MANAGED_PLUGIN);
  const externalPlugin = plugins.find((plugin) => plugin !== managedPlugin);

  if (externalPlugin) {
    const steps = host.hasManagedEntry(home) ? [buildPluginStep(ctx, home, false)] : [];
    if (!externalPlugin.enabled) return { steps, warning: t.externalPluginDisabled(label, externalPlugin.id) };
    const { status } = await host.queryHookState(ctx, createRuntime(ctx, home), externalPlugin.id, ctx.home);
    const warning = t.externalPlugin(label, externalPlugin.id);
    if (status !== 'unapproved' || !canAdd) return { steps, warning };
    return {
      steps: [...steps, buildApprovalStep(home, externalPlugin.id, true)],
      warning,
      approvesExternalPlugin: true,
    };
  }

  if (!managedPlugin?.enabled) return { steps: canAdd ? [buildPluginStep(ctx, home, true, { onHookState })] : [] };
  if (!isCurrentPlugin(ctx, managedPlugin.directory))
    return { steps: [buildPluginStep(ctx, home, true, { onHookState })] };
  const { status } = await host.queryHookState(ctx, createRuntime(ctx, home), managedPlugin.id, ctx.home);
  return { steps: status === 'unapproved' && canAdd ? [buildApprovalStep(home, managedPlugin.id, true)] : [] };
}

function mergeUnique(previous: readonly string[] = [], current: readonly string[] = []): string[] {
  return [...new Set([...previous, ...current])];
}
