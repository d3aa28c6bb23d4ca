import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { AgentHome } from '../../../agents/agent.ts';
import { type HookState, MANAGED_PLUGIN } from '../../../agents/plugin-host.ts';
import { createRuntime, findAgentProgram } from '../../../agents/program.ts';
import { AGENT_IDS, getAgent, getAgentLabel, loadCapability } from '../../../agents/registry.ts';
import { buildHome } from '../../../core/homes/homes.ts';
import { buildStep, type Step, type StepKind, type StepState } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { describeError, UserError } from '../../../platform/errors.ts';
import { abbreviateHome, isInside } from '../../../platform/paths.ts';
import {
  type FileChange,
  fileChangesSchema,
  invertChanges,
  readChangesState,
  writeFileChanges,
} from './file-changes.ts';
import { removeIfEmpty, restoreLayout, withPreservedLayout } from './layout.ts';
import { getMarketplaceDirectory, listManagedFileChanges } from './managed-files.ts';
import { t } from './messages.ts';

const homeSchema = z.object({ agent: z.enum(AGENT_IDS), account: z.string(), folder: z.optional(z.string()) });
const pluginSchema = z.object({
  home: homeSchema,
  was: z.boolean(),
  present: z.boolean(),
  hadSettings: z.boolean(),
  hadApproval: z.optional(z.boolean()),
  /** The changes to the marketplace's plugin that an update installs. */
  changes: z.optional(fileChangesSchema),
});
const approvalSchema = z.object({ home: homeSchema, plugin: z.string(), approved: z.boolean() });

type StoredHome = z.infer<typeof homeSchema>;

interface PluginStepOptions {
  /** If false, an empty settings file is deleted. */
  readonly keepSettings?: boolean;
  readonly undoChanges?: FileChange[];
  /** Receives the result of `PluginHost.setApproval`. */
  readonly onHookState?: (hookState: HookState | undefined) => void;
}

export const pluginKind: StepKind<z.infer<typeof pluginSchema>> = {
  name: 'setup-plugin',
  schema: pluginSchema,
  isRetainedWithoutUndo: true,
  cleanUp: restoreSettingsLayout,
  undo(ctx, data): Step[] {
    const home = findStoredHome(ctx, data.home);
    if (!home) return [];
    if (data.changes?.length) {
      const isApplied = readUpdateState(ctx, home, data.changes) === 'applied';
      return isApplied ? [buildPluginStep(ctx, home, true, { undoChanges: invertChanges(data.changes) })] : [];
    }
    if (isInEffect(home, data)) return [buildPluginStep(ctx, home, data.was, { keepSettings: data.hadSettings })];
    // The step or its undo may have stopped between the plugin and its approval.
    return isApprovalChanged(home, data) ? [buildApprovalStep(home, MANAGED_PLUGIN, data.was)] : [];
  },
  readState(ctx, data): StepState {
    const home = findStoredHome(ctx, data.home);
    if (home && data.changes?.length) return readUpdateState(ctx, home, data.changes);
    if (!home || data.was === data.present) return 'retained';
    return isInEffect(home, data) || isApprovalChanged(home, data) ? 'applied' : 'reverted';
  },
};

export const approvalKind: StepKind<z.infer<typeof approvalSchema>> = {
  name: 'setup-approval',
  schema: approvalSchema,
  isRetainedWithoutUndo: true,
  cleanUp: restoreSettingsLayout,
  undo(ctx, { home: stored, plugin, approved }): Step[] {
    const home = findStoredHome(ctx, stored);
    const isApplied = home && loadCapability(home.agent, 'plugin').hasApproval(home, plugin) === approved;
    return isApplied ? [buildApprovalStep(home, plugin, !approved)] : [];
  },
  readState(ctx, { home: stored, plugin, approved }): StepState {
    const home = findStoredHome(ctx, stored);
    if (!home) return 'retained';
    return loadCapability(home.agent, 'plugin').hasApproval(home, plugin) === approved ? 'applied' : 'reverted';
  },
};

