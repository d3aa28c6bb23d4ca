// Access to every event of a conversation of any size, with a bounded part of it in memory.
import { limitHeapGrowth } from '../platform/memory.ts';
import { addOmissions, type Event, isRunning, NO_OMISSION, type Omission, startsTurn } from './events.ts';
import {
  estimateBytes,
  getTextLength,
  MAX_RESIDENT_BYTES,
  MAX_TEXT_CHARACTERS,
  truncateTextFields,
} from './memory-limits.ts';
import type { Conversation, EventStream } from './reader.ts';

type EventList = Pick<Conversation, 'events' | 'stream'>;

const HEAD_SHARE = 0.1;
const TAIL_SHARE = 0.6;
/** The last event of each of these types is current state, however old it is. */
const STATE_TYPES: ReadonlySet<Event['type']> = new Set(['goal', 'tasks', 'plan', 'summary']);

/** Every event from index `start` on, with its full text. */
export function iterateEvents({ events, stream }: EventList, start = 0): Iterable<Event> {
  return stream ? stream.read(start) : start === 0 ? events : events.slice(start);
}

export function getEventCount({ events, stream }: EventList): number {
  return stream?.eventCount ?? events.length;
}

/** The index of the first event of each turn. */
export function getTurnStarts({ events, stream }: EventList): readonly number[] {
  return stream?.turnStarts ?? events.flatMap((event, index) => (startsTurn(event) ? index : []));
}

/**
 * Consumes `source` once. Past `maxBytes` only its head, its tail and its state events are retained, and `stream`
 * gets the others from `reread`, which must yield the same events from index `start` on.
 */
export function collectEvents(
  source: Iterable<Event>,
  reread?: (start: number) => Iterable<Event>,
  maxBytes: number = MAX_RESIDENT_BYTES,
): EventList & { readonly shortened: boolean } {
  const buffer = new EventBuffer(maxBytes);
  const turnStarts: number[] = [];
  let eventCount = 0;
  let hasTruncatedText = false;
  for (const event of source) {
    if (startsTurn(event)) turnStarts.push(eventCount);
    eventCount += 1;
    const isOversized = getTextLength(event) > MAX_TEXT_CHARACTERS;
    const resident = isOversized ? { ...event } : event;
    if (isOversized) truncateTextFields(resident);
    hasTruncatedText ||= isOversized;
    buffer.push(resident);
  }
  const events = buffer.toArray();
  const shortened = events.length < eventCount;
  if (!reread || (!shortened && !hasTruncatedText)) return { events, shortened };

  const [head, tail] = hasTruncatedText ? [[], []] : [buffer.head, buffer.tail.slice(1)];
  const tailStart = eventCount - tail.length;
  const read = function* (start: number): Generator<Event> {
    yield* head.slice(start);
    let index = Math.max(start, head.length);
    if (index < tailStart) {
      for (const event of reread(index)) {
        yield event;
        if (++index === tailStart) break;
      }
      if (index < tailStart) throw new Error(`The transcript was rewritten while entry ${index} was being read.`);
    }
    yield* tail.slice(index - tailStart);
  };
  const stream: EventStream = { eventCount, turnStarts, read };
  return { events, shortened, stream };
}

/** An evicted state event, or the start of the tail, with the totals of what was evicted before it. */
interface Retained {
  readonly event: Event;
  readonly totals: Omission;
}

class EventBuffer {
  head: Event[] = [];
  tail: Event[] = [];
  readonly #stateEvents = new Map<Event['type'], Retained>();
  #evicted = NO_OMISSION;
  #tailBytes = 0;
  private readonly maxBytes: number;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  push(event: Event): void {
    this.tail.push(event);
    this.#tailBytes += estimateEventBytes(event);
    if (this.#tailBytes > MAX_RESIDENT_BYTES / 2) limitHeapGrowth();
    const share = this.head.length === 0 ? 1 : TAIL_SHARE + HEAD_SHARE;
    if (this.#tailBytes > this.maxBytes * share) this.#evict();
  }

  toArray(): Event[] {
    const [first] = this.tail;
    if (!first || this.head.length === 0) return [...this.head, ...this.tail];
    const retained = [...this.#stateEvents.values()].sort((a, b) => a.totals.eventCount - b.totals.eventCount);
    let previous = NO_OMISSION;
    const annotated = [...retained, { event: first, totals: this.#evicted }].map(({ event, totals }) => {
      const omittedBefore = addOmissions(totals, previous, -1);
      previous = addEvent(totals, event);
      return omittedBefore.eventCount > 0 ? { ...event, omittedBefore } : event;
    });
    return [...this.head, ...annotated, ...this.tail.slice(1)];
  }

  #evict(): void {
    let count = 0;
    for (const event of this.tail) {
      if (count === this.tail.length - 1 || this.#tailBytes <= this.maxBytes * TAIL_SHARE) break;
      count += 1;
      this.#tailBytes -= estimateEventBytes(event);
    }
    const evicted = this.tail.splice(0, count);
    if (this.head.length === 0) {
      let headBytes = 0;
      const last = evicted.findIndex((event) => {
        headBytes += estimateEventBytes(event);
        return headBytes >= this.maxBytes * HEAD_SHARE;
      });
      this.head = evicted.splice(0, last === -1 ? count : last + 1);
    }
    for (const event of evicted) {
      if (STATE_TYPES.has(event.type)) this.#stateEvents.set(event.type, { event, totals: this.#evicted });
      this.#evicted = addEvent(this.#evicted, event);
    }
  }
}

function addEvent({ eventCount, turnCount, runningCount }: Omission, event: Event): Omission {
  return {
    eventCount: eventCount + 1,
    turnCount: turnCount + Number(startsTurn(event)),
    runningCount: runningCount + Number(isRunning(event)),
  };
}

export function estimateEventBytes(event: Event): number {
  const taskCharacters = event.type === 'tasks' ? event.tasks.reduce((sum, { text }) => sum + text.length + 30, 0) : 0;
  return estimateBytes(getTextLength(event) + taskCharacters);
}
