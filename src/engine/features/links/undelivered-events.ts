import type { Event } from '../../agents/events.ts';
import type { Conversation } from '../../agents/reader.ts';
import { loadCapability } from '../../agents/registry.ts';
import { findKeyMessageIndexes } from '../../core/digest/key-messages.ts';
import type { Context } from '../../platform/context.ts';
import {
  type ConversationPosition,
  formatLastUpdateIds,
  readLinkCache,
  type SyncCursor,
  writeLinkCache,
} from './cache.ts';
import { type DeliveryEntry, getDeliveredEvents, readReceivedEntries, type SentEvent } from './delivery-log.ts';
import type { OpenDirection } from './direction.ts';
import { compareLargeConversation } from './large-compare.ts';
import { createCommonEventTest, getHistoryIds, readPredecessorProgress } from './lineage.ts';
import type { EventLocation, LinkedSession } from './link.ts';
import { applyPendingRewind } from './pending-rewind.ts';
import { filterProgressEvents, getDeliveryKeys, getEndPosition, getEventKey, skipDeliveredRange } from './progress.ts';

/** The partner's events and rewinds that a receiver has not received. */
export interface UndeliveredEvents {
  readonly events: readonly Event[];
  /** Delivered events that the partner has since rewound. */
  readonly rewound: readonly SentEvent[];
  /** How many of `events` precede turns that it has: they were deferred, or its own rewind removed them. */
  readonly precedingCount: number;
  /** The ids of the requests and final replies, which are delivered untruncated or reported as summarized. */
  readonly keyMessageIds: ReadonlySet<string>;
  /** Where the partner's own `events` begin in its full conversation, as a lower bound. */
  readonly offset: number;
  /** By id, the events that belong to the partner's predecessors. */
  readonly predecessorLocations: ReadonlyMap<string, EventLocation>;
  /** Where the partner's conversation ends. */
  readonly end: ConversationPosition;
}

/**
 * Reads incrementally from the last delivery. Compares full conversations only without a valid cursor, as after a
 * rewind.
 */
export function readUndeliveredEvents(ctx: Context, direction: OpenDirection): UndeliveredEvents {
  const { source, receiver, received } = direction;
  const syncCursors = [
    readLinkCache(ctx, 'acknowledged', receiver),
    readLinkCache(ctx, 'pending', receiver)?.syncCursor,
  ];
  const syncCursor = syncCursors.find((candidate) => isCursorValid(direction, candidate));
  const conversation = loadCapability(source.agent, 'sessions').readConversation(source.file, {
    after: syncCursor?.cursor,
  });
  const undelivered =
    syncCursor && conversation.continued
      ? getUndeliveredAfter(syncCursor, conversation)
      : compareConversation(ctx, direction, applyPendingRewind(ctx, source, conversation));
  const isEmpty = undelivered.events.length === 0 && undelivered.rewound.length === 0;
  const acknowledged = isEmpty
    ? { ...undelivered.end, source: source.id, lastUpdateIds: formatLastUpdateIds(received.updates) }
    : syncCursor;
  if (acknowledged && JSON.stringify(acknowledged) !== JSON.stringify(syncCursors[0]))
    writeLinkCache(ctx, 'acknowledged', receiver, acknowledged);
  return undelivered;
}

export function isCursorValid(
  { source, received }: OpenDirection,
  syncCursor: SyncCursor | undefined,
): syncCursor is SyncCursor {
  return syncCursor?.source === source.id && syncCursor.lastUpdateIds === formatLastUpdateIds(received.updates);
}

/** The events after `start` if it is given and the partner has only appended since. Otherwise all undelivered events. */
export function readUndeliveredSince(
  ctx: Context,
  direction: OpenDirection,
  start: SyncCursor | undefined,
): { undelivered: UndeliveredEvents; isContinued: boolean } {
  const { agent, file } = direction.source;
  const conversation = start && loadCapability(agent, 'sessions').readConversation(file, { after: start.cursor });
  return start && conversation?.continued
    ? { undelivered: getUndeliveredAfter(start, conversation), isContinued: true }
    : { undelivered: readUndeliveredEvents(ctx, direction), isContinued: false };
}

/** The undelivered events of `conversation`, which was read incrementally from `start`. */
function getUndeliveredAfter(start: SyncCursor, conversation: Conversation): UndeliveredEvents {
  const { messages = [], precedingCount = 0, offset = start.offset, predecessorLocations } = start.deferred ?? {};
  const progress = filterProgressEvents(conversation.events);
  return {
    events: [...messages, ...progress],
    rewound: [],
    precedingCount,
    keyMessageIds: new Set([...messages.map((message) => message.id), ...getKeyMessageIds(progress)]),
    offset,
    predecessorLocations: new Map(predecessorLocations),
    end: getEndPosition(conversation, start),
  };
}

