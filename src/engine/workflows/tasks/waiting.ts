// Notifies of the sessions that wait for the user, and goes to them.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { getAgentLabel } from '../../agents/registry.ts';
import { focusSession, formatFocusResult, isSessionInFront } from '../../core/launch/focus.ts';
import { findSession } from '../../core/sessions/find.ts';
import { indexSessions, type OpenSession } from '../../core/sessions/live.ts';
import type { LiveSnapshot } from '../../core/sessions/live-snapshot.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, statFile, tryListDirectory } from '../../platform/files.ts';
import { showNotification } from '../../platform/notify.ts';
import { getCachePath } from '../../platform/paths.ts';
import { DAY } from '../../platform/time.ts';
import { createPrivateDirectory } from '../../platform/write.ts';
import { t } from './messages.ts';

export interface WaitingAlert {
  readonly title: string;
  readonly body: string;
  /** The desktop accepted the notification. */
  readonly shown: boolean;
}

/** Notifies of each prompt that no ccx process has notified of, unless its tab is in front. */
export async function sendWaitingAlerts(
  ctx: Context,
  snapshot: LiveSnapshot,
  { dryRun = false } = {},
): Promise<WaitingAlert[]> {
  const directory = getCachePath(ctx, 'waiting');
  const waiting = new Map(listWaitingSessions(snapshot).map((open) => [getMarkerName(open), open]));
  for (const { name } of tryListDirectory(directory)) {
    const file = path.join(directory, name);
    // Another process may have created the marker from a later snapshot, or for a home that this one does not read.
    const isOpen = snapshot.sessions.some(({ id }) => name.startsWith(encodeURIComponent(`${id} `)));
    const hasEnded = !waiting.has(name) && (statFile(file)?.mtimeMs ?? 0) < snapshot.readAt - (isOpen ? 0 : DAY);
    if (hasEnded && !dryRun) ignoreErrors(() => rmSync(file));
  }
  const alerts = [...waiting].map(async ([name, open]) => {
    const file = path.join(directory, name);
    if (statFile(file) || !(dryRun || createMarker(file))) return [];
    if (await isSessionInFront(ctx, { agent: open.home.agent, id: open.id })) return [];
    const { title, body } = formatAlert(open, findSession(ctx, open.home.agent, open.id));
    return { title, body, shown: !dryRun && (await showNotification(ctx, title, body)) };
  });
  return (await Promise.all(alerts)).flat();
}

/** In an order that does not change while they wait. */
function listWaitingSessions(snapshot: Pick<LiveSnapshot, 'sessions'>): OpenSession[] {
  const waiting = [...indexSessions(snapshot).values()].filter(({ state }) => state === 'waiting');
  return waiting.sort((a, b) => (a.id < b.id ? -1 : 1));
}

export interface WaitingVisit {
  /** Absent if no session waits. */
  readonly id?: string;
  readonly isFocused: boolean;
  readonly message: string;
}

/** Focuses the waiting session after `previousId`, or the first one. */
export async function focusNextWaiting(
  ctx: Context,
  snapshot: Pick<LiveSnapshot, 'sessions'>,
  previousId: string | undefined,
): Promise<WaitingVisit> {
  const waiting = listWaitingSessions(snapshot);
  const next = waiting.find(({ id }) => id > (previousId ?? '')) ?? waiting[0];
  if (!next) return { isFocused: false, message: t.noneWaiting };
  const session = { agent: next.home.agent, id: next.id };
  const result = await focusSession(ctx, session);
  if (result.kind === 'closed')
    return { id: next.id, isFocused: false, message: t.notDisplayed(`ccx resume ${next.id}`) };
  return { id: next.id, isFocused: result.kind !== 'unfocusable', message: formatFocusResult(session, result) };
}

function formatAlert(
  { home, waitingFor = 'permission' }: OpenSession,
  session: Session | undefined,
): Omit<WaitingAlert, 'shown'> {
  const title = t.waitingFor[waitingFor](getAgentLabel(home.agent));
  return { title, body: session ? `${session.title} (${path.basename(session.project)})` : '' };
}

function getMarkerName({ id, promptId }: OpenSession): string {
  return encodeURIComponent(`${id} ${promptId}`);
}

/** False if another process has created `file`. Also false if it cannot be written, since every check would notify again. */
function createMarker(file: string): boolean {
  return (
    ignoreErrors(() => {
      createPrivateDirectory(path.dirname(file));
      writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
      return true;
    }) ?? false
  );
}
