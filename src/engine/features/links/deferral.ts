// What the delivery log and the cache record about an update, which may leave key messages for later updates.
import type { Event } from '../../agents/events.ts';
import { cleanText } from '../../core/digest/markup.ts';
import type { DeferredMessages } from './cache.ts';
import { type DeliveryEntry, describeSent, type SentEvent } from './delivery-log.ts';
import { getRunningKey } from './progress.ts';
import type { UndeliveredEvents } from './undelivered-events.ts';

/**
 * A reply can be delivered before its request. The request is then recorded under its running key until it follows,
 * so that a rewind of that turn is reported.
 */
export function describeDelivery(
  undelivered: UndeliveredEvents,
  deferred: ReadonlySet<Event>,
): Pick<DeliveryEntry, 'sent' | 'withdrawn'> {
  const delivered = undelivered.events.filter((event) => !deferred.has(event));
  const firstMessage = delivered.find((event) => undelivered.keyMessageIds.has(event.id));
  const lastDeferred = [...deferred].at(-1);
  const pendingRequests = firstMessage?.type === 'reply' && lastDeferred?.type === 'request' ? [lastDeferred] : [];
  const pending = pendingRequests.flatMap((request) =>
    describeSent([request], undelivered.predecessorLocations).map(
      ([, requestPreview]): SentEvent =>
        requestPreview === undefined ? [getRunningKey(request)] : [getRunningKey(request), requestPreview],
    ),
  );
  const precedingRequests = undelivered.events
    .slice(0, undelivered.precedingCount)
    .filter((event) => event.type === 'request' && !deferred.has(event));
  return {
    sent: [...pending, ...describeSent(delivered, undelivered.predecessorLocations)],
    withdrawn: [...undelivered.rewound.map(([key]) => key), ...precedingRequests.map(getRunningKey)],
  };
}

export function describeDeferred(
  undelivered: UndeliveredEvents,
  deferred: ReadonlySet<Event>,
): DeferredMessages | undefined {
  if (deferred.size === 0) return undefined;
  const precedingEndIndex = Math.max(
    undelivered.precedingCount,
    undelivered.events.findLastIndex((event) => !deferred.has(event)),
  );
  const messages = [...deferred].map((event) => ('text' in event ? { ...event, text: cleanText(event.text) } : event));
  const messageIds = new Set(messages.map(({ id }) => id));
  return {
    messages,
    precedingCount: undelivered.events.slice(0, precedingEndIndex).filter((event) => deferred.has(event)).length,
    offset: undelivered.offset,
    predecessorLocations: [...undelivered.predecessorLocations].filter(([id]) => messageIds.has(id)),
  };
}
