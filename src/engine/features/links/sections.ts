// Digests the undelivered events of one update: earlier turns and new turns, each under its own heading.
import { type Event, splitTurns, sumOmissions } from '../../agents/events.ts';
import type { Batch } from './batch.ts';

export interface Section {
  /** Without the deferred messages. */
  readonly events: readonly Event[];
  /** The turns that this update delivers; 0 only if there are no events. */
  readonly turnCount: number;
  /** The size of its untruncated messages. */
  readonly requiredSize: number;
  /** Its relative share of the space that untruncated messages leave. */
  readonly weight: number;
}

/** A summarized message has the weight of this many commands. */
const SUMMARIZED_WEIGHT = 50;
const MIN_SHARE = 0.25;

export function buildSection(
  events: readonly Event[],
  batch: Batch,
  measureMessage: (message: Event) => number,
): Section {
  const { complete, summarized, deferred } = batch;
  const included = events.filter((event) => !deferred.has(event));
  const isDelivered = (turn: readonly Event[]): boolean =>
    turn.some((event) => complete.has(event) || summarized.has(event)) || !turn.some((event) => deferred.has(event));
  let [requiredSize, weight] = [0, 0];
  for (const event of included) {
    if (complete.has(event)) requiredSize += measureMessage(event);
    else weight += summarized.has(event) ? SUMMARIZED_WEIGHT : 1;
  }
  const turnCount = Math.max(
    splitTurns(events).filter(isDelivered).length + sumOmissions(events).turnCount,
    Math.min(1, included.length),
  );
  return { events: included, turnCount, requiredSize, weight };
}

/** The part of `totalSize` that `section` may use, so that `otherSection` keeps its untruncated messages. */
export function getSectionBudget(section: Section, otherSection: Section, totalSize: number): number {
  const freeSize = totalSize - section.requiredSize - otherSection.requiredSize;
  const share =
    section.weight > 0 && otherSection.weight > 0
      ? Math.min(1 - MIN_SHARE, Math.max(MIN_SHARE, section.weight / (section.weight + otherSection.weight)))
      : Math.min(1, section.weight);
  return section.requiredSize + Math.floor(freeSize * share);
}
