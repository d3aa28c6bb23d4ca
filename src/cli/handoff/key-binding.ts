// `ccx switch` under tmux's `run-shell`, which has no tty, and covers the pane with any output until the user presses q.
import { isatty } from 'node:tty';
import { readProcessSnapshot } from '../../engine/core/launch/process-snapshot.ts';
import { resolveProgram } from '../../engine/core/launch/terminals/terminal.ts';
import type { Context } from '../../engine/platform/context.ts';
import { listProcessAncestors } from '../../engine/platform/process-tree.ts';
import { toSingleLine } from '../../engine/platform/text.ts';
import { printLine } from '../output.ts';
import type { GoToResult } from './go-to.ts';

const MESSAGE_DURATION_MS = 8000;

/** Whether the tmux server started this process outside any pane. */
export async function isTmuxKeyBinding(ctx: Context): Promise<boolean> {
  const serverPid = Number(ctx.env.TMUX?.split(',').at(-2));
  if (!serverPid || isatty(0)) return false;
  const ancestors = listProcessAncestors(await readProcessSnapshot(ctx), process.pid);
  return ancestors.find(({ pid, tty }) => tty || pid === serverPid)?.pid === serverPid;
}

export async function readPaneDirectory(ctx: Context): Promise<string> {
  const target = ctx.env.TMUX_PANE ? ['-t', ctx.env.TMUX_PANE] : [];
  const query = ['-u', 'display-message', '-p', ...target, '#{pane_current_path}'];
  const { stdout } = await ctx.run([resolveProgram(ctx, 'tmux'), ...query]);
  return stdout.replace(/\n$/, '') || ctx.cwd;
}

/** Reports only problems: in the pane if the user is still there, and otherwise in the status line. */
export async function reportToTmux(ctx: Context, { lines, problems, isHidden }: GoToResult): Promise<void> {
  if (isHidden) {
    // The script that `ccx setup` binds displays the output only after a failure.
    process.exitCode = 1;
    return printLine(lines.join('\n'));
  }
  if (problems.length === 0) return;
  // tmux expands formats and strftime sequences in a message, and splits commands at a final semicolon.
  const message = `ccx: ${toSingleLine(problems.join(' ')).replace(/[#%]/g, '$&$&')} `;
  await ctx.run([resolveProgram(ctx, 'tmux'), '-u', 'display-message', '-d', `${MESSAGE_DURATION_MS}`, message]);
}
