import { accessSync, constants, existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { readExactText, resolveDanglingSymlink } from '../../../core/operations/file-step.ts';
import type { Step } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { ignoreErrors } from '../../../platform/files.ts';
import { abbreviateHome, isInside } from '../../../platform/paths.ts';
import { findProgram } from '../../../platform/programs.ts';
import { formatShellCommand } from '../../../platform/shell.ts';
import { getLauncherPath } from '../setup/launcher.ts';
import { findManagedLine, getDefaultConfigFile, listConfigFiles, readBindings, SYSTEM_CONFIG_FILES } from './config.ts';
import { buildKeyStep } from './key-step.ts';
import { t } from './messages.ts';
import { readServerBindings } from './server.ts';

/** tmux binds none of these by default. */
const KEYS = ['a', 'A', 'S', 'X'];

export interface TmuxPlan {
  readonly steps: readonly Step[];
  readonly warnings?: readonly string[];
  /** The config file, if the steps create it. */
  readonly createdFile?: string;
}

/** Plans a key for `ccx switch`. Unless `isRequested`, only for a user who has a tmux config or a running server. */
export async function planTmuxKey(ctx: Context, isRequested = false): Promise<TmuxPlan> {
  if (!findProgram(ctx, 'tmux')) return { steps: [], warnings: isRequested ? [t.notInstalled] : [] };
  const files = listConfigFiles(ctx);
  const serverBindings = await readServerBindings(ctx);
  if (!isRequested && files.length === 0 && !serverBindings) return { steps: [] };
  const configBindings = readBindings(ctx, [...SYSTEM_CONFIG_FILES, ...files]);
  if (configBindings.some(({ runsSwitch }) => runsSwitch)) return { steps: [] };

  const usedKeys = [...configBindings, ...(serverBindings ?? [])]
    .filter(({ table, isManaged }) => table === 'prefix' && !isManaged)
    .map(({ key }) => key);
  const key = KEYS.find((candidate) => !usedKeys.includes(candidate));
  const line = formatBinding(ctx, key ?? 'KEY');
  const file = files[0] ?? resolveDanglingSymlink(getDefaultConfigFile(ctx));
  const created = !existsSync(file);
  if (!key) return { steps: [], warnings: [t.noFreeKey(KEYS.join(', '), line)] };
  if (!created && !isWritable(file)) return { steps: [], warnings: [t.readOnly(abbreviateHome(ctx, file), line)] };
  const step = buildKeyStep(ctx, { path: file, line: `${line}\n`, bound: true, created });
  return { steps: [step], createdFile: created ? file : undefined };
}

/** `createdFiles` are those that setup created. */
export function planTmuxKeyRemoval(ctx: Context, createdFiles: readonly string[] = []): TmuxPlan {
  const steps: Step[] = [];
  const warnings: string[] = [];
  for (const file of listConfigFiles(ctx)) {
    const line = findManagedLine(ignoreErrors(() => readExactText(file)));
    if (line === undefined) continue;
    const change = { path: file, line: `${line.trimEnd()}\n`, bound: false, created: createdFiles.includes(file) };
    if (isWritable(file)) steps.push(buildKeyStep(ctx, change));
    else warnings.push(t.readOnlyRetained(abbreviateHome(ctx, file)));
  }
  return { steps, warnings };
}

// The path starts with ~ where it can, since a tmux config is often shared between machines.
function formatBinding(ctx: Context, key: string): string {
  const launcher = getLauncherPath(ctx);
  const word = isInside(launcher, ctx.home)
    ? `~/${formatShellCommand([path.relative(ctx.home, launcher)])}`
    : formatShellCommand([launcher]);
  const escaped = word.replaceAll('#', '##').replaceAll("'", `'"'"'`);
  return `bind-key -N 'ccx switch' ${key} run-shell -b 'TMUX_PANE=#{pane_id} ${escaped} switch --yes'`;
}

// Nix and similar tools link the config to a read-only store.
function isWritable(file: string): boolean {
  const target = realpathSync(file);
  return [target, path.dirname(target)].every((entry) => ignoreErrors(() => accessSync(entry, constants.W_OK) ?? true));
}
