// The sessions that one side of a link has replaced, and what that means for delivery.

import type { Event } from '../../agents/events.ts';
import { iterateEvents } from '../../agents/paging.ts';
import { loadCapability } from '../../agents/registry.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { hashFnv1a } from '../../platform/hash.ts';
import { getDeliveredEvents, readReceivedEntries } from './delivery-log.ts';
import {
  type EventLocation,
  getPartner,
  isSameSession,
  type LinkedSession,
  type LinkPredecessor,
  type LocatedSession,
  type SessionKey,
  type SyncDirection,
} from './link.ts';
import { filterProgressEvents, getEventKey } from './progress.ts';
import { readAcknowledgedUpdates } from './received-updates.ts';
import { findLink, listLinks } from './store.ts';

/**
 * The source of a delivery log entry for what a cleared session had received: never sent again, recapped or retracted.
 */
export const CLEARED_SOURCE = 'cleared';

/** The id of one side, and those of the sessions whose history it has as a fork. */
export function getHistoryIds({ id, predecessors }: LinkedSession): string[] {
  const parents = predecessors.slice(predecessors.findLastIndex(({ isForked }) => !isForked) + 1);
  return [id, ...parents.map((parent) => parent.id)];
}

export interface PredecessorProgress {
  readonly events: Event[];
  /** By event id. */
  readonly locations: ReadonlyMap<string, EventLocation>;
}

/** The work of all sessions that one side has replaced, except what its own `events` repeat. */
export function readPredecessorProgress(
  ctx: Context,
  session: LinkedSession,
  events: readonly Event[],
): PredecessorProgress {
  const locations = new Map<string, EventLocation>();
  const eventsById = new Map<string, Event>();
  for (const predecessor of session.predecessors) {
    const replacedEvents = readReplacedEvents(ctx, predecessor);
    for (const [offset, { id }] of replacedEvents.entries()) locations.set(id, { sessionId: predecessor.id, offset });
    for (const event of filterProgressEvents(replacedEvents)) eventsById.set(event.id, event);
  }
  if (locations.size > 0) for (const { id } of events) if (locations.delete(id)) eventsById.delete(id);
  return { events: [...eventsById.values()], locations };
}

/** A replaced session's events up to its replacement. */
export function readReplacedEvents(ctx: Context, predecessor: LinkPredecessor): readonly Event[] {
  const { lastEventId } = predecessor;
  const events = lastEventId ? readEvents(ctx, predecessor) : [];
  const lastIndex = events.findLastIndex((event) => event.id === lastEventId);
  // A later rewind can remove `lastEventId`, and the turns before it are still undelivered.
  return lastIndex === -1 ? events : events.slice(0, lastIndex + 1);
}

/** Empty for a session that has no transcript. */
export function readEvents(ctx: Context, session: LocatedSession): readonly Event[] {
  const file = findSessionEntry(ctx, session);
  return file ? loadCapability(session.agent, 'sessions').readConversation(file).events : [];
}

/** A test for the events that `receiver` has without a delivery, because one side of its link is a fork of the other. */
export function createCommonEventTest(ctx: Context, { source, receiver }: SyncDirection): (event: Event) => boolean {
  const keys = new Set<string>();
  for (const session of [receiver, ...receiver.predecessors]) {
    const file = session.agent === source.agent && findSessionEntry(ctx, session);
    const conversation = file && loadCapability(session.agent, 'sessions').readConversation(file);
    if (conversation) for (const event of iterateEvents(conversation)) keys.add(getContentKey(event));
  }
  return (event) => keys.size > 0 && keys.has(getContentKey(event));
}

/** An id alone is not enough: Codex numbers the turns of every thread that it imports alike. */
function getContentKey(event: Event): string {
  const content = 'text' in event ? event.text : 'command' in event ? event.command : 'path' in event ? event.path : '';
  return `${getEventKey(event)} ${event.type} ${hashFnv1a(content ?? '')}`;
}

/** The delivery keys that the replacement of `session` does not receive again. */
export function readReceivedKeys(ctx: Context, session: LinkedSession): Set<string> {
  return new Set(
    getDeliveredEvents(readReceivedEntries(ctx, session.id, readAcknowledgedUpdates(ctx, session).updates)).keys(),
  );
}

/** The location of the first of `events` in each session. `defaultLocation` is for events of no predecessor. */
export function locateEvents(
  events: readonly Event[],
  predecessorLocations: PredecessorProgress['locations'],
  defaultLocation: EventLocation,
): EventLocation[] {
  const firstLocations = new Map<string, EventLocation>();
  for (const { id } of events) {
    const location = predecessorLocations.get(id) ?? defaultLocation;
    firstLocations.getOrInsert(location.sessionId, location);
  }
  return [...firstLocations.values()];
}

export interface MovedLink {
  readonly predecessor: LinkPredecessor;
  readonly successor: LinkedSession;
  readonly partner: LinkedSession;
}

/** The link in which `session` was replaced. */
export function findMovedLink(ctx: Context, session: SessionKey): MovedLink | undefined {
  for (const link of listLinks(ctx)) {
    for (const successor of link.sessions) {
      const predecessor = successor.predecessors.findLast((candidate) => isSameSession(candidate, session));
      if (predecessor) return { predecessor, successor, partner: getPartner(link, successor) };
    }
  }
  return undefined;
}

/**
 * The session whose link applies to `session`: itself, or its successor while neither has had a turn since the link
 * moved. A session without turns is not listed, so until then the replaced one is the default session.
 */
export function resolveLinkHolder(ctx: Context, session: SessionKey): SessionKey {
  const moved = findLink(ctx, session) ? undefined : findMovedLink(ctx, session);
  if (!moved) return session;
  const { predecessor, successor } = moved;
  const laterEvents = readEvents(ctx, predecessor).slice(readReplacedEvents(ctx, predecessor).length);
  return filterProgressEvents([...laterEvents, ...readEvents(ctx, successor)]).length === 0 ? successor : session;
}
