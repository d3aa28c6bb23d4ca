// Random access to the events that a conversation does not hold in memory, for a reader that scrolls both ways.

import { type Event, sumOmissions } from '../../agents/events.ts';
import { MAX_RESIDENT_BYTES } from '../../agents/memory-limits.ts';
import { estimateEventBytes, iterateEvents } from '../../agents/paging.ts';
import type { Conversation } from '../../agents/reader.ts';

const WINDOW_BYTES = MAX_RESIDENT_BYTES / 4;

/** A conversation as `head`, then `middleCount` events that are read on demand, then `tail`. */
export interface SplitConversation {
  readonly head: readonly Event[];
  readonly middleCount: number;
  readonly tail: readonly Event[];
  /** `index` counts from the first event after `head`. */
  readMiddleEvent(index: number): Event | undefined;
}

/** Shared, so that at most one suspended read holds a file descriptor and a window of events. */
let window: EventWindow | undefined;

export function splitConversation(conversation: Conversation, windowBytes: number = WINDOW_BYTES): SplitConversation {
  const { events } = conversation;
  const tailIndex = events.findLastIndex((event) => event.omittedBefore);
  const head =
    tailIndex === -1
      ? events
      : events.slice(
          0,
          events.findIndex((event) => event.omittedBefore),
        );
  const tail = tailIndex === -1 ? [] : events.slice(tailIndex);
  const omittedCount = sumOmissions(events).eventCount;
  return {
    head,
    middleCount: events.length + omittedCount - head.length - tail.length,
    tail,
    readMiddleEvent(middleIndex): Event | undefined {
      const index = head.length + middleIndex;
      const windowLength = Math.ceil((windowBytes * events.length) / MAX_RESIDENT_BYTES);
      if (window?.conversation !== conversation || index < window.start || index > window.end + windowLength) {
        window?.close();
        window = new EventWindow(conversation, Math.max(head.length, index - windowLength), windowBytes);
      }
      return window.read(index);
    },
  };
}

class EventWindow {
  readonly conversation: Conversation;
  start: number;
  end: number;
  readonly #events = new Map<number, Event>();
  readonly #iterator: Iterator<Event>;
  #freeBytes: number;

  constructor(conversation: Conversation, start: number, maxBytes: number) {
    this.conversation = conversation;
    this.start = this.end = start;
    this.#iterator = iterateEvents(conversation, start)[Symbol.iterator]();
    this.#freeBytes = maxBytes;
  }

  read(index: number): Event | undefined {
    while (this.end <= index) {
      const { done, value } = this.#iterator.next();
      if (done) break;
      this.#events.set(this.end++, value);
      this.#freeBytes -= estimateEventBytes(value);
      for (; this.#freeBytes < 0 && this.start < this.end - 1; this.start += 1) {
        this.#freeBytes += estimateEventBytes(this.#events.get(this.start) as Event);
        this.#events.delete(this.start);
      }
    }
    return this.#events.get(index);
  }

  close(): void {
    this.#iterator.return?.();
  }
}
