import { rmSync } from 'node:fs';
import path from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { UserError } from '../../platform/errors.ts';
import { readText, tryReadObject } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';
import type { AgentHome } from '../agent.ts';
import { t } from '../messages.ts';
import {
  type InstalledPlugin,
  isCcxPlugin,
  MANAGED_MARKETPLACE,
  MANAGED_PLUGIN,
  type PluginHost,
  runPluginCommand,
} from '../plugin-host.ts';
import { listHookInputs } from './hook-inputs.ts';
import { getClaudeSettingsPath } from './paths.ts';

export const claudePluginHost: PluginHost = {
  testedVersion: '2.1.358',
  marketplaceFile: '.claude-plugin/marketplace.json',
  generatedFiles: /^(?:\.claude-plugin\/types\/|tsconfig\.json$)/,
  requiresApproval: false,
  getSettingsPath: (home) => getClaudeSettingsPath(home.dir),

  listInstalled(home): InstalledPlugin[] {
    const enabled = asObject(readClaudeSettings(home).enabledPlugins);
    return Object.entries(readInstallRecords(home))
      .flatMap(([id, records]) => asArray(records).map((record) => ({ id, record: asObject(record) })))
      .map(({ id, record }) => ({ id, enabled: enabled[id] === true, directory: getPluginDirectory(home, id, record) }))
      .filter((plugin, index, all) => isCcxPlugin(plugin) && all.findIndex(({ id }) => id === plugin.id) === index);
  },

  hasManagedEntry(home): boolean {
    const { enabledPlugins, extraKnownMarketplaces } = readClaudeSettings(home);
    const entriesByName = {
      ...asObject(enabledPlugins),
      ...asObject(extraKnownMarketplaces),
      ...readMarketplaces(home),
    };
    return MANAGED_PLUGIN in entriesByName || MANAGED_MARKETPLACE in entriesByName;
  },

  async install(ctx, home, directory): Promise<void> {
    await runPluginCommand(ctx, home, 'marketplace', 'add', directory);
    await runPluginCommand(ctx, home, 'install', MANAGED_PLUGIN);
    if (asObject(readClaudeSettings(home).enabledPlugins)[MANAGED_PLUGIN] !== true) {
      await runPluginCommand(ctx, home, 'enable', MANAGED_PLUGIN, '--scope', 'user');
    }
  },

  async remove(ctx, home): Promise<void> {
    if (MANAGED_PLUGIN in readInstallRecords(home)) await runPluginCommand(ctx, home, 'uninstall', MANAGED_PLUGIN);
    // Claude only marks its copy as orphaned.
    rmSync(path.join(home.dir, 'plugins', 'cache', MANAGED_MARKETPLACE), { recursive: true, force: true });
    if (claudePluginHost.hasManagedEntry(home))
      await runPluginCommand(ctx, home, 'marketplace', 'remove', MANAGED_MARKETPLACE);
  },

  queryHookState: async (...args) => (await import('./hook-state.ts')).readHookState(...args),
  listHookInputs,
  hasApproval: () => false,
  setApproval: async () => undefined,
};

// Claude ignores the whole file when it holds a comment or a trailing comma, so a plugin named in it would never run.
function readClaudeSettings(home: AgentHome): JsonObject {
  const file = getClaudeSettingsPath(home.dir);
  const text = readText(file) ?? '';
  const settings = text.trim() ? parseObject(text) : {};
  if (settings) return settings;
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const line = text.slice(0, errors[0]?.offset ?? 0).split('\n').length;
  throw new UserError(t.settingsNotJson(`${file}:${line}`), t.settingsNotJsonHint);
}

function readInstallRecords(home: AgentHome): JsonObject {
  return asObject(tryReadObject(path.join(home.dir, 'plugins', 'installed_plugins.json')).plugins);
}

function readMarketplaces(home: AgentHome): JsonObject {
  return tryReadObject(path.join(home.dir, 'plugins', 'known_marketplaces.json'));
}

// A plugin from a local marketplace runs in place, though Claude also keeps a copy.
function getPluginDirectory(home: AgentHome, id: string, record: JsonObject): string {
  const source = asObject(asObject(readMarketplaces(home)[id.slice(id.indexOf('@') + 1)]).source);
  const local = source.source === 'directory' ? asString(source.path) : undefined;
  return local ? path.join(local, 'plugin') : (asString(record.installPath) ?? home.dir);
}
