import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { listDirectory, tryListDirectory } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { abbreviateHome, canonicalizePath, listAncestors } from '../../platform/paths.ts';
import { compareVersions } from '../../platform/versions.ts';
import type { AgentHome, AgentRuntime } from '../agent.ts';
import { t } from '../messages.ts';
import {
  type HookState,
  type InstalledPlugin,
  isCcxPlugin,
  MANAGED_MARKETPLACE,
  MANAGED_PLUGIN,
  PLUGIN_NAME,
  PLUGIN_SCRIPT,
  type PluginHost,
  runPluginCommand,
} from '../plugin-host.ts';
import { type CallCodex, withAppServer } from './app-server.ts';
import { getCodexConfigPath, readCodexConfig } from './config.ts';

/** As in plugin/codex/hooks.json. No other command is ever approved. */
const HOOK_COMMAND = `"$PLUGIN_ROOT/${PLUGIN_SCRIPT}" hook codex`;
/** The feature flags that the hook needs. `codex_hooks` is an alias of `hooks`. */
const FEATURES = ['plugins', 'hooks', 'codex_hooks'];
const POLICY_PATHS = ['/etc/codex', '/Library/Managed Preferences'];
/** The files in a home that hold settings, or a copy of an organization's. */
const CONFIG_FILE = /\.toml$|^cloud-.*\.json$/;
const APPROVED_STATUSES: readonly unknown[] = ['trusted', 'managed'];

export const codexPluginHost: PluginHost = {
  testedVersion: '0.177.4',
  marketplaceFile: '.agents/plugins/marketplace.json',
  requiresApproval: true,
  getSettingsPath: (home) => getCodexConfigPath(home.dir),

  listInstalled: (home): InstalledPlugin[] =>
    Object.entries(asObject(readCodexConfig(home.dir).plugins))
      .map(([id, entry]) => ({ id, enabled: asObject(entry).enabled !== false, directory: findCachedPlugin(home, id) }))
      .filter(isCcxPlugin),

  hasManagedEntry(home): boolean {
    const { plugins, marketplaces } = readCodexConfig(home.dir);
    return MANAGED_PLUGIN in asObject(plugins) || MANAGED_MARKETPLACE in asObject(marketplaces);
  },

  async install(ctx, home, directory): Promise<void> {
    const { source } = asObject(asObject(readCodexConfig(home.dir).marketplaces)[MANAGED_MARKETPLACE]);
    if (source && source !== directory) await runPluginCommand(ctx, home, 'marketplace', 'remove', MANAGED_MARKETPLACE);
    await runPluginCommand(ctx, home, 'marketplace', 'add', directory);
    await runPluginCommand(ctx, home, 'add', MANAGED_PLUGIN);
  },

  async remove(ctx, home): Promise<void> {
    await runPluginCommand(ctx, home, 'remove', MANAGED_PLUGIN);
    rmSync(getMarketplaceCachePath(home, MANAGED_MARKETPLACE), { recursive: true, force: true });
    if (codexPluginHost.hasManagedEntry(home))
      await runPluginCommand(ctx, home, 'marketplace', 'remove', MANAGED_MARKETPLACE);
  },

  queryHookState: (ctx, home, pluginId, cwd) =>
    withAppServer(ctx, home, (call) => readHookState(ctx, call, pluginId, cwd)),

  listHookInputs: (home, cwd) => ({
    paths: [
      ...POLICY_PATHS,
      ...tryListDirectory(home.dir).flatMap(({ name }) => (CONFIG_FILE.test(name) ? path.join(home.dir, name) : [])),
      ...listAncestors(canonicalizePath(cwd)).map((directory) => path.join(directory, '.codex', 'config.toml')),
    ],
    values: Object.entries(home.processEnv)
      .filter(([name, value]) => name.startsWith('CODEX_') && value)
      .sort(),
  }),

  hasApproval: (home, pluginId) =>
    Object.keys(asObject(asObject(readCodexConfig(home.dir).hooks).state)).some((key) =>
      key.startsWith(`${pluginId}:`),
    ),
  setApproval: (ctx, home, pluginId, approved) => (approved ? approveHook : revokeApproval)(ctx, home, pluginId),
};

async function readHookState(ctx: Context, call: CallCodex, pluginId: string, cwd: string): Promise<HookState> {
  const { hooks, errors } = await listHooks(call, pluginId, cwd);
  // The user may turn off the other hook without affecting sync.
  const hook = hooks.find(({ key }) => !String(key).includes(':permission_request:'));
  const isApproved = hooks.every(({ trustStatus }) => APPROVED_STATUSES.includes(trustStatus));
  if (hook?.enabled) return { status: isApproved ? 'ready' : 'unapproved' };
  if (errors.length > 0) return { status: 'blocked', cause: t.configRejected(errors.join('; ')) };
  return { status: 'blocked', cause: await findBlockingSetting(ctx, call, pluginId, cwd, hook) };
}

