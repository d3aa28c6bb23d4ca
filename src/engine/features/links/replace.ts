// Replacing or ending a link without losing its undelivered turns, or reporting which are lost.

import type { Event } from '../../agents/events.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { openDirection } from './direction.ts';
import { t } from './lifecycle-messages.ts';
import {
  findMovedLink,
  locateEvents,
  readEvents,
  readPredecessorProgress,
  readReceivedKeys,
  readReplacedEvents,
} from './lineage.ts';
import {
  formatSession,
  formatSessions,
  getPartner,
  hasCommonSession,
  hasSession,
  isSamePair,
  isSameSession,
  type Link,
  type LinkedSession,
  type LinkPredecessor,
  type SessionKey,
} from './link.ts';
import { countUndelivered } from './link-state.ts';
import { t as linkMessages } from './messages.ts';
import { readUndeliveredNotes, writeNotes } from './notes.ts';
import { countTurns, getEventKey, skipDeliveredRange } from './progress.ts';
import { readAcknowledgedUpdates, readSessionUpdates } from './received-updates.ts';
import { findLink, listLinks } from './store.ts';
import { readUndeliveredEvents, type UndeliveredEvents } from './undelivered-events.ts';

/** Retained although delivered, so that the receiver gets their turns again if it rewinds past an update. */
const RECENT_PREDECESSOR_COUNT = 3;

/** The predecessors of the session that replaces `replaced` in `link`. */
export function buildPredecessors(
  ctx: Context,
  link: Link,
  replaced: LinkedSession,
  isFork = false,
): LinkPredecessor[] {
  const { agent, id, location, predecessors } = replaced;
  const lastEventId = isFork ? '' : (readEvents(ctx, replaced).at(-1)?.id ?? '');
  return [
    ...predecessors.slice(countObsoletePredecessors(ctx, link, replaced)),
    { agent, id, location, lastEventId, ...(isFork && { isForked: true }) },
  ];
}

/** The links that `link` would end. Each has exactly one session in common with it. */
export function findReplacedLinks(ctx: Context, link: Link): Link[] {
  return listLinks(ctx).filter((other) => hasCommonSession(other, link) && !isSamePair(other, link));
}

/**
 * `link` with the state of the links that it ends: a session that stays keeps its predecessors, and a session that
 * displaces another gets that one as a predecessor, so that its undelivered turns still reach the partner.
 */
export function inheritPredecessors(ctx: Context, link: Link): Link {
  const replacedLinks = findReplacedLinks(ctx, link);
  const addPredecessors = (session: LinkedSession): LinkedSession => {
    const predecessors = replacedLinks.flatMap((replaced) => {
      const { retained, displaced } = splitReplacedLink(replaced, link);
      return isSameSession(retained, session) ? retained.predecessors : buildPredecessors(ctx, replaced, displaced);
    });
    return { ...session, predecessors: predecessors.filter((predecessor) => !hasSession(link, predecessor)) };
  };
  return { sessions: [addPredecessors(link.sessions[0]), addPredecessors(link.sessions[1])] };
}

/** Copies the undelivered notes of the displaced session to the session of `link` that replaces it. */
export function inheritNotes(ctx: Context, replaced: Link, link: Link): void {
  const { retained, displaced } = splitReplacedLink(replaced, link);
  const notes = readUndeliveredNotes(ctx, displaced.id, readAcknowledgedUpdates(ctx, displaced));
  writeNotes(ctx, getPartner(link, retained).id, notes);
}

/**
 * The work of the predecessors of the session that stays, by whether the displaced session has received it.
 * A handoff carries none of it, so the new partner gets `undelivered` as an update.
 */
export function splitPredecessorProgress(
  ctx: Context,
  replaced: Link,
  link: Link,
): Record<'delivered' | 'undelivered', Event[]> {
  const { retained, displaced } = splitReplacedLink(replaced, link);
  if (retained.predecessors.length === 0) return { delivered: [], undelivered: [] };
  const { events } = readPredecessorProgress(ctx, retained, readEvents(ctx, retained));
  const receivedKeys = readReceivedKeys(ctx, displaced);
  const undelivered = skipDeliveredRange(events, receivedKeys).filter((event) => !receivedKeys.has(getEventKey(event)));
  return { delivered: [...new Set(events).difference(new Set(undelivered))], undelivered };
}