/** The delivered events that the receiver lost to a compaction that no recap has followed. */
export function readRecap(ctx: Context, { source, receiver, received }: OpenDirection, compactedNow: boolean): Event[] {
  const updateCount = compactedNow ? received.updates.length : received.compactedAfter;
  if (updateCount === undefined) return [];
  const entries = readReceivedEntries(ctx, receiver.id, received.updates.slice(0, updateCount));
  const delivered = getDeliveredEvents(entries.filter((entry) => getHistoryIds(source).includes(entry.source)));
  if (delivered.size === 0) return [];
  return filterProgressEvents(loadCapability(source.agent, 'sessions').readConversation(source.file).events).filter(
    (event) => delivered.has(getEventKey(event)),
  );
}

function compareConversation(ctx: Context, direction: OpenDirection, conversation: Conversation): UndeliveredEvents {
  const { source, receiver, received } = direction;
  const entries = readReceivedEntries(ctx, receiver.id, received.updates);
  const delivered = getDeliveredEvents(entries.filter((entry) => getHistoryIds(source).includes(entry.source)));
  const allDelivered = getDeliveredEvents(entries.map((entry) => omitForeignKeys(entry, source)));
  const isCommonEvent = createCommonEventTest(ctx, direction);
  const isDelivered = (event: Event): boolean => allDelivered.has(getEventKey(event)) || isCommonEvent(event);
  const { events: predecessorEvents, locations } = readPredecessorProgress(ctx, source, conversation.events);

  const large = conversation.shortened ? compareLargeConversation(conversation, allDelivered, isDelivered) : undefined;
  const progress = [
    ...skipDeliveredRange(predecessorEvents, allDelivered),
    ...(large?.events ?? skipDeliveredRange(filterProgressEvents(conversation.events), allDelivered)),
  ];
  const events = progress.filter((event) => !isDelivered(event));
  const firstOwnEvent = events.find(({ id }) => !locations.has(id));
  const firstIndex = large?.offset ?? (firstOwnEvent ? conversation.events.indexOf(firstOwnEvent) : 0);
  const liveKeys = new Set([...predecessorEvents, ...conversation.events].flatMap(getDeliveryKeys)).union(
    large?.liveKeys ?? new Set<string>(),
  );
  const keyMessageIds = new Set(getKeyMessageIds(progress));
  const end = getEndPosition(conversation, source);
  return {
    events,
    rewound: findRewoundEvents([...delivered.values()], liveKeys, conversation.gaps > 0),
    precedingCount: countPrecedingEvents(progress, isDelivered, keyMessageIds),
    keyMessageIds,
    offset: Math.max(0, firstIndex),
    predecessorLocations: locations,
    end,
  };
}

/**
 * An event can have been delivered under the id of a fork, a predecessor or a successor of its session, so every entry
 * counts. A session-scoped key counts only in an entry of `source` or of one of its predecessors.
 */
function omitForeignKeys(entry: DeliveryEntry, source: LinkedSession): DeliveryEntry {
  const { hasSessionScopedId } = loadCapability(source.agent, 'sessions');
  if (!hasSessionScopedId || [source, ...source.predecessors].some(({ id }) => id === entry.source)) return entry;
  return {
    ...entry,
    sent: entry.sent.filter(([key]) => !hasSessionScopedId(key)),
    withdrawn: entry.withdrawn.filter((key) => !hasSessionScopedId(key)),
  };
}

function getKeyMessageIds(events: readonly Event[]): string[] {
  return findKeyMessageIndexes(events).flatMap((index) => events[index]?.id ?? []);
}

/**
 * Only an undelivered key message starts a gap: a call that has ended since its delivery is undelivered again, but new.
 */
function countPrecedingEvents(
  progress: readonly Event[],
  isDelivered: (event: Event) => boolean,
  keyMessageIds: ReadonlySet<string>,
): number {
  let [precedingCount, undeliveredCount, isInGap] = [0, 0, false];
  for (const event of progress) {
    if (isDelivered(event)) {
      if (isInGap) precedingCount = undeliveredCount;
      isInGap = false;
    } else {
      undeliveredCount += 1;
      isInGap ||= keyMessageIds.has(event.id);
    }
  }
  return precedingCount;
}

function findRewoundEvents(
  delivered: readonly SentEvent[],
  liveKeys: ReadonlySet<string>,
  hasGaps: boolean,
): SentEvent[] {
  // Where history is missing, only what follows the last surviving event is known to be rewound.
  const candidates = hasGaps ? delivered.slice(delivered.findLastIndex(([key]) => liveKeys.has(key)) + 1) : delivered;
  const missing = candidates.filter(([key]) => !liveKeys.has(key));
  return missing.some(([, requestPreview]) => requestPreview !== undefined) ? missing : [];
}
