import type { Event } from '../events.ts';
import { buildCallEvents } from './calls.ts';
import type { ByteRange } from './entry.ts';
import type { EntryStore } from './entry-store.ts';
import { TaskList, type TaskRow } from './tasks.ts';

/** The state before the entry at `position` of the branch, from which assembly can resume. */
interface ResumePoint {
  readonly position: number;
  readonly eventIndex: number;
  readonly tasks: readonly TaskRow[];
}

const RESUME_INTERVAL = 256;

/** Turns the entries of a branch into events. Of the first `replayedCount`, only calls that have since ended are yielded. */
export class EventAssembler {
  /** By offset: the records with a call that is still running, or with its background task's id. */
  readonly running: Map<number, ByteRange> = new Map();
  /** The task list at the end of the branch, once every event has been read. */
  tasks: readonly TaskRow[];
  /** Events copied by a fork are a prefix of the conversation, even if not all are flagged. */
  #inheritedCount = 0;
  readonly #resumePoints: [ResumePoint, ...ResumePoint[]];
  readonly #lastInterruptPosition: number;
  private readonly store: EntryStore;
  private readonly indexes: Int32Array;
  private readonly replayedCount: number;

  constructor(store: EntryStore, indexes: Int32Array, replayedCount: number, tasks: readonly TaskRow[]) {
    this.store = store;
    this.indexes = indexes;
    this.replayedCount = replayedCount;
    this.tasks = tasks;
    this.#resumePoints = [{ position: 0, eventIndex: 0, tasks }];
    this.#lastInterruptPosition = indexes.findLastIndex((index) => store.endsRunningCalls(index));
  }

  /** The events from index `start` on. `inherited` is final only after one complete iteration. */
  *read(start: number): Generator<Event> {
    const points = this.#resumePoints;
    const point = points.findLast(({ eventIndex }) => eventIndex <= start) ?? points[0];
    const tasks = new TaskList(point.tasks);
    let { position, eventIndex } = point;
    // The last event stays here until the next one, because a later entry can mark it as local.
    const pending: Event[] = [];
    for (; position <= this.indexes.length; position += 1) {
      if (position === points.length * RESUME_INTERVAL) {
        points.push({ position, eventIndex: eventIndex + pending.length, tasks: tasks.rows });
      }
      const isEnd = position === this.indexes.length;
      if (!isEnd) this.#appendEvents(pending, position, tasks);
      for (const event of pending.splice(0, pending.length - (isEnd ? 0 : 1))) {
        if (event.inherited) this.#inheritedCount = Math.max(this.#inheritedCount, eventIndex + 1);
        else if (eventIndex < this.#inheritedCount) Object.assign(event, { inherited: true });
        if (eventIndex++ >= start) yield event;
      }
    }
    this.tasks = tasks.rows;
  }

  /** Completes `inherited` on events that were retained from the first iteration. */
  markInherited(events: readonly Event[]): void {
    let eventIndex = 0;
    for (const event of events) {
      eventIndex += event.omittedBefore?.eventCount ?? 0;
      if (eventIndex++ >= this.#inheritedCount) return;
      Object.assign(event, { inherited: true });
    }
  }

  #appendEvents(events: Event[], position: number, tasks: TaskList): void {
    const index = this.indexes[position] ?? 0;
    if (!this.store.hasEvents(index)) return;
    const { parts, offset, length } = this.store.read(index);
    const isNew = index >= this.replayedCount;
    const abandoned = position < this.#lastInterruptPosition;
    for (const part of parts) {
      if (part.type === 'call') {
        const { result } = part;
        const isRunning = result ? result.taskId !== undefined && !result.taskEnd : !abandoned;
        if (isRunning) this.running.set(offset, { offset, length });
        if (isRunning && result) this.running.set(result.offset, result);
        const locatedCall = { file: this.store.file, call: part, offset, length };
        if (isNew || !isRunning) events.push(...buildCallEvents(locatedCall, abandoned, tasks));
      } else if (part.type === 'local-output') markLocal(events);
      else if (part.type !== 'result' && part.type !== 'task-end' && isNew) events.push(part);
    }
  }
}

function markLocal(events: Event[]): void {
  const last = events.at(-1);
  if (last?.type === 'request' && last.via === 'command') events[events.length - 1] = { ...last, via: 'local' };
}
