import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { tryReadJson } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { abbreviateHome, canonicalizePath } from '../../platform/paths.ts';
import { findWorkingTree } from '../../platform/project.ts';
import type { AgentRuntime } from '../agent.ts';
import { t } from '../messages.ts';
import type { HookState } from '../plugin-host.ts';
import { withControlChannel } from './control.ts';
import { readState } from './login.ts';
import { getClaudeSettingsPath } from './paths.ts';

/** One settings file. In a list, later scopes override earlier ones. */
interface Scope {
  readonly file: string;
  readonly settings: JsonObject;
}

export async function readHookState(
  ctx: Context,
  home: AgentRuntime,
  pluginId: string,
  cwd: string,
): Promise<HookState> {
  const directory = canonicalizePath(cwd);
  const root = findWorkingTree(directory)?.root ?? directory;
  const projects = asObject(readState(ctx, home).projects);
  const isTrusted = [directory, root].some((key) => asObject(projects[key]).hasTrustDialogAccepted === true);
  // Print mode has no trust prompt and project settings can name commands, so an untrusted project is only read.
  const [loaded, listing] = await withControlChannel(
    ctx,
    home,
    async (call) => [await call({ subtype: 'get_settings' }), await call({ subtype: 'get_hooks_listing' })] as const,
    isTrusted ? directory : '/',
  );

  const readScope = (source: string, file: string, isLoaded = true): Scope => {
    const entry = asArray(loaded.sources).find((scope) => asObject(scope).source === source);
    return {
      file: abbreviateHome(ctx, file),
      settings: asObject(isLoaded ? asObject(entry).settings : tryReadJson(file)),
    };
  };
  const scopes = [
    readScope('userSettings', getClaudeSettingsPath(home.dir)),
    readScope('projectSettings', path.join(directory, '.claude', 'settings.json'), isTrusted),
    readScope('localSettings', path.join(root, '.claude', 'settings.local.json'), isTrusted),
    readScope('policySettings', t.managedSettings),
  ];
  const cause = findCause(pluginId, scopes, listing, asArray(loaded.errors).map(asObject));
  return cause ? { status: 'blocked', cause } : { status: 'ready' };
}

function findCause(pluginId: string, scopes: Scope[], listing: JsonObject, errors: JsonObject[]): string | undefined {
  const exitHint = asString(asObject(listing.safeMode ?? listing.bareMode).exitHint);
  if (exitHint) return t.modeSkipsHooks(exitHint);

  const findFile = (blockingValue: boolean, select: (settings: JsonObject) => unknown): string | undefined => {
    const scope = scopes.findLast(({ settings }) => select(settings) !== undefined);
    return scope && select(scope.settings) === blockingValue ? scope.file : undefined;
  };
  const pluginOffFile = findFile(false, ({ enabledPlugins }) => asObject(enabledPlugins)[pluginId]);
  if (pluginOffFile) return t.blockedBy(`enabledPlugins."${pluginId}": false`, pluginOffFile);

  const hook = asArray(listing.hooks)
    .map(asObject)
    .find(({ pluginName, event }) => pluginName === pluginId && event === 'UserPromptSubmit');
  if (!hook) {
    const details = errors.map(({ file, path: key, message }) => [file, key, message].filter(Boolean).join(': '));
    return details.length > 0 ? t.configRejected(details.join('; ')) : t.hookNotLoaded(pluginId);
  }
  // The control channel disables all hooks itself; one that stays enabled is forced on by managed settings.
  if (!hook.disabled) return undefined;
  if (asObject(listing.policy).managedOnly) return t.blockedBy('allowManagedHooksOnly: true', t.managedSettings);
  const hooksOffFile = findFile(true, ({ disableAllHooks }) => disableAllHooks);
  return hooksOffFile && t.blockedBy('disableAllHooks: true', hooksOffFile);
}
