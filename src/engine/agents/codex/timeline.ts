import { limitHeapGrowth } from '../../platform/memory.ts';
import { type Event, startsTurn } from '../events.ts';
import { MAX_RESIDENT_BYTES } from '../memory-limits.ts';
import { estimateEventBytes } from '../paging.ts';
import type { Setting } from '../reader.ts';
import { RELAYED_ID_PREFIX } from '../relay.ts';
import type { Line } from './line.ts';

type Writable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

/** An event whose outcome may still change. */
export type MutableEvent = Writable<Event>;

/** An event before it is assigned an id. */
export type Content = Event extends infer Member ? (Member extends Event ? Omit<Member, 'id'> : never) : never;

/** A tool call that awaits its result. */
export interface OpenCall {
  readonly name: string;
  /** Its record's byte range and its first event's number, from which a later read rebuilds the events. */
  offset: number;
  readonly length: number;
  readonly turn: string;
  readonly count: number;
  /** The shell session in which it is still running. */
  process?: string;
  /** The id under which a script is still running. */
  cell?: string;
  /** A script that has returned, whose event the next nested call does not replace. */
  isDetached?: boolean;
  /** For a script: the shell sessions that it polls. */
  readonly polls?: readonly string[];
  /** For a script in the legacy layout: how many commands it has, each of which is a call of its own. */
  readonly commandCount?: number;
  /** For a script in the paginated layout: a hash of its first command, by which a late item is matched to it. */
  readonly commandHash?: number;
  /** The records that hold its output so far. */
  chunks?: readonly OutputChunk[];
  /** Absent for a call from before the cursor, until its result arrives. */
  events?: MutableEvent[];
}

/** Part of a command's output. */
export interface OutputChunk {
  /** The distance from the call's record to the record that holds it. */
  readonly distance: number;
  readonly length: number;
  readonly at: number | undefined;
  /** In a script's output: the arguments of `parseScriptResult`. */
  readonly scriptPart?: readonly [index: number, count: number];
}

/** The parser state. Plain JSON, stored in the cursor between reads. */
export interface ReadState {
  /** An event's id is its turn's id and its number there, which no rewrite of the file changes. */
  turn: string;
  count: number;
  /** `asked`: a turn is in progress and has had its request, so another one is steering. */
  phase: 'idle' | 'started' | 'asked';
  /** Messages are recorded as events too, so their copies among the response items can be skipped. */
  mirrored: boolean;
  /** The last thing read was a request known only from its response item. */
  unconfirmed: boolean;
  /** Images in the response item of the request whose event comes next. */
  images: number;
  /** The records being read are a copy of the parent's. */
  replaying: boolean;
  goal: string;
  /** Calls that ended before their own `item_completed`, which must then not count again. */
  closed: string[];
  /** By subagent: the start of its task, and the length of the last answer reported. */
  agents: Record<string, { task: string; answered?: number }>;
  /** The most used window in the latest rate limits. */
  limit?: { resetsAt?: number; windowMinutes?: number };
  setting: Writable<Setting>;
}

/** Consecutive events that left `Timeline.events`. The same records always give the same batches. */
export interface Batch {
  /** Undefined once the timeline has exceeded its memory limit. */
  events: MutableEvent[] | undefined;
  /** How many of the events, from the first on, no later rollback has removed. */
  liveCount: number;
  readonly turnStarts: number[];
  /** By index: the events of calls that were open when the batch was sealed, which later records change. */
  readonly openEvents: ReadonlyMap<number, MutableEvent>;
}

const BATCHES_PER_LIMIT = 16;

/** The events of a conversation as its records are read. */
export class Timeline {
  /** The newest events. The older ones are in `batches`. */
  readonly events: MutableEvent[] = [];
  readonly batches: Batch[] = [];
  /** Receives each batch's events as it is sealed, in place of retaining them. */
  onBatch: ((events: MutableEvent[]) => void) | undefined;
  private readonly maxBytes: number;
  #unsealedBytes = 0;
  #sealedBytes = 0;
  readonly open: Map<string, OpenCall> = new Map();
  /** The file being read belongs to a thread that this one was forked from. */
  inParent = false;
  /** An assistant message that was never shown to the user, as a compaction's summary is not. */
  hiddenMessage: string | undefined;
  readonly state: ReadState;

