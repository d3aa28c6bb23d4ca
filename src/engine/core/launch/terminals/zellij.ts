import type { Context } from '../../../platform/context.ts';
import type { RunResult } from '../../../platform/run.ts';
import { formatShellCommand } from '../../../platform/shell.ts';
import { t } from '../messages.ts';
import { type FocusOutcome, resolveProgram, runCommand, type Terminal } from './terminal.ts';

export const zellij: Terminal = {
  id: 'zellij',
  name: 'zellij',
  variables: ['ZELLIJ', 'ZELLIJ_SESSION_NAME'],
  extraVariables: ['ZELLIJ_PANE_ID', 'ZELLIJ_SOCKET_DIR'],
  executable: /(?:^|\/)zellij$/,
  multiplexer: true,
  open: (ctx, { script, title }) => [
    [resolveProgram(ctx, 'zellij'), 'action', 'new-tab', '--name', title, '--close-on-exit', '--', 'sh', script],
    // Before 0.44 only a pane can be given a command.
    [resolveProgram(ctx, 'zellij'), 'run', '--name', title, '--close-on-exit', '--', 'sh', script],
  ],

  async focus(ctx, tab): Promise<FocusOutcome | undefined> {
    const { ZELLIJ_PANE_ID: paneId, ZELLIJ_SESSION_NAME: session } = ctx.env;
    if (!paneId || !session) return undefined;
    const pane = `terminal_${paneId}`;
    const focusedPane = await findFocusedPane(ctx);
    const isFocused =
      focusedPane === pane ||
      (focusedPane !== undefined &&
        ((await runAction(ctx, 'focus-pane-id', pane)).ok || (await cycleToPane(ctx, pane))));
    if (isFocused) return { kind: tab.callerEnv.ZELLIJ_SESSION_NAME === session ? 'focused' : 'requested' };
    return { kind: 'unfocusable', hint: t.attachHint(formatShellCommand(['zellij', 'attach', session])) };
  },
};

/** `focus-pane-id` is new in 0.44.1. If `pane` is not found, a full cycle leaves the focus where it was. */
async function cycleToPane(ctx: Context, pane: string): Promise<boolean> {
  const tabNames = (await runAction(ctx, 'query-tab-names')).stdout.trimEnd().split('\n');
  for (const _name of tabNames) {
    const visitedPanes = new Set<string>();
    let current = await findFocusedPane(ctx);
    while (current !== undefined && !visitedPanes.has(current)) {
      if (current === pane) return true;
      visitedPanes.add(current);
      await runAction(ctx, 'focus-next-pane');
      current = await findFocusedPane(ctx);
    }
    await runAction(ctx, 'go-to-next-tab');
  }
  return false;
}

/** Undefined if no client is attached. */
async function findFocusedPane(ctx: Context): Promise<string | undefined> {
  return /^\d+ +(\w+_\d+)/m.exec((await runAction(ctx, 'list-clients')).stdout)?.[1];
}

function runAction(ctx: Context, ...args: string[]): Promise<RunResult> {
  return runCommand(ctx, [resolveProgram(ctx, 'zellij'), 'action', ...args]);
}
