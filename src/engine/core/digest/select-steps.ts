import type { Event, EventOf } from '../../agents/events.ts';
import type { EventIndex } from './event-index.ts';
import type { Selection } from './selection.ts';
import { findChecks } from './status/checks.ts';

const UNTRUNCATED = Number.POSITIVE_INFINITY;
const SINGLE_LINE = 0;
/** This many events add the same age as one turn, so that the start of a very long turn ages too. */
const STEPS_PER_TURN = 30;
/** After this many consecutive events that do not fit, the budget is treated as exhausted. */
const MAX_MISS_COUNT = 20;

type Kind = Event['type'] | 'failure';

/** The weight of each kind of event at each size. An event's score is its weight divided by its age. */
const PRIORITIES: readonly (readonly [kind: Kind, bytes: number, weight: number])[] = [
  ['failure', SINGLE_LINE, 12],
  ['stop', SINGLE_LINE, 8],
  ['image', SINGLE_LINE, 8],
  ['edit', SINGLE_LINE, 6],
  ['command', SINGLE_LINE, 6],
  ['failure', 600, 4],
  ['edit', 700, 2],
  ['tool', SINGLE_LINE, 2],
  ['command', 500, 1.5],
  ['reasoning', 800, 1],
  ['request', UNTRUNCATED, 1],
  ['failure', 8000, 0.5],
  ['edit', 8000, 0.4],
  ['command', 4000, 0.2],
  ['tool', 1500, 0.1],
  ['reasoning', UNTRUNCATED, 0.05],
];

/** Selects steps from the end backwards until `floor` bytes remain: recent ones in full, older ones with less detail. */
export function selectSteps(selection: Selection, floor: number): void {
  const { events, turnNumbers, getIndexes } = selection.eventIndex;
  const lastTurn = turnNumbers.at(-1) ?? 1;
  const getAge = (index: number): number =>
    1 + lastTurn - (turnNumbers[index] ?? 1) + (events.length - index) / STEPS_PER_TURN;
  const failures = listFailedSteps(selection.eventIndex);
  const queues = PRIORITIES.map(([kind, bytes, weight]) => {
    const indexes = kind === 'failure' ? failures : getIndexes(kind);
    const getScore = (position: number): number => (position < 0 ? 0 : weight / getAge(indexes[position] ?? 0));
    return { indexes, bytes, getScore, next: indexes.length - 1, nextScore: getScore(indexes.length - 1) };
  });

  for (let missCount = 0; missCount < MAX_MISS_COUNT && selection.remainingBytes > floor;) {
    const best = queues.reduce((a, b) => (b.nextScore > a.nextScore ? b : a));
    const index = best.indexes[best.next];
    if (index === undefined) return;
    best.next -= 1;
    best.nextScore = best.getScore(best.next);
    // One event may use at most half of what remains.
    const fitted = selection.fill(
      index,
      Math.min(best.bytes, selection.getSize(index) + (selection.remainingBytes - floor) / 2),
    );
    missCount = fitted && selection.remainingBytes > 100 ? 0 : missCount + 1;
  }
}

/** Without checks, which are either open, and so selected already, or outdated. */
function listFailedSteps({ events, getIndexes }: EventIndex): number[] {
  const isFailedStep = (index: number): boolean => {
    const event = events[index] as EventOf<'command' | 'edit'>;
    return event.outcome === 'failed' && (event.type === 'edit' || findChecks(event.command).length === 0);
  };
  return [...getIndexes('command'), ...getIndexes('edit')].filter(isFailedStep).sort((a, b) => a - b);
}