  constructor(state: ReadState, maxBytes: number = MAX_RESIDENT_BYTES) {
    this.maxBytes = maxBytes;
    this.state = state;
  }

  static begin(threadId: string, maxBytes?: number): Timeline {
    return new Timeline(
      {
        turn: threadId,
        count: 0,
        phase: 'idle',
        mirrored: false,
        unconfirmed: false,
        images: 0,
        replaying: false,
        goal: '',
        closed: [],
        agents: {},
        setting: {},
      },
      maxBytes,
    );
  }

  /** `itemId` is Codex's own id for it, whose prefix shows whether ccx wrote it. */
  add(line: Line, content: Content, itemId?: unknown): MutableEvent {
    return this.addWithId(line, content, `${this.state.turn}:${this.state.count++}`, itemId);
  }

  /** Takes no number. Delivery logs hold event ids, so a record that yielded no event before must not renumber the rest. */
  addWithId(line: Line, content: Content, id: string, itemId?: unknown): MutableEvent {
    const event = content as MutableEvent;
    event.id = id;
    event.at = line.at;
    if (this.inParent || this.state.replaying) event.inherited = true;
    if (typeof itemId === 'string' && itemId.startsWith(RELAYED_ID_PREFIX)) event.relayed = true;
    this.state.unconfirmed = false;
    this.events.push(event);
    this.#unsealedBytes += estimateEventBytes(event);
    return event;
  }

  /** Moves the older events to a new batch if there are enough of them. Call it between records. */
  sealBatch(): void {
    if (this.#unsealedBytes <= this.maxBytes / BATCHES_PER_LIMIT) return;
    // The next record can retract the last message and its images.
    const sealed = this.events.splice(
      0,
      this.events.findLastIndex(({ type }) => type !== 'image'),
    );
    if (sealed.length === 0) return;
    const wasWithinLimit = this.#sealedBytes <= this.maxBytes;
    this.#sealedBytes += this.#unsealedBytes;
    this.#unsealedBytes = 0;
    if (this.#sealedBytes > MAX_RESIDENT_BYTES / 2) limitHeapGrowth();
    const isWithinLimit = this.#sealedBytes <= this.maxBytes;
    if (wasWithinLimit && !isWithinLimit) for (const batch of this.batches) batch.events = undefined;

    const openEvents = new Set([...this.open.values()].flatMap(({ events }) => events ?? []));
    this.batches.push({
      events: isWithinLimit && !this.onBatch ? sealed : undefined,
      liveCount: sealed.length,
      turnStarts: sealed.flatMap((event, index) => (isTurnPrompt(event) ? index : [])),
      openEvents: new Map(sealed.flatMap((event, index) => (openEvents.has(event) ? [[index, event]] : []))),
    });
    this.onBatch?.(sealed);
  }

  /** Returns false if no turn starts in the records read. */
  removeLastTurn(): boolean {
    const start = this.events.findLastIndex(isTurnPrompt);
    if (start !== -1) {
      this.events.length = start;
      return true;
    }
    const batchIndex = this.batches.findLastIndex(({ turnStarts }) => turnStarts.length > 0);
    if (batchIndex === -1) return false;
    this.events.length = 0;
    for (const batch of this.batches.slice(batchIndex)) batch.liveCount = batch.turnStarts.pop() ?? 0;
    return true;
  }

  /** Removes the newest events while `matches` is true, freeing their ids. Returns the number removed. */
  retract(matches: (event: MutableEvent) => boolean): number {
    let retractedCount = 0;
    for (let last = this.events.at(-1); last && this.#isNewest(last) && matches(last); last = this.events.at(-1)) {
      this.events.pop();
      this.state.count -= 1;
      retractedCount += 1;
    }
    return retractedCount;
  }

  #isNewest(event: MutableEvent): boolean {
    return event.id === `${this.state.turn}:${this.state.count - 1}`;
  }
}

/** Whether Codex counts a turn from `event`, as it does from any prompt. */
function isTurnPrompt(event: Event): boolean {
  return startsTurn(event) || event.type === 'message' || (event.type === 'plan' && event.approved === true);
}
