import type { Context, Environment } from '../../platform/context.ts';
import { gnomeTerminal, konsole } from './terminals/dbus.ts';
import { appleTerminal, ghostty, iterm2, warp } from './terminals/macos.ts';
import { kitty, wezterm } from './terminals/remote-control.ts';
import type { Terminal } from './terminals/terminal.ts';
import { tmux } from './terminals/tmux.ts';
import { zellij } from './terminals/zellij.ts';

const windowsTerminal: Terminal = {
  id: 'windows-terminal',
  name: 'Windows Terminal',
  variables: ['WT_SESSION'],
  extraVariables: ['WSL_DISTRO_NAME', 'WSL_INTEROP'],
  open({ env: { WSL_DISTRO_NAME: distribution } }, { script }): string[][] {
    // cmd.exe and wt.exe both read their arguments again, and no quoting suits the two.
    if (!distribution || /[^\w./-]/.test(script + distribution)) return [];
    return [['cmd.exe', '/c', 'wt.exe', '-w', '0', 'new-tab', 'wsl.exe', '-d', distribution, '--', 'sh', script]];
  },
};

export const TERMINALS: readonly Terminal[] = [
  tmux,
  zellij,
  iterm2,
  appleTerminal,
  ghostty,
  wezterm,
  kitty,
  gnomeTerminal,
  konsole,
  windowsTerminal,
  warp,
];

/** The variables that identify one terminal or tab. */
export const TAB_VARIABLES: readonly string[] = [
  'TERM_PROGRAM',
  'SSH_CONNECTION',
  ...TERMINALS.flatMap(({ variables, extraVariables = [] }) => [...variables, ...extraVariables]),
];

/** The variables that a terminal's commands need to reach the user's desktop. */
export const DESKTOP_VARIABLES: readonly string[] = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
];

/** The terminals that `env` names, innermost first. Nested terminals inherit variables, so those have the lowest priority. */
export function detectTerminals(env: Environment): Terminal[] {
  const withVariable = TERMINALS.filter(({ variables }) => variables.some((name) => env[name]));
  return [
    ...new Set([
      ...withVariable.filter(({ multiplexer }) => multiplexer),
      ...TERMINALS.filter(({ program }) => program && program === env.TERM_PROGRAM),
      ...withVariable,
    ]),
  ];
}

/** The terminal that ccx runs in. */
export function findCurrentTerminal({ env }: Context): Terminal | undefined {
  return detectTerminals(env)[0];
}
