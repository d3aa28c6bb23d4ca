import { type Event, filterEvents, isRunning, splitTurns, startsTurn, sumOmissions } from '../../agents/events.ts';
import type { Conversation } from '../../agents/reader.ts';
import { isCcxCall } from '../../core/digest/ccx-calls.ts';
import type { ConversationPosition } from './cache.ts';

/** The events that originate in this session, and so are delivered to its partner. */
export function filterProgressEvents(events: readonly Event[]): Event[] {
  return filterEvents(events, createProgressFilter());
}

/** The predicate of `filterProgressEvents`. It must be called on consecutive events. */
export function createProgressFilter(): (event: Event) => boolean {
  let isAfterCcxCommand = false;
  return (event) => {
    // Claude responds to a user's shell command, or stops at its limit again. After `! ccx …` that is not progress.
    if (isAfterCcxCommand && (event.type === 'reply' || event.type === 'reasoning' || event.type === 'stop'))
      return false;
    isAfterCcxCommand = event.type === 'command' && event.by === 'user' && isCcxCall(event);
    // A summary repeats previous turns, including the partner's.
    if (event.relayed || event.type === 'summary') return false;
    return event.type === 'request' ? event.via !== 'local' : !isCcxCall(event);
  };
}

/** The delivery log key of `event`. A call that was delivered while running is undelivered again once it ends. */
export function getEventKey(event: Event): string {
  return isRunning(event) ? getRunningKey(event) : event.id;
}

export function getRunningKey(event: Event): string {
  return `${event.id}~`;
}

/** The delivery log key that marks every event before `event` as delivered, for events too numerous to list. */
export function getRangeKey(event: Event): string {
  return `..${event.id}`;
}

/** `events` from the last one whose range key is among `deliveredKeys`. */
export function skipDeliveredRange(events: readonly Event[], deliveredKeys: Pick<Set<string>, 'has'>): Event[] {
  const index = events.findLastIndex((event) => deliveredKeys.has(getRangeKey(event)));
  return events.slice(Math.max(0, index));
}

/** Every key under which the delivery log can list `event`. */
export function getDeliveryKeys(event: Event): string[] {
  return [event.id, getRunningKey(event), getRangeKey(event)];
}

/** `previousCount` plus the turns in `events`, which may begin in the middle of a turn. */
export function countTurns(events: readonly Event[], previousCount = 0): number {
  const listedCount = previousCount === 0 ? splitTurns(events).length : events.filter(startsTurn).length;
  return previousCount + listedCount + sumOmissions(events).turnCount;
}

/** The end position of a read. `start` is its start position, or has only the `cwd` in which the session was linked. */
export function getEndPosition(
  conversation: Conversation,
  start: Pick<ConversationPosition, 'cwd'> & Partial<ConversationPosition>,
): ConversationPosition {
  const { cursor, events, setting, continued } = conversation;
  const omitted = sumOmissions(events);
  const endedCount = events.filter((event) => !isRunning(event)).length + omitted.eventCount - omitted.runningCount;
  return {
    cursor,
    offset: (continued ? (start.offset ?? 0) : 0) + endedCount,
    cwd: setting.cwd ?? start.cwd,
    branch: setting.branch ?? start.branch,
  };
}
