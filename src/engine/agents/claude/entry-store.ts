import { Column } from '../../platform/columns.ts';
import { readBytes } from '../../platform/lines.ts';
import { limitHeapGrowth } from '../../platform/memory.ts';
import { estimateBytes, getTextLength, MAX_RESIDENT_BYTES } from '../memory-limits.ts';
import { parsePartialResult, parseRecord } from './bytes.ts';
import { CallResults } from './call-results.ts';
import type { ByteRange, Entry, Part } from './entry.ts';
import { parseEntry } from './records.ts';

const WINDOW_BYTES = 256 * 1024;

const HAS_EVENTS = 1;
const ENDS_RUNNING_CALLS = 2;
const IS_REPLY = 4;

/** A transcript's entries by index. Past `maxBytes` it holds only their byte ranges, and parses them again on demand. */
export class EntryStore {
  count = 0;
  #resident: Entry[] | undefined = [];
  #residentBytes = 0;
  readonly #offsets = new Column(Float64Array);
  readonly #lengths = new Column();
  readonly #flags = new Column(Uint8Array);
  /** By entry index: the number of calls in the entries before it. */
  readonly #callCounts = new Column();
  readonly #calls = new CallResults();
  /** By entry index: queued messages that precede the entry and that no record of the chain holds. */
  readonly #queuedParts = new Map<number, readonly Part[]>();
  #window: { offset: number; bytes: Buffer } = { offset: 0, bytes: Buffer.alloc(0) };
  readonly file: string;
  private readonly maxBytes: number;

  constructor(file: string, maxBytes: number) {
    this.file = file;
    this.maxBytes = maxBytes;
  }

  /** Returns `entry` preceded by `queuedParts`. */
  add(entry: Entry, queuedParts: readonly Part[]): Entry {
    const index = this.count++;
    this.#offsets.set(index, entry.offset);
    this.#lengths.set(index, entry.length);
    this.#callCounts.set(index, this.#calls.callCount);
    for (const part of queuedParts) if (part.type === 'task-end') this.#calls.addTaskEnd(part);
    let characterCount = 0;
    for (const part of entry.parts) {
      if (part.type === 'call') this.#calls.addCall(part);
      else if (part.type === 'result') this.#calls.addResult(part);
      else if (part.type === 'task-end') this.#calls.addTaskEnd(part);
      characterCount += getTextLength(part);
    }
    if (queuedParts.length > 0) this.#queuedParts.set(index, queuedParts);
    const merged = this.#prependQueued(entry, index);
    this.#flags.set(index, getFlags(merged));

    this.#resident?.push(entry);
    this.#residentBytes += estimateBytes(characterCount);
    if (this.#residentBytes > MAX_RESIDENT_BYTES / 2) limitHeapGrowth();
    if (this.#residentBytes > this.maxBytes) this.#resident = undefined;
    return merged;
  }

  /** The entry, with each call joined to its result. */
  read(index: number): Entry {
    const entry = this.#resident?.[index] ?? this.#parse(this.getRange(index));
    let call = this.#callCounts.get(index);
    for (const part of entry.parts) if (part.type === 'call') part.result = this.#calls.findResult(++call, part.callId);
    return this.#prependQueued(entry, index);
  }

  getRange(index: number): ByteRange {
    return { offset: this.#offsets.get(index), length: this.#lengths.get(index) };
  }

  hasEvents(index: number): boolean {
    return (this.#flags.get(index) & HAS_EVENTS) !== 0;
  }

  endsRunningCalls(index: number): boolean {
    return (this.#flags.get(index) & ENDS_RUNNING_CALLS) !== 0;
  }

  isReply(index: number): boolean {
    return (this.#flags.get(index) & IS_REPLY) !== 0;
  }

  #prependQueued(entry: Entry, index: number): Entry {
    const queuedParts = this.#queuedParts.get(index);
    return queuedParts ? { ...entry, parts: [...queuedParts, ...entry.parts] } : entry;
  }

  #parse(range: ByteRange): Entry {
    const { offset, length } = range;
    if (offset < this.#window.offset || offset + length > this.#window.offset + this.#window.bytes.length) {
      this.#window = { offset, bytes: readBytes(this.file, offset, Math.max(length, WINDOW_BYTES)) };
    }
    const start = offset - this.#window.offset;
    const line = this.#window.bytes.subarray(start, start + length);
    return parsePartialResult(line, offset) ?? parseEntry(parseRecord(line) ?? {}, range);
  }
}

function getFlags({ parts, messageId }: Entry): number {
  let flags = messageId === undefined ? 0 : IS_REPLY;
  for (const part of parts) {
    if (part.type !== 'result') flags |= HAS_EVENTS;
    if (part.type === 'stop' || (part.type === 'request' && part.via === 'typed')) flags |= ENDS_RUNNING_CALLS;
  }
  return flags;
}
