import type { Context, Environment } from '../../../platform/context.ts';
import type { RunResult } from '../../../platform/run.ts';
import { formatShellCommand } from '../../../platform/shell.ts';
import { t } from '../messages.ts';
import { type FocusOutcome, type OpenTab, resolveProgram, runCommand, type Terminal } from './terminal.ts';

const PANE_FORMAT = 'pane #{pane_tty} #{session_id} #{window_id} #{pane_id} #{pane_title}';
const CLIENT_FORMAT = 'client #{client_activity} #{session_id} #{client_pid} #{client_control_mode} #{client_name}';
const FOCUS_FORMAT = '#{pane_tty} #{client_flags} #{focus-events} #{client_activity}';
const RECENT_ACTIVITY_MS = 30_000;

interface TmuxPane {
  readonly session: string;
  readonly window: string;
  readonly id: string;
  readonly tty: string;
  readonly title: string;
}

interface TmuxClient {
  readonly session: string;
  readonly pid: number;
  readonly name: string;
  /** It is iTerm2's tmux integration, which follows `select-window` by itself. */
  readonly isControlMode: boolean;
}

export const tmux: Terminal = {
  id: 'tmux',
  name: 'tmux',
  variables: ['TMUX'],
  extraVariables: ['TMUX_PANE', 'TMUX_TMPDIR'],
  executable: /(?:^|\/)tmux(?::.*)?$/,
  multiplexer: true,
  open: (ctx, { script, title }) => [[resolveProgram(ctx, 'tmux'), 'new-window', '-n', title, 'sh', script]],
  focus: focusPane,
  readTitle: async (ctx, { tty }) => (await readServerState(ctx)).panes.find((pane) => pane.tty === tty)?.title,

  async isInFront(ctx, { tty }): Promise<boolean> {
    const { stdout } = await runTmux(ctx, 'list-clients', '-F', FOCUS_FORMAT);
    return stdout.split('\n').some((line) => {
      const [paneTty, flags = '', focusEvents, activity] = line.split(' ');
      // Without focus events, a client counts as focused even when its terminal is behind another application.
      const isRecent = ctx.now() - Number(activity) * 1000 < RECENT_ACTIVITY_MS;
      return paneTty === tty && flags.split(',').includes('focused') && (focusEvents === '1' || isRecent);
    });
  },

  async findCurrentTty(ctx): Promise<string | undefined> {
    const target = ctx.env.TMUX_PANE ? ['-t', ctx.env.TMUX_PANE] : [];
    const { stdout } = await runTmux(ctx, 'display-message', '-p', ...target, '#{pane_tty}');
    return stdout.trim() || undefined;
  },
};

async function focusPane(ctx: Context, tab: OpenTab): Promise<FocusOutcome | undefined> {
  const { panes, clients } = await readServerState(ctx);
  const findClient = (candidates: readonly TmuxPane[]): TmuxClient | undefined =>
    clients.find((client) => candidates.some(({ session }) => session === client.session));
  const socket = getSocket(ctx.env);
  const isCallerInside = socket !== undefined && socket === getSocket(tab.callerEnv);
  const userClient =
    findClient(panes.filter(({ id }) => isCallerInside && id === tab.callerEnv.TMUX_PANE)) ?? clients[0];
  // A window can be linked into several sessions, and then its panes are listed once for each.
  const matches = panes.filter(({ tty }) => tty === tab.tty);
  const targetClient = matches.some(({ session }) => session === userClient?.session)
    ? userClient
    : findClient(matches);
  const target = matches.find(({ session }) => session === targetClient?.session) ?? matches[0];
  if (!target) return undefined;

  const window = `${target.session}:${target.window}`;
  if (!(await runTmux(ctx, 'select-window', '-t', window, ';', 'select-pane', '-Z', '-t', target.id)).ok)
    return undefined;
  if (!userClient) {
    const command = formatShellCommand(['tmux', ...(socket ? ['-S', socket] : []), 'attach', '-t', target.id]);
    return isCallerInside ? { kind: 'focused' } : { kind: 'unfocusable', hint: t.attachHint(command) };
  }
  if (targetClient !== userClient) {
    // Another tab may already display the session. If none can be raised, the user's own client is switched to it.
    const kind = targetClient ? await raiseClient(tab, targetClient) : 'unfocusable';
    if (kind !== 'unfocusable') return { kind };
    if (!(await runTmux(ctx, 'switch-client', '-c', userClient.name, '-t', window)).ok) return { kind };
  }
  return { kind: isCallerInside || (await raiseClient(tab, userClient)) === 'focused' ? 'focused' : 'requested' };
}

async function raiseClient(tab: OpenTab, { pid, isControlMode }: TmuxClient): Promise<FocusOutcome['kind']> {
  return isControlMode ? 'requested' : (await tab.focusClient(pid)).kind;
}

/** The clients are sorted with the most recently used first. */
async function readServerState(ctx: Context): Promise<{ panes: TmuxPane[]; clients: TmuxClient[] }> {
  const { stdout } = await runTmux(
    ctx,
    'list-panes',
    '-a',
    '-F',
    PANE_FORMAT,
    ';',
    'list-clients',
    '-F',
    CLIENT_FORMAT,
  );
  const rows = stdout.split('\n').map((line) => line.split(' '));
  return {
    panes: rows
      .filter(([kind]) => kind === 'pane')
      .map(([, tty = '', session = '', window = '', id = '', ...title]) => ({
        tty,
        session,
        window,
        id,
        title: title.join(' '),
      })),
    clients: rows
      .filter(([kind]) => kind === 'client')
      .sort((a, b) => Number(b[1]) - Number(a[1]))
      .map(([, , session = '', pid, mode, name = '']) => ({
        session,
        pid: Number(pid),
        name,
        isControlMode: mode === '1',
      })),
  };
}

// tmux selects the server by TMUX. Without -u, it replaces non-ASCII characters unless the locale is UTF-8.
function runTmux(ctx: Context, ...args: string[]): Promise<RunResult> {
  return runCommand(ctx, [resolveProgram(ctx, 'tmux'), '-u', ...args]);
}

// TMUX is "SOCKET,PID,SESSION".
function getSocket(env: Environment): string | undefined {
  return env.TMUX?.split(',')[0];
}
