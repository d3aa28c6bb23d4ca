import path from 'node:path';
import { getServiceEnvironment } from '../../agents/program.ts';
import { buildFileSteps, readExactText } from '../../core/operations/file-step.ts';
import type { Step } from '../../core/operations/plan.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { abbreviateHome, expandTilde } from '../../platform/paths.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import { PLUGIN_VARIABLE } from './format.ts';
import { t } from './messages.ts';

const PLUGIN_NAME = 'ccx.1m.sh';
const SIGNATURE = '# Written by ccx setup.';

/** Adds the menu to SwiftBar and to xbar, where each is present. A file of that name that ccx did not write is not modified. */
export async function planMenubarSteps(ctx: Context, launcher: string): Promise<Step[]> {
  return (await listPluginFiles(ctx)).flatMap(({ app, file }) =>
    buildFileSteps(t.install(app, abbreviateHome(ctx, file)), file, buildPluginScript(ctx, launcher, file), 0o755),
  );
}

export async function planMenubarRemoval(ctx: Context): Promise<Step[]> {
  return (await listPluginFiles(ctx)).flatMap(({ app, file }) =>
    buildFileSteps(t.remove(app, abbreviateHome(ctx, file)), file, undefined),
  );
}

async function listPluginFiles(ctx: Context): Promise<{ app: string; file: string }[]> {
  const { ok, stdout } = await ctx.run(['defaults', 'read', 'com.ameba.SwiftBar', 'PluginDirectory']);
  // `defaults` prints what is not ASCII as \uXXXX.
  const unescaped = stdout
    .trim()
    .replace(/\\u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const swiftBar = ok ? expandTilde(ctx, unescaped) : '';
  const xbar = path.join(ctx.home, 'Library', 'Application Support', 'xbar');
  return [
    ...(path.isAbsolute(swiftBar) && isExistingDirectory(swiftBar)
      ? [{ app: 'SwiftBar', file: path.join(swiftBar, PLUGIN_NAME) }]
      : []),
    ...(isExistingDirectory(xbar) ? [{ app: 'xbar', file: path.join(xbar, 'plugins', PLUGIN_NAME) }] : []),
  ].filter(
    ({ file }, index, all) => all.findIndex((other) => other.file === file) === index && isManagedOrMissing(file),
  );
}

function isManagedOrMissing(file: string): boolean {
  return readExactText(file)?.includes(SIGNATURE) ?? true;
}

// A click starts this script too, since the app gives it none of the environment that the menu was built in.
function buildPluginScript(ctx: Context, launcher: string, file: string): string {
  const variables = [...getServiceEnvironment(ctx), [PLUGIN_VARIABLE, file] as const];
  return [
    '#!/bin/sh',
    SIGNATURE,
    '# <xbar.title>ccx</xbar.title>',
    '# <xbar.desc>Usage and sessions of Claude Code and Codex</xbar.desc>',
    ...variables.map(([name, value]) => `export ${name}=${formatShellCommand([value])}`),
    '[ "$1" = menubar ] && shift',
    `exec ${formatShellCommand([launcher])} menubar "$@"`,
    '',
  ].join('\n');
}
