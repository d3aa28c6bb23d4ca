import type { Event } from '../../agents/events.ts';
import { type Block, createEntry, type Entry, type EntryOptions } from './entry.ts';
import type { EventIndex } from './event-index.ts';
import { Excerpt } from './excerpt.ts';
import { markPastedSegments } from './pasted-text.ts';
import { rankSegments } from './scoring.ts';
import { type Segment, splitLines, splitMessage } from './segments.ts';

const SEPARATOR_BYTES = 2;

export interface DigestTurn {
  /** Counted from 1 over the whole conversation, so a gap shows what was left out. */
  readonly number: number;
  readonly blocks: readonly Block[];
}

export interface SizeLimit {
  /** In the unit of `measure`. */
  readonly budget: number;
  readonly measure: (text: string) => number;
  /** What each included turn costs in addition to its events. */
  readonly turnOverhead: number;
}

interface Choice {
  readonly entry: Entry | undefined;
  readonly secrets: string[];
  /** Created on first use, since most events are included in full or not at all. */
  excerpt?: Excerpt;
  /** What it is charged: at least the size of its block, and 0 if it is omitted. */
  size: number;
  isComplete: boolean;
}

/** Which events are in a digest, and which of their segments. It only grows, and never past its budget. */
export class Selection {
  readonly eventIndex: EventIndex;
  /** The unused budget, in the unit of `measure`. */
  remainingBytes: number;
  readonly measure: SizeLimit['measure'];
  readonly #turnOverhead: number;
  readonly #entryOptions: Omit<EntryOptions, 'secrets'>;
  readonly #choices = new Map<number, Choice>();
  readonly #shownTurns = new Set<number | undefined>();

  constructor(
    eventIndex: EventIndex,
    { budget, measure, turnOverhead }: SizeLimit,
    entryOptions: Omit<EntryOptions, 'secrets'>,
  ) {
    this.eventIndex = eventIndex;
    this.remainingBytes = budget;
    this.measure = measure;
    this.#turnOverhead = turnOverhead;
    this.#entryOptions = entryOptions;
  }

  /** The redacted segments of a message, or the lines of an action's output. */
  getSegments(index: number): readonly Segment[] {
    return this.#getExcerpt(index).segments;
  }

  hasSegment(index: number, segmentIndex: number): boolean {
    return this.#getChoice(index).isComplete || this.#getExcerpt(index).has(segmentIndex);
  }

  /** The size that the event has in the digest so far. */
  getSize(index: number): number {
    return this.#choices.get(index)?.size ?? 0;
  }

  /**
   * Includes the given segments and those that they depend on, or an action's title if there are none. It changes
   * nothing and returns false if they do not fit, or if the event would then exceed `maxSize`.
   */
  addSegments(index: number, segmentIndexes: readonly number[], maxSize = Number.POSITIVE_INFINITY): boolean {
    const choice = this.#getChoice(index);
    const { entry } = choice;
    if (!entry || choice.isComplete) return true;
    if (segmentIndexes.length === 0)
      return choice.size > 0 || entry.isMessage || this.#resize(index, measureBlock(entry.render(''), this.measure));
    const excerpt = this.#getExcerpt(index);
    let size = excerpt.selectedCount > 0 ? choice.size : this.#measureFrame(entry);
    const addedIndexes: number[] = [];
    for (let next of segmentIndexes as (number | undefined)[]) {
      for (; next !== undefined && !excerpt.has(next); next = excerpt.segments[next]?.parent) {
        size += excerpt.toggle(next);
        addedIndexes.push(next);
      }
    }
    if (addedIndexes.length === 0) return true;
    if (size <= maxSize && this.#resize(index, size)) {
      choice.isComplete = excerpt.selectedCount === excerpt.segments.length;
      return true;
    }
    for (const addedIndex of addedIndexes) excerpt.toggle(addedIndex);
    return false;
  }

  /**
   * Includes as much of the event as fits in `maxSize`: a message from its start, an action's most informative lines.
   * False if neither a message's first segment nor an action's title fits the remaining budget.
   */
  fill(index: number, maxSize: number): boolean {
    const { entry, isComplete } = this.#getChoice(index);
    if (!entry || isComplete) return true;
    const listRanked = (): number[] => rankSegments(this.eventIndex.events[index], this.getSegments(index));
    if (!this.addSegments(index, entry.isMessage && this.getSize(index) === 0 ? listRanked().slice(0, 1) : []))
      return false;
    if (maxSize <= this.getSize(index)) return true;
    const fitsInFull = entry.getText().length < maxSize;
    if (fitsInFull && this.includeComplete([index], this.remainingBytes + this.getSize(index) - maxSize)) return true;
    for (const segmentIndex of listRanked()) if (!this.addSegments(index, [segmentIndex], maxSize)) break;
    return true;
  }

