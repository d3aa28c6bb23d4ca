// The terminals that have a command-line client of their own.
import path from 'node:path';
import { findApplication } from '../../../platform/applications.ts';
import type { Context } from '../../../platform/context.ts';
import { ignoreErrors } from '../../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject } from '../../../platform/json.ts';
import { findProgram } from '../../../platform/programs.ts';
import { t } from '../messages.ts';
import { type FocusOutcome, type OpenTab, resolveProgram, runCommand, type Terminal } from './terminal.ts';

/** Without a socket, kitty replies on the tty, where an agent's interface would read the reply as typed input. */
const NO_RESPONSE = '--no-response';

export const wezterm: Terminal = {
  id: 'wezterm',
  name: 'WezTerm',
  variables: ['WEZTERM_PANE'],
  extraVariables: ['WEZTERM_UNIX_SOCKET', 'WEZTERM_EXECUTABLE_DIR'],
  program: 'WezTerm',
  executable: /(?:^|\/)wezterm-(?:gui|mux-server)$/,
  open: (ctx, { script }) => [[...buildWeztermCommand(ctx), 'spawn', '--', 'sh', script]],
  readTitle: async (ctx, { tty }) => asString((await findWeztermPane(ctx, tty))?.title),

  async focus(ctx, tab): Promise<FocusOutcome | undefined> {
    const pane = await findWeztermPane(ctx, tab.tty);
    if (!pane) return undefined;
    if (!(await runCommand(ctx, [...buildWeztermCommand(ctx), 'activate-pane', '--pane-id', `${pane.pane_id}`])).ok)
      return undefined;
    if (ctx.platform === 'darwin') await runCommand(ctx, ['open', '-b', 'com.github.wez.wezterm']);
    // `activate-pane` selects the pane within its window, and does not raise that window.
    return { kind: 'requested' };
  },
};

export const kitty: Terminal = {
  id: 'kitty',
  name: 'kitty',
  variables: ['KITTY_WINDOW_ID', 'KITTY_LISTEN_ON'],
  extraVariables: ['KITTY_PID', 'KITTY_PUBLIC_KEY'],
  executable: /(?:^|\/)kitty$/,
  open(ctx, { script, title }): string[][] {
    const options = [...(ctx.env.KITTY_LISTEN_ON ? [] : [NO_RESPONSE]), '--type=tab', '--tab-title', title];
    const isInside = ctx.env.KITTY_WINDOW_ID || ctx.env.KITTY_LISTEN_ON;
    return [
      ...(isInside ? [[...buildKittenCommand(ctx), 'launch', ...options, 'sh', script]] : []),
      // Remote control is off by default.
      [resolveProgram(ctx, 'kitty', listKittyDirectories(ctx)), '--detach', 'sh', script],
    ];
  },

  readTitle: async (ctx, tab) => asString((await findKittyWindow(ctx, tab))?.title),

  async focus(ctx, tab): Promise<FocusOutcome> {
    const { KITTY_PID: pid, KITTY_WINDOW_ID: windowId, KITTY_LISTEN_ON: socket } = ctx.env;
    const focusWindow = async (id: unknown, ...options: string[]): Promise<boolean> =>
      (await runCommand(ctx, [...buildKittenCommand(ctx), 'focus-window', ...options, '--match', `id:${id}`])).ok;
    const window = await findKittyWindow(ctx, tab);
    if (window && (await focusWindow(window.id))) return { kind: 'focused' };
    // A request on the caller's tty reaches only the kitty process that has that tty.
    if (!socket && pid && pid === tab.callerEnv.KITTY_PID && (await focusWindow(windowId, NO_RESPONSE)))
      return { kind: 'requested', hint: t.needsRemoteControl };
    return { kind: 'unfocusable', hint: t.allowRemoteControl };
  },
};

function buildWeztermCommand(ctx: Context): string[] {
  const directories = [ctx.env.WEZTERM_EXECUTABLE_DIR ?? '', getBundleDirectory(ctx, 'WezTerm.app')];
  return [resolveProgram(ctx, 'wezterm', directories), 'cli'];
}

async function findWeztermPane(ctx: Context, tty: string): Promise<JsonObject | undefined> {
  const panes = await readJsonList(ctx, [...buildWeztermCommand(ctx), 'list', '--format', 'json']);
  return panes.find((pane) => pane.tty_name === tty);
}

function listKittyDirectories(ctx: Context): string[] {
  return [getBundleDirectory(ctx, 'kitty.app'), path.join(ctx.home, '.local/kitty.app/bin')];
}

// Debian 12's kitty has no `kitten`.
function buildKittenCommand(ctx: Context): string[] {
  const directories = listKittyDirectories(ctx);
  return [findProgram(ctx, 'kitten', directories) ?? resolveProgram(ctx, 'kitty', directories), '@'];
}

async function findKittyWindow(ctx: Context, { pids }: Pick<OpenTab, 'pids'>): Promise<JsonObject | undefined> {
  if (!ctx.env.KITTY_LISTEN_ON) return undefined;
  return (await readJsonList(ctx, [...buildKittenCommand(ctx), 'ls']))
    .flatMap(({ tabs }) => asArray(tabs))
    .flatMap((tab) => asArray(asObject(tab).windows).map(asObject))
    .find(({ pid }) => pids.includes(Number(pid)));
}

function getBundleDirectory(ctx: Context, name: string): string {
  const bundle = findApplication(ctx, name);
  return bundle ? path.join(bundle, 'Contents', 'MacOS') : '';
}

async function readJsonList(ctx: Context, argv: readonly string[]): Promise<JsonObject[]> {
  const { stdout } = await runCommand(ctx, argv);
  return asArray(ignoreErrors(() => JSON.parse(stdout))).map(asObject);
}