/** The session of `replaced` that is also in `link`, and the one that is not. */
function splitReplacedLink(replaced: Link, link: Link): Record<'retained' | 'displaced', LinkedSession> {
  const [first, second] = replaced.sessions;
  return hasSession(link, first) ? { retained: first, displaced: second } : { retained: second, displaced: first };
}

/** One line for each link that `link` ends, and for each direction of it that has undelivered turns. */
export function describeReplacement(ctx: Context, link: Link, isHandoff = false): string[] {
  return findReplacedLinks(ctx, link).flatMap((replaced) => {
    const { retained, displaced } = splitReplacedLink(replaced, link);
    const turnCount = countTurns(tryReadUndelivered(ctx, replaced, retained)?.events ?? []);
    return [
      linkMessages.replaces(...formatSessions(replaced)),
      ...(turnCount > 0 ? [t.turnsForwarded(turnCount, formatSession(displaced), formatSession(retained))] : []),
      ...(isHandoff ? describePredecessorTurns(ctx, replaced, link) : describeDroppedTurns(ctx, replaced, displaced)),
    ];
  });
}

function describePredecessorTurns(ctx: Context, replaced: Link, link: Link): string[] {
  const { retained } = splitReplacedLink(replaced, link);
  const turnCount = countTurns(splitPredecessorProgress(ctx, replaced, link).undelivered);
  if (turnCount === 0) return [];
  return [
    t.turnsForwarded(turnCount, t.predecessors(formatSession(retained)), formatSession(getPartner(link, retained))),
  ];
}

/** One line if `session` has no link because its link has moved to a successor. */
export function describeLinkMove(ctx: Context, session: SessionKey): string[] {
  const moved = findLink(ctx, session) ? undefined : findMovedLink(ctx, session);
  return moved
    ? [t.linkMoved(formatSession(session), formatSession(moved.partner), formatSession(moved.successor))]
    : [];
}

/** What each side will never receive if `link` ends now. */
export function describeUnlink(ctx: Context, link: Link): string[] {
  return link.sessions.flatMap((receiver) => {
    const noteCount = ignoreErrors(
      () => readUndeliveredNotes(ctx, receiver.id, readSessionUpdates(ctx, receiver)).length,
    );
    const notes = noteCount ? [t.notesDropped(noteCount, formatSession(receiver))] : [];
    return [...describeDroppedTurns(ctx, link, receiver), ...notes];
  });
}

function describeDroppedTurns(ctx: Context, link: Link, receiver: SessionKey): string[] {
  const source = getPartner(link, receiver);
  const turnCount = ignoreErrors(() => countUndelivered(ctx, openDirection(ctx, link, receiver)).undelivered);
  if (!turnCount) return [];
  const undelivered = source.predecessors.length > 0 ? tryReadUndelivered(ctx, link, receiver) : undefined;
  const start = { sessionId: source.id, offset: 0 };
  const locations = undelivered ? locateEvents(undelivered.events, undelivered.predecessorLocations, start) : [start];
  const command = locations.map(({ sessionId }) => `ccx show ${sessionId}`).join('; ');
  return [t.turnsDropped(turnCount, formatSession(source), formatSession(receiver), command)];
}

/** Undefined for a broken link. */
function tryReadUndelivered(ctx: Context, link: Link, receiver: SessionKey): UndeliveredEvents | undefined {
  return ignoreErrors(() => readUndeliveredEvents(ctx, openDirection(ctx, link, receiver)));
}

/** How many of the oldest predecessors can be dropped, so that daily use of `/clear` does not slow the hook. */
function countObsoletePredecessors(ctx: Context, link: Link, session: LinkedSession): number {
  const oldest = session.predecessors.slice(0, 1 - RECENT_PREDECESSOR_COUNT);
  const undelivered = oldest.length > 0 && tryReadUndelivered(ctx, link, getPartner(link, session));
  if (!undelivered) return 0;
  const undeliveredIds = new Set(undelivered.events.map(({ id }) => id));
  const index = oldest.findIndex((predecessor) =>
    readReplacedEvents(ctx, predecessor).some(({ id }) => undeliveredIds.has(id)),
  );
  return index === -1 ? oldest.length : index;
}