/** Installs setup's copy of the plugin with its hook approved, or removes both. */
export function buildPluginStep(
  ctx: Context,
  home: AgentHome,
  present: boolean,
  { keepSettings = true, undoChanges, onHookState }: PluginStepOptions = {},
): Step {
  const host = loadCapability(home.agent, 'plugin');
  const file = host.getSettingsPath(home);
  const was = host.hasManagedEntry(home);
  const describe = present ? (was ? t.updatePlugin : t.installPlugin) : t.removePlugin;
  const summary = describe(getAgentLabel(home.agent), abbreviateHome(ctx, file), host.requiresApproval);
  return buildStep(
    pluginKind,
    summary,
    {
      home: serializeHome(home),
      was,
      present,
      hadSettings: existsSync(file),
      hadApproval: host.hasApproval(home, MANAGED_PLUGIN),
      changes: undoChanges ?? (was && present ? listPluginChanges(ctx) : undefined),
    },
    async () => {
      // An undo runs before that of the marketplace, from which the agent copies the plugin.
      writeFileChanges(ctx, undoChanges ?? []);
      await withPreservedLayout(file, async () => {
        await (present ? installPlugin(ctx, home) : host.remove(ctx, createRuntime(ctx, home)));
        const hookState = await host.setApproval(ctx, createRuntime(ctx, home), MANAGED_PLUGIN, present);
        onHookState?.(hookState);
      });
      if (!keepSettings) removeIfEmpty(file);
      if (host.listInstalled(home).some(({ id, enabled }) => id === MANAGED_PLUGIN && enabled) !== present) {
        throw new UserError(t.notConfirmed(summary), t.seePluginList(home.agent));
      }
    },
  );
}

/** Approves the hook of a plugin that is already installed, or revokes the approval. */
export function buildApprovalStep(home: AgentHome, plugin: string, approved: boolean): Step {
  const host = loadCapability(home.agent, 'plugin');
  const summary = (approved ? t.approve : t.revoke)(getAgentLabel(home.agent), plugin);
  return buildStep(approvalKind, summary, { home: serializeHome(home), plugin, approved }, (ctx) =>
    withPreservedLayout(host.getSettingsPath(home), () =>
      host.setApproval(ctx, createRuntime(ctx, home), plugin, approved),
    ),
  );
}

function listPluginChanges(ctx: Context): FileChange[] {
  return listManagedFileChanges(ctx).filter((change) =>
    isInside(change.path, path.join(getMarketplaceDirectory(ctx), 'plugin')),
  );
}

/** The state of `changes` in the copy of the plugin that the agent runs. */
function readUpdateState(ctx: Context, home: AgentHome, changes: readonly FileChange[]): StepState {
  const source = path.join(getMarketplaceDirectory(ctx), 'plugin');
  const plugins = loadCapability(home.agent, 'plugin').listInstalled(home);
  const directory = plugins.find(({ id }) => id === MANAGED_PLUGIN)?.directory;
  if (!directory) return 'retained';
  return readChangesState(
    changes.map((change) => ({ ...change, path: path.join(directory, path.relative(source, change.path)) })),
  );
}

function isInEffect(home: AgentHome, { was, present }: z.infer<typeof pluginSchema>): boolean {
  if (was === present) return false;
  const host = loadCapability(home.agent, 'plugin');
  return present ? host.hasManagedEntry(home) : !host.listInstalled(home).some(({ id }) => id === MANAGED_PLUGIN);
}

function isApprovalChanged(home: AgentHome, { was, present, hadApproval }: z.infer<typeof pluginSchema>): boolean {
  return (
    was !== present &&
    hadApproval === was &&
    loadCapability(home.agent, 'plugin').hasApproval(home, MANAGED_PLUGIN) !== was
  );
}

function restoreSettingsLayout(
  { home: { agent, account, folder: homeDirectory } }: { home: StoredHome },
  ctx: Context,
): void {
  restoreLayout(loadCapability(agent, 'plugin').getSettingsPath(buildHome(ctx, agent, account, homeDirectory)));
}

// An agent's own error, such as "plugin not found", rarely names the setting behind it.
async function installPlugin(ctx: Context, home: AgentHome): Promise<void> {
  const host = loadCapability(home.agent, 'plugin');
  try {
    await host.install(ctx, createRuntime(ctx, home), getMarketplaceDirectory(ctx));
  } catch (error) {
    const state = await host
      .queryHookState(ctx, createRuntime(ctx, home), MANAGED_PLUGIN, ctx.home)
      .catch(() => undefined);
    if (state?.status !== 'blocked') throw error;
    throw new UserError(`${describeError(error).cause}. ${state.cause}`, t.correctSetting);
  }
}

function serializeHome({ agent, account, env }: AgentHome): StoredHome {
  return { agent, account, folder: env[getAgent(agent).homeVariables[0]] };
}

// Nothing can be undone in an agent that is no longer installed.
function findStoredHome(ctx: Context, { agent, account, folder: homeDirectory }: StoredHome): AgentHome | undefined {
  return findAgentProgram(ctx, agent) ? buildHome(ctx, agent, account, homeDirectory) : undefined;
}
