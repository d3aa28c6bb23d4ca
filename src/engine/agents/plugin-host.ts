import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../platform/context.ts';
import { UserError } from '../platform/errors.ts';
import { asString, parseObject } from '../platform/json.ts';
import { redact } from '../platform/redact.ts';
import { getLastLine } from '../platform/text.ts';
import type { AgentHome, AgentRuntime } from './agent.ts';
import { t } from './messages.ts';

export const PLUGIN_NAME = 'ccx';
/** The script through which the plugin starts ccx. */
export const PLUGIN_SCRIPT = 'ccx.sh';
/** The marketplace that setup creates. The repository's marketplace has a different name, which distinguishes the two copies. */
export const MANAGED_MARKETPLACE = 'ccx-local';
export const MANAGED_PLUGIN = `${PLUGIN_NAME}@${MANAGED_MARKETPLACE}`;

export interface InstalledPlugin {
  /** `ccx@marketplace`. */
  readonly id: string;
  readonly enabled: boolean;
  /** Where the agent runs it from. */
  readonly directory: string;
}

/** `blocked`: the agent would not run the hook, approved or not. `cause` names the setting and its file. */
export type HookState =
  { readonly status: 'ready' | 'unapproved' } | { readonly status: 'blocked'; readonly cause: string };

/** What determines a `HookState`, besides the agent's executable and the plugin's files. */
export interface HookInputs {
  /** Files and directories, which need not exist. */
  readonly paths: readonly string[];
  readonly values: unknown;
}

/** Manages ccx's plugin in one agent. All changes use the agent's CLI. */
export interface PluginHost {
  /** The release that ccx's host tests run against. */
  readonly testedVersion: string;
  /** The relative path of a marketplace's manifest for this agent. */
  readonly marketplaceFile: string;
  /** Matches the relative paths that the agent itself writes into a plugin that it runs in place. */
  readonly generatedFiles?: RegExp;
  /** Whether the agent skips a hook until it is approved. */
  readonly requiresApproval: boolean;
  getSettingsPath(home: AgentHome): string;
  /** Every copy of ccx's plugin, read from files only. Throws if the settings do not parse. */
  listInstalled(home: AgentHome): InstalledPlugin[];
  /** Whether the settings name setup's marketplace or plugin, working or not. */
  hasManagedEntry(home: AgentHome): boolean;
  /** Installs setup's plugin from the marketplace in `directory`, or updates it. */
  install(ctx: Context, home: AgentRuntime, directory: string): Promise<void>;
  /** Removes setup's plugin and marketplace, if present. */
  remove(ctx: Context, home: AgentRuntime): Promise<void>;
  /** Queries the agent for whether a session in `cwd` would run the hook. Runs no hook and calls no model. */
  queryHookState(ctx: Context, home: AgentRuntime, pluginId: string, cwd: string): Promise<HookState>;
  listHookInputs(home: AgentRuntime, cwd: string): HookInputs;
  /** Whether the settings store an approval of the plugin's hook, current or not. */
  hasApproval(home: AgentHome, pluginId: string): boolean;
  /** Returns the hook's resulting state in `ctx.cwd`, if the process that stored the approval could report it. */
  setApproval(ctx: Context, home: AgentRuntime, pluginId: string, approved: boolean): Promise<HookState | undefined>;
}

/** Other tools are called ccx too, so a plugin's name does not identify it. */
export function isCcxPlugin({ id, directory }: InstalledPlugin): boolean {
  return id.startsWith(`${PLUGIN_NAME}@`) && existsSync(path.join(directory, PLUGIN_SCRIPT));
}

/** Runs one of the agent's `plugin` commands, outside any project so that only the user's own settings change. */
export async function runPluginCommand(ctx: Context, home: AgentRuntime, ...args: string[]): Promise<void> {
  const { ok, stdout, stderr } = await ctx.run([home.getProgram(), 'plugin', ...args, '--json'], {
    cwd: '/',
    env: home.processEnv,
    timeoutMs: 120_000,
  });
  if (ok) return;
  const cause = asString(parseObject(stdout)?.message) ?? getLastLine(stderr);
  const command = [home.agent, 'plugin', ...args].join(' ');
  throw new UserError(t.commandFailed(command, redact(cause)), t.commandFailedHint(home.agent));
}