function approveHook(ctx: Context, home: AgentRuntime, pluginId: string): Promise<HookState | undefined> {
  return withAppServer(ctx, home, async (call) => {
    const listUnapproved = async (): Promise<JsonObject[]> =>
      (await listHooks(call, pluginId, ctx.home)).hooks.filter(({ trustStatus }) => trustStatus !== 'trusted');
    const edits = (await listUnapproved()).map(({ key, currentHash }) => ({
      keyPath: getApprovalKeyPath(String(key)),
      value: { trusted_hash: currentHash },
      mergeStrategy: 'upsert',
    }));
    if (edits.length > 0) {
      await call('config/batchWrite', { edits });
      if ((await listUnapproved()).length > 0) throw new UserError(t.approvalFailed, t.approveManually);
    }
    // An error in the project's config is no failure of the approval.
    return readHookState(ctx, call, pluginId, ctx.cwd).catch(() => undefined);
  });
}

// Removing a plugin does not remove its approvals, and removing an approval leaves its empty tables.
async function revokeApproval(ctx: Context, home: AgentRuntime, pluginId: string): Promise<undefined> {
  const { state, ...otherSettings } = asObject(readCodexConfig(home.dir).hooks);
  const keys = Object.keys(asObject(state));
  const pluginKeys = keys.filter((key) => key.startsWith(`${pluginId}:`));
  if (pluginKeys.length === 0) return;
  const emptied = Object.keys(otherSettings).length > 0 ? 'hooks.state' : 'hooks';
  const keyPaths = pluginKeys.length < keys.length ? pluginKeys.map(getApprovalKeyPath) : [emptied];
  const edits = keyPaths.map((keyPath) => ({ keyPath, mergeStrategy: 'replace', value: null }));
  await withAppServer(ctx, home, (call) => call('config/batchWrite', { edits }));
}

function getApprovalKeyPath(hookKey: string): string {
  return `hooks.state.${JSON.stringify(hookKey)}`;
}

async function listHooks(
  call: CallCodex,
  pluginId: string,
  cwd: string,
): Promise<{ hooks: JsonObject[]; errors: string[] }> {
  const { data } = await call('hooks/list', { cwds: [cwd] });
  const { hooks, errors } = asObject(asArray(data)[0]);
  return {
    hooks: asArray(hooks)
      .map(asObject)
      .filter((hook) => hook.pluginId === pluginId && hook.command === HOOK_COMMAND),
    // The later lines of a message quote the config, which may hold a key.
    errors: asArray(errors).map((error) => String(asObject(error).message).replace(/\n.*/s, '')),
  };
}

async function findBlockingSetting(
  ctx: Context,
  call: CallCodex,
  pluginId: string,
  cwd: string,
  hook: JsonObject | undefined,
): Promise<string> {
  const requirements = asObject((await call('configRequirements/read')).requirements);
  if (requirements.allowManagedHooksOnly) return t.blockedBy('allow_managed_hooks_only = true', t.managedSettings);
  const feature = FEATURES.find((name) => asObject(requirements.featureRequirements)[name] === false);
  if (feature) return t.blockedBy(`features.${feature} = false`, t.managedSettings);

  const { config, origins } = await call('config/read', { cwd });
  const keyPath = [
    ...FEATURES.map((name) => ['features', name]),
    ['plugins', pluginId, 'enabled'],
    ['hooks', 'state', String(hook?.key), 'enabled'],
  ]
    .find((keys) => keys.reduce((table, key) => asObject(table)[key], config) === false)
    ?.join('.');
  if (!keyPath) return t.hookNotLoaded(pluginId);
  const { file, dotCodexFolder } = asObject(asObject(asObject(origins)[keyPath]).name);
  const origin = asString(file) ?? getCodexConfigPath(asString(dotCodexFolder) ?? '');
  return t.blockedBy(`${keyPath} = false`, abbreviateHome(ctx, origin));
}

function findCachedPlugin(home: AgentHome, id: string): string {
  const directory = path.join(getMarketplaceCachePath(home, id.slice(id.indexOf('@') + 1)), PLUGIN_NAME);
  const versions = listDirectory(directory).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  return path.join(directory, versions.sort(compareVersions).at(-1) ?? '');
}

function getMarketplaceCachePath(home: AgentHome, marketplace: string): string {
  return path.join(home.dir, 'plugins', 'cache', marketplace);
}
