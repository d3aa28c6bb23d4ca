// A background command's call returns at once. It ends in a later notification, poll or stop.
import { asNumber, asObject, asString, type JsonObject } from '../../platform/json.ts';
import type { Outcome } from '../events.ts';
import type { ByteRange, TaskEnd } from './entry.ts';

const OUTCOMES: ReadonlyMap<unknown, Outcome> = new Map([
  ['completed', 'ok'],
  ['failed', 'failed'],
  ['killed', 'interrupted'],
  ['stopped', 'interrupted'],
]);

/** Empty if `status` is not final. */
export function buildTaskEnd(taskId: unknown, status: unknown, exitCode?: number, output?: ByteRange): TaskEnd[] {
  const outcome = OUTCOMES.get(status);
  if (!outcome || typeof taskId !== 'string') return [];
  // A notification's status is "completed" for some commands that exit with an error.
  return [{ type: 'task-end', taskId, outcome: outcome === 'ok' && exitCode ? 'failed' : outcome, exitCode, output }];
}

/** `data` is the structured result of any call, of which TaskOutput, TaskStop and their predecessors can end a task. */
export function parseTaskEnd(data: JsonObject, range: ByteRange): TaskEnd[] {
  if (/^Successfully (?:stopped|killed)/.test(asString(data.message) ?? '')) {
    return buildTaskEnd(data.task_id ?? data.shell_id, 'killed');
  }
  const task = asObject(data.task ?? data);
  return buildTaskEnd(task.task_id ?? task.shellId, task.status, asNumber(task.exitCode), range);
}

/** The command's output in the structured result `data` of a poll. */
export function getPolledOutput(data: JsonObject): string {
  return asString(asObject(data.task).output) ?? [data.stdout, data.stderr].filter(Boolean).join('\n');
}
