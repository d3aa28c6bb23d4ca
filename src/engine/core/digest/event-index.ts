import { type Event, startsTurn } from '../../agents/events.ts';
import { isCcxCall } from './ccx-calls.ts';

/** The events that are part of the work, indexed once, since a long session has tens of thousands. */
export interface EventIndex {
  readonly events: readonly Event[];
  /** Each event's turn number, from 1. */
  readonly turnNumbers: readonly number[];
  /** The indexes of the events of `type`, oldest first. */
  getIndexes(type: Event['type']): readonly number[];
}

export function buildEventIndex(all: readonly Event[]): EventIndex {
  const events: Event[] = [];
  const turnNumbers: number[] = [];
  const byType = new Map<Event['type'], number[]>();
  let turn = 0;
  for (const event of all) {
    turn += event.omittedBefore?.turnCount ?? 0;
    if (!isWork(event)) continue;
    if (startsTurn(event)) turn += 1;
    if (!byType.get(event.type)?.push(events.length)) byType.set(event.type, [events.length]);
    events.push(event);
    turnNumbers.push(turn || 1);
  }
  return { events, turnNumbers, getIndexes: (type) => byType.get(type) ?? [] };
}

function isWork(event: Event): boolean {
  if (event.type === 'request') return event.via !== 'local';
  if (event.type === 'summary') return event.text !== '';
  return !isCcxCall(event);
}
