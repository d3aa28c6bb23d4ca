import type { Event } from '../../../agents/events.ts';
import type { Selection } from '../selection.ts';
import { type CurrentTask, findCurrentTask } from './current-task.ts';
import { type CheckRuns, findCheckRuns } from './open-failures.ts';

const MAX_UNFINISHED_CALLS = 6;

/** The task's status after the last event. Numbers are event indexes; -1 means none. */
export interface TaskStatus extends CheckRuns {
  readonly task: CurrentTask | undefined;
  /** How the last turn ended. `unfinished` means that the transcript ends in the middle of it. */
  readonly ending: 'answered' | 'unanswered' | 'unfinished';
  /** The stop event, if the last turn did not complete. */
  readonly stop: number;
  /** Calls of the last turn that have no result. */
  readonly unfinishedCalls: readonly number[];
}

export function getTaskStatus(selection: Selection, cwd: string): TaskStatus {
  const { events, turnNumbers, getIndexes } = selection.eventIndex;
  const findLastIndex = (...types: Event['type'][]): number =>
    Math.max(...types.map((type) => getIndexes(type).at(-1) ?? -1));
  // A limit hit again on "continue" creates an empty turn, so the last turn with agent activity is used.
  const lastWork = findLastIndex('reply', 'command', 'edit', 'tool');
  const unfinishedCalls: number[] = [];
  for (let index = lastWork; index >= 0 && turnNumbers[index] === turnNumbers[lastWork]; index -= 1) {
    const event = events[index];
    const isUnfinished =
      event && 'outcome' in event && (event.outcome === 'running' || event.outcome === 'interrupted');
    if (isUnfinished && unfinishedCalls.length < MAX_UNFINISHED_CALLS) unfinishedCalls.unshift(index);
  }
  const lastEvent = events[lastWork];
  const isAnswered = lastEvent?.type === 'reply' || (lastEvent?.type === 'command' && lastEvent.by === 'user');
  return {
    task: findCurrentTask(selection),
    ending: findLastIndex('request') > lastWork ? 'unanswered' : isAnswered ? 'answered' : 'unfinished',
    stop: findLastIndex('stop') > findLastIndex('request', 'reply') ? findLastIndex('stop') : -1,
    unfinishedCalls,
    ...findCheckRuns(selection.eventIndex, cwd),
  };
}

/** The last `/goal`, if it is neither met nor cleared. */
export function findUnfinishedGoal(events: readonly Event[]): string | undefined {
  const goal = events.findLast((event) => event.type === 'goal');
  return goal?.status === 'open' || goal?.status === 'paused' ? goal.text : undefined;
}
