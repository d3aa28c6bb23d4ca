// Decides which undelivered requests and final replies one update carries, and which follow with later prompts.
import { type Event, splitTurns } from '../../agents/events.ts';

/** A backlog that needs more updates than this is summarized in one. */
const MAX_BATCH_COUNT = 5;
/** The same applies when new turns would keep a message waiting for more updates than this. */
const MAX_DEFERRAL_COUNT = 8;
/** The fraction of an update that is allotted to a message too long for any update. */
const OVERSIZED_SHARE = 0.45;
/** Older turns leave this much per command or edit, up to a fraction of the update. */
const STEP_SIZE = 100;
const MAX_STEP_SHARE = 0.15;

/** Sizes are in the unit in which the receiver limits an update. */
export interface BatchOptions {
  /** The undelivered key messages, oldest first. */
  readonly messages: readonly Event[];
  /** Other messages were omitted at the memory limit, so the backlog can only be summarized. */
  readonly hasOmissions?: boolean;
  /** The number of other undelivered events, all of which go into this update. */
  readonly stepCount: number;
  /** Called only for the newest messages of a large backlog, but repeatedly. */
  readonly measureMessage: (message: Event) => number;
  /** What this update holds if it is the only one. */
  readonly singleCapacity: number;
  /** What it holds if it must also announce deferred or summarized messages. */
  readonly firstCapacity: number;
  /** What each later update holds. */
  readonly laterCapacity: number;
  /** The number of consecutive previous updates that deferred messages. */
  readonly readDeferralCount: () => number;
}

/** A partition of the messages. Each set is ordered oldest first. */
export interface Batch {
  readonly complete: ReadonlySet<Event>;
  /** Delivered by this update, but possibly truncated or omitted. */
  readonly summarized: ReadonlySet<Event>;
  /** Still undelivered after this update. They precede the other messages. */
  readonly deferred: ReadonlySet<Event>;
}

export function planBatch(options: BatchOptions): Batch {
  const { messages, stepCount, measureMessage, singleCapacity, firstCapacity, laterCapacity } = options;
  const summarizedBatch: Batch = { complete: new Set(), summarized: new Set(messages), deferred: new Set() };
  if (options.hasOmissions) return summarizedBatch;
  const isOversized = (message: Event): boolean => measureMessage(message) > laterCapacity;
  const getAllottedSize = (message: Event): number =>
    isOversized(message) ? laterCapacity * OVERSIZED_SHARE : measureMessage(message);
  const stepReserve = Math.min(stepCount * STEP_SIZE, firstCapacity * MAX_STEP_SHARE);

  if (findBatchStart(messages, measureMessage, singleCapacity, stepReserve / 2) === 0) {
    return { complete: new Set(messages), summarized: new Set(), deferred: new Set() };
  }
  const startIndex = findBatchStart(messages, getAllottedSize, firstCapacity, stepReserve);
  const maxBatchCount = Math.min(MAX_BATCH_COUNT, MAX_DEFERRAL_COUNT - options.readDeferralCount());
  let remainingCount = startIndex;
  for (let batchCount = 1; batchCount < maxBatchCount && remainingCount > 0; batchCount += 1) {
    remainingCount = findBatchStart(messages.slice(0, remainingCount), getAllottedSize, laterCapacity, 0);
  }
  if (remainingCount > 0) return summarizedBatch;
  const included = messages.slice(startIndex);
  return {
    complete: new Set(included.filter((message) => !isOversized(message))),
    summarized: new Set(included.filter(isOversized)),
    deferred: new Set(messages.slice(0, startIndex)),
  };
}

/**
 * The index from which the newest `messages` fit in `capacity`. The newest turn is split if it must be. Older turns
 * are added only in full, and only while `reservedSize` stays free.
 */
function findBatchStart(
  messages: readonly Event[],
  getSize: (message: Event) => number,
  capacity: number,
  reservedSize: number,
): number {
  let startIndex = messages.length;
  let totalSize = 0;
  for (const [age, turn] of splitTurns(messages).reverse().entries()) {
    for (const [includedCount, message] of turn.toReversed().entries()) {
      totalSize += getSize(message);
      if (age === 0 && totalSize > capacity) return startIndex - includedCount;
      if (age > 0 && totalSize > capacity - reservedSize) return startIndex;
    }
    startIndex -= turn.length;
  }
  return 0;
}
