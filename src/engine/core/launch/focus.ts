import type { Display } from '../../agents/clients.ts';
import { getAgentLabel, listAgentsWith } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import type { ProcessTree } from '../../platform/process-tree.ts';
import { findSession } from '../sessions/find.ts';
import type { Session } from '../sessions/session.ts';
import { markViewed } from '../sessions/viewed.ts';
import { getCallerContext } from './caller.ts';
import { listDisplays } from './displays.ts';
import { t } from './messages.ts';
import { readProcessSnapshot } from './process-snapshot.ts';
import { findProcessTab } from './process-tab.ts';
import { listRunningTabs } from './tab-record.ts';
import type { FocusOutcome } from './terminals/terminal.ts';
import { detectTerminals, findCurrentTerminal } from './terminals.ts';

type SessionKey = Pick<Session, 'agent' | 'id'>;

/** A multiplexer's client can run inside one of its own panes. */
const MAX_NESTING = 4;

/** Where a session is open. */
export interface SessionProcess {
  readonly pid: number;
  /** Absent in a desktop app, an editor's panel or a headless run. */
  readonly tty?: string;
  /** The terminal's name, if it is a supported one. */
  readonly terminal?: string;
}

/** Only `closed` allows the caller to open the session. */
export type FocusResult = { readonly kind: 'closed' } | (FocusOutcome & SessionProcess);

/** Brings the tab that displays `session` to the front, whether or not ccx opened it. */
export async function focusSession(ctx: Context, session: SessionKey): Promise<FocusResult> {
  const tree = await readProcessSnapshot(ctx);
  const display = await findDisplay(ctx, tree, session);
  if (!display) return { kind: 'closed' };
  const { pid, isAmbiguous } = display;
  const location = { pid, tty: tree.get(pid)?.tty };
  if (isAmbiguous) return { kind: 'unfocusable', ...location, hint: t.ambiguousTab };
  const outcome = await focusProcess(await getCallerContext(ctx, tree), tree, pid);
  if (outcome.kind !== 'unfocusable') markViewed(ctx, session);
  return { ...outcome, ...location };
}

/** Whether the user is looking at the tab that displays `session`. False if its terminal cannot tell. */
export async function isSessionInFront(ctx: Context, session: SessionKey): Promise<boolean> {
  const tree = await readProcessSnapshot(ctx);
  const display = await findDisplay(ctx, tree, session);
  const tab = display && !display.isAmbiguous ? await findProcessTab(ctx, tree, display.pid) : undefined;
  return (await tab?.terminals[0]?.isInFront?.(tab.ctx, tab)) ?? false;
}

/** Where `session` is open, without focusing it. Undefined if `focusSession` would return `closed`. */
export async function locateSession(ctx: Context, session: SessionKey): Promise<SessionProcess | undefined> {
  const tree = await readProcessSnapshot(ctx);
  const display = await findDisplay(ctx, tree, session);
  if (!display) return undefined;
  const tab = await findProcessTab(ctx, tree, display.pid);
  return { pid: display.pid, tty: tree.get(display.pid)?.tty, terminal: tab?.terminals[0]?.name };
}

/**
 * The session that is open in the tmux pane `$TMUX_PANE`, or else in this terminal. Undefined if no agent runs there.
 * Throws if one does and its session is ambiguous or has no transcript, since any other session would be the wrong one.
 */
export async function findTerminalSession(inheritedCtx: Context): Promise<Session | undefined> {
  const tree = await readProcessSnapshot(inheritedCtx);
  const ctx = await getCallerContext(inheritedCtx, tree);
  const terminal = findCurrentTerminal(ctx);
  const ownTty = tree.get(process.pid)?.tty;
  const tty = ((terminal?.multiplexer || !ownTty) && (await terminal?.findCurrentTty?.(ctx))) || ownTty;
  if (!tty) return undefined;
  let headlessSession: Session | undefined;
  let error: UserError | undefined;
  for (const agent of listAgentsWith('live')) {
    for (const { pid, sessionId, isAmbiguous } of await listDisplays(ctx, tree, agent)) {
      if (tree.get(pid)?.tty !== tty) continue;
      const session = sessionId && !isAmbiguous ? findSession(ctx, agent, sessionId) : undefined;
      if (session?.kind === 'interactive') return session;
      headlessSession ??= session;
      const formatCause = isAmbiguous ? t.ambiguousSession : t.sessionWithoutTurns;
      error ??= new UserError(formatCause(getAgentLabel(agent)), t.selectSessionHint);
    }
  }
  if (error && !headlessSession) throw error;
  return headlessSession;
}

/** One line for the user: the tab was focused, or where to find the session. */
export function formatFocusResult({ agent }: SessionKey, result: Exclude<FocusResult, { kind: 'closed' }>): string {
  const { kind, terminal, tty, pid, hint } = result;
  const location = [terminal, tty, `pid ${pid}`].filter(Boolean).join(', ');
  const message = t.focusResults[kind](getAgentLabel(agent), kind === 'focused' && terminal ? terminal : location);
  return hint ? `${message} ${hint}` : message;
}

async function findDisplay(ctx: Context, tree: ProcessTree, { agent, id }: SessionKey): Promise<Display | undefined> {
  const getRank = ({ pid, isAmbiguous }: Display): number => (isAmbiguous ? 1 : tree.get(pid)?.tty ? 0 : 2);
  const displays = (await listDisplays(ctx, tree, agent)).filter(({ sessionId }) => sessionId === id);
  return displays.sort((a, b) => getRank(a) - getRank(b))[0];
}

async function focusProcess(
  ctx: Context,
  tree: ProcessTree,
  pid: number,
  depth = 0,
): Promise<FocusOutcome & { terminal?: string }> {
  const tab = depth < MAX_NESTING ? await findProcessTab(ctx, tree, pid) : undefined;
  if (!tab) return { kind: 'unfocusable' };
  const openTab = {
    ...tab,
    tabId: listRunningTabs(ctx, tree).find((record) => tab.pids.includes(record.pid))?.tabId,
    callerEnv: ctx.env,
    focusClient: (clientPid: number) => focusProcess(ctx, tree, clientPid, depth + 1),
  };
  const isTerminalUnknown = tab.terminals.length === 0 && !tab.ctx.env.TERM_PROGRAM;
  const terminals = isTerminalUnknown
    ? detectTerminals(ctx.env).filter(({ focusesByTty }) => focusesByTty)
    : tab.terminals;
  for (const terminal of terminals) {
    const outcome = await terminal.focus?.(tab.ctx, openTab);
    if (outcome) return { ...outcome, terminal: terminal.name };
  }
  return { kind: 'unfocusable', terminal: tab.terminals[0]?.name };
}
