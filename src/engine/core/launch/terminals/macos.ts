// The terminals that are scripted through AppleScript or a URL.
import type { Context } from '../../../platform/context.ts';
import { formatShellCommand } from '../../../platform/shell.ts';
import { buildAppleScriptCommand, parseFocusResult, queryApplication } from './apple-script.ts';
import { type FocusOutcome, runCommand, type Terminal } from './terminal.ts';

const ITERM_ID = 'com.googlecode.iterm2';
const TERMINAL_ID = 'com.apple.Terminal';
const GHOSTTY_ID = 'com.mitchellh.ghostty';

export const iterm2: Terminal = {
  id: 'iterm2',
  name: 'iTerm2',
  variables: ['ITERM_SESSION_ID'],
  program: 'iTerm.app',
  executable: /\/(?:iTerm2|iTermServer[^/]*)$/,
  focusesByTty: true,
  // The script is the tab's command. Typed text could be read by a prompt in the shell's startup files.
  open: (_ctx, { script }) => [
    buildAppleScriptCommand(
      ITERM_ID,
      [
        'if current window is missing value then',
        'create window with default profile command ccxInput',
        'else',
        'tell current window to create tab with default profile command ccxInput',
        'end if',
        'activate',
        'return ""',
      ],
      formatScriptCommand(script),
    ),
  ],

  async focus(ctx, { tty }): Promise<FocusOutcome | undefined> {
    // A session does not select its tab. The window is last, because raising it changes the indexes in the references.
    const lines = ['select aSession', 'select aTab', 'select aWindow', 'activate', 'return "focused"'];
    const outcome = parseFocusResult(await queryApplication(ctx, ITERM_ID, buildSessionLoop(lines), tty));
    const sessionId = ctx.env.ITERM_SESSION_ID ?? '';
    if (outcome?.kind !== 'unfocusable' || !/^w\d+t\d+p\d+:[\w-]+$/.test(sessionId)) return outcome;
    // The URL needs no Automation consent, but gives no error for an unknown session.
    return (await runCommand(ctx, ['open', `iterm2:reveal?sessionid=${sessionId}`])).ok
      ? { kind: 'requested' }
      : outcome;
  },

  isInFront: (ctx, { tty }) => isFrontTty(ctx, ITERM_ID, 'current session of current window', tty),

  readTitle: async (ctx, { tty }) =>
    (await queryApplication(ctx, ITERM_ID, buildSessionLoop(['return name of aSession']), tty)).stdout.trim() ||
    undefined,

  findCurrentTty: async (ctx) =>
    (await queryApplication(ctx, ITERM_ID, ['return tty of current session of current window'], '')).stdout.trim() ||
    undefined,
};

export const appleTerminal: Terminal = {
  id: 'terminal',
  name: 'Terminal',
  variables: [],
  program: 'Apple_Terminal',
  executable: /\/Terminal\.app\//,
  typed: true,
  focusesByTty: true,
  isInFront: (ctx, { tty }) => isFrontTty(ctx, TERMINAL_ID, 'selected tab of front window', tty),
  // `do script` types. A prompt in the shell's startup files reads one key: a space declines it, and leaves the command intact.
  open: (_ctx, { script }) => [
    buildAppleScriptCommand(
      TERMINAL_ID,
      ['do script ccxInput', 'activate', 'return ""'],
      `    ${formatScriptCommand(script)}`,
    ),
  ],

  async focus(ctx, { tty }): Promise<FocusOutcome | undefined> {
    const lines = [
      'repeat with aWindow in windows',
      // The Inspector and Settings windows have no tabs.
      'try',
      'repeat with aTab in tabs of aWindow',
      'if tty of aTab is ccxInput then',
      'set windowId to id of aWindow',
      'set selected of aTab to true',
      'set miniaturized of window id windowId to false',
      'set index of window id windowId to 1',
      'activate',
      'return "focused"',
      'end if',
      'end repeat',
      'on error number -1728',
      'end try',
      'end repeat',
    ];
    return parseFocusResult(await queryApplication(ctx, TERMINAL_ID, lines, tty));
  },
};

export const ghostty: Terminal = {
  id: 'ghostty',
  name: 'Ghostty',
  variables: ['GHOSTTY_RESOURCES_DIR'],
  program: 'ghostty',
  executable: /(?:^|\/)ghostty$/,
  open(ctx, { script }): string[][] {
    if (ctx.platform !== 'darwin') return [['ghostty', '+new-window', '-e', 'sh', script]];
    const lines = [
      'set tabSettings to new surface configuration',
      'set command of tabSettings to ccxInput',
      'if (count of windows) is 0 then',
      'set newTab to selected tab of (new window with configuration tabSettings)',
      'else',
      'set newTab to new tab in front window with configuration tabSettings',
      'end if',
      'activate',
      'return id of focused terminal of newTab',
    ];
    return [buildAppleScriptCommand(GHOSTTY_ID, lines, formatScriptCommand(script))];
  },

  async focus(ctx, { tty, tabId }): Promise<FocusOutcome | undefined> {
    if (ctx.platform !== 'darwin') return undefined;
    // Ghostty 1.3.1 has no `tty` property, so there only a tab that ccx opened can be found.
    const lines = [
      'repeat with aTerminal in terminals',
      `if ${tabId ? 'id' : 'tty'} of aTerminal is ccxInput then`,
      'focus aTerminal',
      'activate',
      'return "focused"',
      'end if',
      'end repeat',
    ];
    return parseFocusResult(await queryApplication(ctx, GHOSTTY_ID, lines, tabId ?? tty));
  },
};

export const warp: Terminal = {
  id: 'warp',
  name: 'Warp',
  variables: ['WARP_FOCUS_URL'],
  program: 'WarpTerminal',
  open: () => [],

  async focus(ctx): Promise<FocusOutcome | undefined> {
    // The scheme depends on the release channel.
    const url = ctx.env.WARP_FOCUS_URL ?? '';
    if (!/^warp\w*:/.test(url)) return undefined;
    const { ok } = await runCommand(ctx, [ctx.platform === 'darwin' ? 'open' : 'xdg-open', url]);
    return ok ? { kind: 'requested' } : undefined;
  },
};

async function isFrontTty(ctx: Context, bundleId: string, tabReference: string, tty: string): Promise<boolean> {
  const { stdout } = await queryApplication(ctx, bundleId, [`if frontmost then return tty of ${tabReference}`], '');
  return stdout.trim() === tty;
}

/** Runs `lines` on the iTerm2 session whose tty is the input. */
function buildSessionLoop(lines: readonly string[]): string[] {
  return [
    'repeat with aWindow in windows',
    'repeat with aTab in tabs of aWindow',
    'repeat with aSession in sessions of aTab',
    'if tty of aSession is ccxInput then',
    ...lines,
    'end if',
    'end repeat',
    'end repeat',
    'end repeat',
  ];
}

// A tab's command is run with no profile, and so with no reliable PATH.
function formatScriptCommand(script: string): string {
  return formatShellCommand(['/bin/sh', script]);
}
