// Finds the undelivered events of a conversation that exceeds the memory limit, by streaming it.
import { type Event, sumOmissions } from '../../agents/events.ts';
import { collectEvents, iterateEvents } from '../../agents/paging.ts';
import type { Conversation } from '../../agents/reader.ts';
import { createProgressFilter, getDeliveryKeys, getRangeKey } from './progress.ts';

export interface LargeComparison {
  /** Within the memory limit; see `omittedBefore`. */
  readonly events: readonly Event[];
  /** The index of the first of them in the conversation. */
  readonly offset: number;
  /** Those keys of `delivered` whose events are on the live branch. */
  readonly liveKeys: ReadonlySet<string>;
}

export function compareLargeConversation(
  conversation: Conversation,
  delivered: ReadonlyMap<string, unknown>,
  isDelivered: (event: Event) => boolean,
): LargeComparison {
  // Not the stream's own count: a pending rewind shortens only `events`.
  const eventCount = conversation.events.length + sumOmissions(conversation.events).eventCount;
  const readEvents = (start: number): IteratorObject<Event> =>
    Iterator.from(iterateEvents(conversation, start)).take(eventCount - start);
  const liveKeys = new Set<string>();
  let isProgress = createProgressFilter();
  let offset: number | undefined;
  let index = 0;
  for (const event of readEvents(0)) {
    for (const key of getDeliveryKeys(event)) if (delivered.has(key)) liveKeys.add(key);
    if (delivered.has(getRangeKey(event))) offset = undefined;
    if (isProgress(event) && !isDelivered(event)) offset ??= index;
    index += 1;
  }
  if (offset === undefined) return { events: [], offset: 0, liveKeys };

  isProgress = createProgressFilter();
  const undelivered = readEvents(offset).filter((event) => isProgress(event) && !isDelivered(event));
  return { events: collectEvents(undelivered).events, offset, liveKeys };
}
