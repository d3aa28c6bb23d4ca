import type { Event } from '../../agents/events.ts';

/** The indexes of every request and of the last reply to each, in ascending order. */
export function findKeyMessageIndexes(events: readonly Event[]): number[] {
  const indexes: number[] = [];
  for (const [index, { type }] of events.entries()) {
    if (type === 'reply' && events[indexes.at(-1) ?? -1]?.type === 'reply') indexes.pop();
    if (type === 'request' || type === 'reply') indexes.push(index);
  }
  return indexes;
}
