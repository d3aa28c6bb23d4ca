// The state of a loaded thread, from the end of its rollout. Codex records no permission prompt, so one is inferred.
import { asObject, asString, type JsonObject } from '../../platform/json.ts';
import { listChildProcesses } from '../../platform/process-table.ts';
import { readRecordsFromEnd } from '../../platform/records-from-end.ts';
import { parseTime } from '../../platform/time.ts';
import { readFileEntry } from '../file-store.ts';
import type { TurnState } from '../live.ts';
import { findLastActivity, findTurnContext } from './last-turn.ts';
import { readLimitReset } from './summary.ts';

const MAX_TAIL_BYTES = 1024 * 1024;
const MAX_TURN_BYTES = 32 * 1024 * 1024;
/** The time that Codex takes to start a command or to apply a patch. */
const CALL_START_MS = 200;
/** Some file systems round their times to two seconds. */
const CLOCK_TOLERANCE_MS = 2000;
/** These tools start a process or return at once, unless they wait for permission. */
const LOCAL_TOOL = /^(?:exec_command|shell|shell_command|apply_patch|request_permissions)$/;
const TOOL_ITEM = /^(?:CommandExecution|FileChange|McpToolCall)$/;
/** The interpreter of code mode starts with a thread's first call, and keeps running. */
const HELPER_PROCESS = /code-mode/;

/** `holderPid` is the process that has loaded the thread, and `requestedAt` the time of its last permission hook. */
export function readTurnState(file: string, holderPid: number | undefined, requestedAt = 0): TurnState {
  const finishedCallIds = new Set<unknown>();
  let oldestPendingCall: JsonObject | undefined;
  let lastRecord: JsonObject | undefined;
  let isResponseComplete = false;
  let isCallStreaming = false;
  let completedAt: number | undefined;
  for (const record of readRecordsFromEnd(file, '"payload"', MAX_TAIL_BYTES)) {
    const payload = asObject(record.payload);
    const type = String(payload.type);
    if (type === 'task_complete' && payload.error) return readErrorState(file);
    if (record.type === 'session_meta' && oldestPendingCall) break;
    if (type === 'task_complete' || type === 'turn_aborted' || record.type === 'session_meta') return { state: 'idle' };
    lastRecord ??= record;
    if (type === 'item_completed' && TOOL_ITEM.test(String(asObject(payload.item).type)))
      completedAt ??= parseTime(record.timestamp);
    // A response's outputs are recorded once it is complete, in the order of its calls.
    if (type === 'task_started' || (record.type === 'token_usage_record' && (isResponseComplete || isCallStreaming)))
      break;
    if (record.type === 'token_usage_record') isResponseComplete = true;
    else if (type.endsWith('_call_output')) finishedCallIds.add(payload.call_id);
    else if (/^(?:function|custom_tool)_call$/.test(type) && !finishedCallIds.has(payload.call_id)) {
      if (payload.name === 'request_user_input')
        return { state: 'waiting', waitingFor: 'question', promptId: String(payload.call_id) };
      oldestPendingCall = record;
      isCallStreaming ||= !isResponseComplete;
    }
  }
  if (!lastRecord) return { state: 'idle' };
  if (!oldestPendingCall) return { state: 'working' };
  const { approval_policy: policy, approvals_reviewer: reviewer = 'user' } =
    findTurnContext(file, MAX_TURN_BYTES) ?? {};
  if (policy === 'never') return { state: 'working' };
  const pending = { needsPolling: true, promptId: String(asObject(oldestPendingCall.payload).call_id) };
  const calledAt = parseTime(oldestPendingCall.timestamp) ?? 0;
  const isRequested = requestedAt > Math.max(calledAt, completedAt ?? 0);
  const isOverdue =
    !isCallStreaming &&
    Date.now() - (parseTime(lastRecord.timestamp) ?? 0) >= CALL_START_MS &&
    usesOnlyLocalTools(asObject(oldestPendingCall.payload));
  return holderPid &&
    reviewer === 'user' &&
    (isRequested || isOverdue) &&
    hasNoProcessSince(holderPid, isRequested ? requestedAt : calledAt)
    ? { ...pending, state: 'waiting', waitingFor: 'permission' }
    : { ...pending, state: 'working' };
}

/** Whether the last turn ran in a previous process. A kill leaves it without an end record, and resuming adds none. */
export function isTurnOlderThanLoad(file: string, loadedAt: number): boolean {
  const [lastRecord] = readRecordsFromEnd(file, '"payload"', MAX_TAIL_BYTES);
  const endsWithSettings = asObject(lastRecord?.payload).type === 'thread_settings_applied';
  const writtenAt = endsWithSettings
    ? findLastActivity(file, MAX_TAIL_BYTES)?.lastTurnAt
    : readFileEntry(file)?.changedAt;
  return writtenAt !== undefined && writtenAt < loadedAt - CLOCK_TOLERANCE_MS;
}

function readErrorState(file: string): TurnState {
  const entry = readFileEntry(file);
  const resetsAt = entry && readLimitReset(entry);
  return resetsAt === undefined ? { state: 'failed' } : { state: 'limited', resetsAt: resetsAt || undefined };
}

function hasNoProcessSince(holderPid: number, since: number): boolean {
  const children = listChildProcesses(holderPid);
  return children?.every(({ name, startedAt }) => startedAt < since || HELPER_PROCESS.test(name)) ?? false;
}

function usesOnlyLocalTools({ name, input }: JsonObject): boolean {
  // In code mode, one call runs a script that calls the tools.
  const script = name === 'exec' ? (asString(input) ?? '') : undefined;
  const names =
    script === undefined
      ? [name]
      : Array.from(script.matchAll(/\b(?:tools\.\w+|setTimeout)(?=\()/g), ([callee]) => callee.replace('tools.', ''));
  return names.length > 0 && names.every((toolName) => LOCAL_TOOL.test(String(toolName)));
}