  /** Includes all of `indexes` untruncated if that leaves `reservedSize` free. Otherwise it changes nothing. */
  includeComplete(indexes: readonly number[], reservedSize = 0): boolean {
    const addedTurns = new Set<number | undefined>();
    const sizes = new Map<number, number>();
    let addedSize = 0;
    for (const index of indexes) {
      const { entry, size, isComplete } = this.#getChoice(index);
      if (!entry || isComplete || sizes.has(index)) continue;
      const turn = this.eventIndex.turnNumbers[index];
      if (!this.#shownTurns.has(turn)) addedTurns.add(turn);
      addedSize += sizes.getOrInsert(index, measureBlock(entry.render(entry.getText()), this.measure)) - size;
      if (addedSize + addedTurns.size * this.#turnOverhead > this.remainingBytes - Math.max(0, reservedSize))
        return false;
    }
    for (const [index, size] of sizes) this.#getChoice(index).isComplete = this.#resize(index, size);
    return true;
  }

  /** Prevents an event that is not included yet from being included. */
  exclude(index: number): void {
    if (this.getSize(index) === 0)
      this.#choices.set(index, { entry: undefined, secrets: [], size: 0, isComplete: false });
  }

  /** Reserves `bytes` for text outside the conversation. A negative value releases them. */
  reserve(bytes: number): boolean {
    if (bytes > this.remainingBytes) return false;
    this.remainingBytes -= bytes;
    return true;
  }

  listTurns(): DigestTurn[] {
    const turns: { number: number; blocks: Block[] }[] = [];
    for (const index of Int32Array.from(this.#choices.keys()).sort()) {
      const { entry, excerpt, size, isComplete } = this.#getChoice(index);
      if (!entry || size === 0) continue;
      const number = this.eventIndex.turnNumbers[index] ?? 1;
      if (turns.at(-1)?.number !== number) turns.push({ number, blocks: [] });
      turns.at(-1)?.blocks.push(entry.render(isComplete ? entry.getText() : (excerpt?.format() ?? '')));
    }
    return turns;
  }

  /** The kinds of the secrets removed from the events that are shown. */
  listSecrets(): string[] {
    return [...this.#choices.values()].flatMap(({ size, secrets }) => (size > 0 ? secrets : []));
  }

  isComplete(index: number): boolean {
    const choice = this.#choices.get(index);
    return !!choice && (!choice.entry || choice.isComplete || (choice.size > 0 && choice.entry.getText() === ''));
  }

  #resize(index: number, size: number): boolean {
    const choice = this.#getChoice(index);
    const turn = this.eventIndex.turnNumbers[index];
    if (!this.reserve(size - choice.size + (this.#shownTurns.has(turn) ? 0 : this.#turnOverhead))) return false;
    this.#shownTurns.add(turn);
    choice.size = size;
    return true;
  }

  /** The size of a block without its text. An output's longest run of backticks decides the length of its fence. */
  #measureFrame(entry: Entry): number {
    const text = entry.isMessage ? '' : ` ${entry.getText().match(/`+/g)?.join(' ') ?? ''}`;
    return measureBlock(entry.render(text), this.measure) - this.measure(text);
  }

  #getExcerpt(index: number): Excerpt {
    const choice = this.#getChoice(index);
    if (choice.excerpt) return choice.excerpt;
    const { isMessage = false } = choice.entry ?? {};
    const segments = (isMessage ? splitMessage : splitLines)(choice.entry?.getText() ?? '');
    if (this.eventIndex.events[index]?.type === 'request') markPastedSegments(segments);
    choice.excerpt = new Excerpt(segments, (text) => this.measure(isMessage ? text.replaceAll('\n', '\n> ') : text));
    return choice.excerpt;
  }

  #getChoice(index: number): Choice {
    return this.#choices.getOrInsertComputed(index, () => {
      const event = this.eventIndex.events[index];
      const secrets: string[] = [];
      const entry = event && createEntry(event, { ...this.#entryOptions, secrets });
      return { entry, secrets, size: 0, isComplete: false };
    });
  }
}

/** The budget that `event` uses in an update when it is untruncated. `agent` is the label of its replies. */
export function measureEvent(event: Event, agent: string, measure: SizeLimit['measure']): number {
  const entry = createEntry(event, { agent, cwd: '', secrets: [] });
  return entry ? measureBlock(entry.render(entry.getText()), measure) : 0;
}

function measureBlock({ markdown }: Block, measure: SizeLimit['measure']): number {
  return measure(markdown) + SEPARATOR_BYTES;
}
