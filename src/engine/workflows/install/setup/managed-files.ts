import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { MANAGED_MARKETPLACE, PLUGIN_SCRIPT } from '../../../agents/plugin-host.ts';
import { findAgentProgram } from '../../../agents/program.ts';
import { listAgentsWith, loadCapability } from '../../../agents/registry.ts';
import { buildFileSteps } from '../../../core/operations/file-step.ts';
import type { Step } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { ignoreMissing, readText } from '../../../platform/files.ts';
import { getPackageRoot, getSelfCommand } from '../../../platform/install.ts';
import { abbreviateHome, getCcxHome, getDataPath } from '../../../platform/paths.ts';
import { findProgram, isExecutable } from '../../../platform/programs.ts';
import { formatShellCommand } from '../../../platform/shell.ts';
import { writePrivateFile } from '../../../platform/write.ts';
import { type FileChange, listFileChanges } from './file-changes.ts';
import { getLauncherPath } from './launcher.ts';
import { t } from './messages.ts';

/** The local plugin marketplace. Claude runs the plugin in place, so it must be outside any directory that an upgrade replaces. */
export function getMarketplaceDirectory(ctx: Context): string {
  return getDataPath(ctx, 'marketplace');
}

/** Whether the launcher and the marketplace are as this ccx would write them. */
export function hasCurrentManagedFiles(ctx: Context): boolean {
  const directory = path.join(getMarketplaceDirectory(ctx), 'plugin');
  const launcher = getLauncherPath(ctx);
  const hasManifests = [...buildMarketplaceManifests(ctx)].every(([file, text]) => readText(file) === text);
  return (
    hasManifests &&
    isExecutable(launcher) &&
    readText(launcher) === buildLauncherScript(ctx) &&
    isCurrentPlugin(ctx, directory)
  );
}

/** Whether the plugin in `directory` matches the files that this version would write. */
export function isCurrentPlugin(ctx: Context, directory: string): boolean {
  const expectedFiles = buildPluginFiles(ctx);
  const hasContent = ([name, content]: [string, Buffer]): boolean =>
    ignoreMissing(() => readFileSync(path.join(directory, name)))?.equals(content) ?? false;
  const isComplete = listPluginFiles(directory).length === expectedFiles.size && [...expectedFiles].every(hasContent);
  return isComplete && isExecutable(path.join(directory, PLUGIN_SCRIPT));
}

/** Replaces file by file, since open sessions may run their hooks concurrently. */
export function writeManagedFiles(ctx: Context): void {
  const directory = path.join(getMarketplaceDirectory(ctx), 'plugin');
  const expectedFiles = buildPluginFiles(ctx);
  writeLauncher(ctx);
  for (const [name, content] of expectedFiles) {
    writePrivateFile(path.join(directory, name), content, { mode: name === PLUGIN_SCRIPT ? 0o700 : 0o600 });
  }
  for (const name of listPluginFiles(directory)) if (!expectedFiles.has(name)) rmSync(path.join(directory, name));
  for (const [file, text] of buildMarketplaceManifests(ctx)) writePrivateFile(file, text);
}

/** What `writeManagedFiles` would change. */
export function listManagedFileChanges(ctx: Context): FileChange[] {
  const directory = path.join(getMarketplaceDirectory(ctx), 'plugin');
  return listFileChanges(
    new Map<string, Buffer | string | undefined>([
      ...listPluginFiles(directory).map((name) => [path.join(directory, name), undefined] as const),
      ...[...buildPluginFiles(ctx)].map(([name, content]) => [path.join(directory, name), content] as const),
      ...buildMarketplaceManifests(ctx),
      [getLauncherPath(ctx), buildLauncherScript(ctx)],
    ]),
  );
}

export function removeManagedFiles(ctx: Context, keepsLauncher: boolean): void {
  rmSync(getMarketplaceDirectory(ctx), { recursive: true, force: true });
  if (keepsLauncher) writeLauncher(ctx);
  else rmSync(getLauncherPath(ctx), { force: true });
}

/** Writes the launcher for a timer that is installed without `ccx setup`. */
export function planLauncherSteps(ctx: Context): Step[] {
  const file = getLauncherPath(ctx);
  return isExecutable(file)
    ? []
    : buildFileSteps(t.writeLauncher(abbreviateHome(ctx, file)), file, buildLauncherScript(ctx), 0o700);
}

function writeLauncher(ctx: Context): void {
  writePrivateFile(getLauncherPath(ctx), buildLauncherScript(ctx), { mode: 0o700 });
}

function buildLauncherScript(ctx: Context): string {
  const [node = '', entry = ''] = getSelfCommand();
  // Timers, menu bars and desktop apps start with a PATH that has neither Node nor the agents.
  const programs = [
    findProgram(ctx, 'node') ?? node,
    ...listAgentsWith('plugin').flatMap((agent) => findAgentProgram(ctx, agent) ?? []),
  ];
  // Homebrew's, for git, tmux and programs that are installed or moved later.
  const packageDirectories = ctx.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : [];
  const searchPath = [...new Set([...programs.map((program) => path.dirname(program)), ...packageDirectories])].join(
    ':',
  );
  const isDefaultHome = getCcxHome(ctx) === getCcxHome({ ...ctx, env: {} });
  return renderScriptTemplate({ node, entry, folders: searchPath, data: isDefaultHome ? undefined : getCcxHome(ctx) });
}

// The plugin's script contains no Node-dependent path: any change to it would invalidate Codex's approval.
function buildPluginFiles(ctx: Context): Map<string, Buffer> {
  const directory = path.join(getPackageRoot(), 'plugin');
  const files = new Map<string, Buffer>(
    listPluginFiles(directory).map((name) => [name, readFileSync(path.join(directory, name))]),
  );
  return files.set(PLUGIN_SCRIPT, Buffer.from(renderScriptTemplate({ launcher: getLauncherPath(ctx) })));
}

function buildMarketplaceManifests(ctx: Context): Map<string, string> {
  return new Map(
    listAgentsWith('plugin').map((agent) => {
      const { marketplaceFile } = loadCapability(agent, 'plugin');
      const manifest = JSON.parse(readFileSync(path.join(getPackageRoot(), marketplaceFile), 'utf8')) as object;
      const text = `${JSON.stringify({ ...manifest, name: MANAGED_MARKETPLACE }, null, 2)}\n`;
      return [path.join(getMarketplaceDirectory(ctx), marketplaceFile), text];
    }),
  );
}

function renderScriptTemplate(values: Readonly<Record<string, string | undefined>>): string {
  const script = readFileSync(path.join(getPackageRoot(), 'plugin', PLUGIN_SCRIPT), 'utf8');
  return script.replace(/^(\w+)=$/gm, (line, name: string) =>
    values[name] ? line + formatShellCommand([values[name]]) : line,
  );
}

function listPluginFiles(directory: string): string[] {
  const patterns = listAgentsWith('plugin').flatMap((agent) => loadCapability(agent, 'plugin').generatedFiles ?? []);
  return (ignoreMissing(() => readdirSync(directory, { recursive: true, withFileTypes: true })) ?? [])
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(directory, path.join(entry.parentPath, entry.name)))
    .filter((name) => !patterns.some((pattern) => pattern.test(name)));
}
