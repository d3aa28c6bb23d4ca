import path from 'node:path';
import { ignoreErrors, readText, tryListDirectory } from '../../platform/files.ts';
import { asArray, asObject, type JsonObject } from '../../platform/json.ts';
import { isOverlapping, listAncestors } from '../../platform/paths.ts';
import type { AgentHome } from '../agent.ts';
import type { CheckoutCopy, Sandbox } from '../delegate.ts';
import { readCodexConfig } from './config.ts';

export const SANDBOX_MODES: Readonly<Record<Sandbox, string>> = {
  ro: 'read-only',
  write: 'workspace-write',
  full: 'danger-full-access',
};

const WORKSPACE_TABLE = 'sandbox_workspace_write';
export const NO_NETWORK_ARGUMENTS: readonly string[] = buildConfigOverride(`${WORKSPACE_TABLE}.network_access`, false);

export interface ConfigScope {
  readonly home: AgentHome;
  readonly cwd: string;
  readonly profile?: string;
  readonly copy?: CheckoutCopy;
}

/** The flags that confine `codex exec` to `sandbox`, whatever the user's configuration allows. */
export function buildConfinementArguments(scope: ConfigScope, sandbox: Sandbox, isOffline = false): string[] {
  const mode = SANDBOX_MODES[sandbox];
  // A configured reviewer could approve unsandboxed commands, and MCP servers run outside it.
  const args = [
    ...buildConfigOverride('approval_policy', 'never'),
    ...(sandbox === 'ro' ? buildNoServerArguments(scope) : []),
  ];
  // Some versions drop the flag on resume.
  const modeArguments = [`--sandbox=${mode}`, ...buildConfigOverride('sandbox_mode', mode), ...args];
  if (sandbox === 'full') return modeArguments;

  const configured: JsonObject = Object.assign({}, ...readConfigLayers(scope).map((layer) => layer[WORKSPACE_TABLE]));
  const configuredRoots = asArray(configured.writable_roots).map(String);
  const roots = configuredRoots.filter((root) => !scope.copy || !isOverlapping(root, scope.copy.checkout));
  // A command that a rule allows runs outside the sandbox, and `--ignore-rules` drops the restricting rules too.
  const rules = listRules(scope);
  if (!rules.every(isAllowRule) && !rules.every(isRestrictingRule)) {
    const workspace = { ...configured, writable_roots: roots, ...(isOffline && { network_access: false }) };
    return [...buildProfileArguments(sandbox, workspace), ...args];
  }
  return [
    ...modeArguments,
    ...(rules.some(isAllowRule) ? ['--ignore-rules'] : []),
    ...(roots.length < configuredRoots.length ? buildConfigOverride(`${WORKSPACE_TABLE}.writable_roots`, roots) : []),
    ...(isOffline ? NO_NETWORK_ARGUMENTS : []),
  ];
}

/** The sandbox as a permission profile with an unreadable path, under which Codex runs no command unsandboxed. */
function buildProfileArguments(sandbox: Sandbox, workspace: JsonObject): string[] {
  const isWritable = sandbox === 'write';
  const workspaceEntries = [
    ...asArray(workspace.writable_roots).map((root) => `${JSON.stringify(root)}="write"`),
    ...(workspace.exclude_slash_tmp ? ['":slash_tmp"="read"'] : []),
    ...(workspace.exclude_tmpdir_env_var ? ['":tmpdir"="read"'] : []),
  ];
  const fields = [
    `extends="${isWritable ? ':workspace' : ':read-only'}"`,
    `filesystem={${['"/ccx-unreadable"="deny"', ...(isWritable ? workspaceEntries : [])]}}`,
    `network={enabled=${isWritable && workspace.network_access === true}}`,
  ];
  return [...buildConfigOverride('default_permissions', 'ccx'), '-c', `permissions.ccx={${fields}}`];
}

/** Turns off the MCP servers of every configuration file, plugin and app. */
export function buildNoServerArguments(scope: ConfigScope): string[] {
  const servers = new Map<string, string>();
  for (const layer of readConfigLayers(scope)) {
    for (const [name, server] of Object.entries(asObject(layer.mcp_servers))) {
      // Codex rejects an entry with no transport, which is what an untrusted project's server would become.
      servers.getOrInsert(name, 'url' in asObject(server) ? 'url="http://localhost"' : 'command="true"');
    }
  }
  // One inline table, because Codex splits a dotted key at the dots in a server's name.
  const entries = [...servers].map(([name, transport]) => `${JSON.stringify(name)}={enabled=false,${transport}}`);
  return [
    ...['plugins', 'apps'].flatMap((feature) => buildConfigOverride(`features.${feature}`, false)),
    ...(entries.length > 0 ? ['-c', `mcp_servers={${entries}}`] : []),
  ];
}

/** System, user, profile and project configuration, the lowest precedence first. */
export function readConfigLayers({ home, cwd, profile }: ConfigScope): JsonObject[] {
  const files = [
    ...['config.toml', 'managed_config.toml'].map((name) => path.join('/etc/codex', name)),
    path.join(home.dir, 'config.toml'),
    ...(profile ? [getProfilePath(home, profile)] : []),
    ...listProjectDirectories(home, cwd).map((directory) => path.join(directory, 'config.toml')),
  ];
  // Codex reports an invalid file itself, if it loads that file.
  return files.map((file) => ignoreErrors(() => readCodexConfig(home.dir, file)) ?? {});
}

/** The source text of each system, user and project command rule. */
export function listRules({ home, cwd }: ConfigScope): string[] {
  return ['/etc/codex', home.dir, ...listProjectDirectories(home, cwd)]
    .flatMap((directory) => tryListDirectory(path.join(directory, 'rules')))
    .filter(({ name }) => name.endsWith('.rules'))
    .map(({ parentPath, name }) => ignoreErrors(() => readText(path.join(parentPath, name))) ?? '')
    .flatMap((text) =>
      text
        .replace(/^\s*#.*/gm, '')
        .split('prefix_rule')
        .slice(1),
    )
    .map((rule) => rule.trim());
}

export function isRestrictingRule(rule: string): boolean {
  return /decision\s*=\s*["'](?:forbidden|prompt)/.test(rule);
}

/** A rule with no decision allows. One whose decision is a variable is neither allowing nor restricting. */
function isAllowRule(rule: string): boolean {
  return !/decision\s*=(?!\s*["']allow["']\s*[,)])|forbidden|prompt|\*\*/.test(rule);
}

export function getProfilePath(home: AgentHome, profile: string): string {
  return path.join(home.dir, `${profile}.config.toml`);
}

// JSON's strings, booleans and arrays are also TOML's.
export function buildConfigOverride(key: string, value: unknown): string[] {
  return ['-c', `${key}=${JSON.stringify(value)}`];
}

function listProjectDirectories(home: AgentHome, cwd: string): string[] {
  const directories = listAncestors(cwd).map((directory) => path.join(directory, '.codex'));
  return directories.filter((directory) => directory !== home.dir).reverse();
}
