// Events that a timeline did not retain are produced again by interpreting the same records a second time.
import type { Steps } from '../../platform/lines.ts';
import type { Event } from '../events.ts';
import type { Interpreter } from './interpreter.ts';
import type { MutableEvent, Timeline } from './timeline.ts';

/** One interpretation of a thread's records, which advances as `steps` is iterated. */
export interface Pass<Result> {
  readonly interpreter: Interpreter;
  readonly steps: Steps<Result>;
}

/** The live events of the finished `timeline` from index `start` on. `startPass` must repeat the pass that built it. */
export function* replayEvents(timeline: Timeline, startPass: () => Pass<unknown>, start: number): Generator<Event> {
  // A timeline retains either all of its batches or none.
  using replayed = replayBatches(startPass);
  let eventIndex = 0;
  for (const { events, liveCount, openEvents } of timeline.batches) {
    const batchEvents = events ?? replayed.next().value;
    if (!batchEvents || batchEvents.length < liveCount) return;
    for (let index = Math.max(0, start - eventIndex); index < liveCount; index += 1) {
      yield openEvents.get(index) ?? (batchEvents[index] as MutableEvent);
    }
    eventIndex += liveCount;
  }
  yield* timeline.events.slice(Math.max(0, start - eventIndex));
}

function* replayBatches(startPass: () => Pass<unknown>): Generator<MutableEvent[], undefined> {
  const { interpreter, steps } = startPass();
  const sealed: MutableEvent[][] = [];
  interpreter.timeline.onBatch = (events) => sealed.push(events);
  for (const _ of steps) yield* sealed.splice(0);
  yield* sealed;
}
