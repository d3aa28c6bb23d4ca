// Turns a call and its result into events. Arguments and output are read again only where they are needed.
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import type { Deferred, Event, Outcome } from '../events.ts';
import { truncateOversizedText } from '../memory-limits.ts';
import { parseAnswers, parseRejectionFeedback } from './answers.ts';
import { getPolledOutput } from './background.ts';
import { readRecordAt } from './bytes.ts';
import { buildEditDiff } from './diffs.ts';
import { type ByteRange, type Call, USER_SHELL } from './entry.ts';
import { findTagContent, getContentText } from './prompts.ts';
import { getContentBlocks } from './records.ts';
import type { TaskList } from './tasks.ts';

/** A call with the file and byte range of its record. */
interface LocatedCall extends ByteRange {
  readonly file: string;
  readonly call: Call;
}

interface CallOutput {
  readonly text: string;
  /** Claude's own structured copy of the result. */
  readonly data: JsonObject;
}

const USER_REJECTION =
  /^(?:The user doesn't want to|\[Request interrupted|Interrupted by user|Permission for this tool use was denied\. The tool use was rejected)/;
/** The call was stopped while it ran, or never ran because a parallel call failed. */
const CANCELLATION =
  /^(?:Exit code \d+\n\[Request interrupted|<tool_use_error>(?:Cancelled: parallel|Sibling) tool call)/;
const EXIT_CODE = /^(?:Error: )?Exit code (\d+)\n?/;

/** `abandoned` means that the conversation continued without a result. */
export function buildCallEvents(located: LocatedCall, abandoned: boolean, tasks: TaskList): Event[] {
  const { metadata: stamp, result } = located.call;
  if (!result) return buildOutcomeEvents(located, abandoned ? 'interrupted' : 'running', undefined, tasks);
  if (result.taskId)
    return buildOutcomeEvents(located, result.taskEnd?.outcome ?? 'running', result.taskEnd?.exitCode, tasks);
  if (!result.failed) return buildOutcomeEvents(located, 'ok', located.call.name === USER_SHELL ? undefined : 0, tasks);
  const { text } = readCallOutput(located);
  const isRejected = USER_REJECTION.test(text);
  const outcome = isRejected || CANCELLATION.test(text) ? 'interrupted' : 'failed';
  const events = buildOutcomeEvents(located, outcome, Number(EXIT_CODE.exec(text)?.[1]) || undefined, tasks);
  const feedback = isRejected ? parseRejectionFeedback(text) : undefined;
  if (feedback) events.push({ type: 'request', ...stamp, id: `${stamp.id}:said`, ...feedback });
  return events;
}

function buildOutcomeEvents(
  located: LocatedCall,
  outcome: Outcome,
  exitCode: number | undefined,
  tasks: TaskList,
): Event[] {
  const { metadata: stamp, name, detail, cwd } = located.call;
  switch (name) {
    case 'Bash':
    case 'PowerShell':
    case USER_SHELL: {
      const by = name === USER_SHELL ? 'user' : 'agent';
      return [{ type: 'command', command: detail, by, cwd, outcome, exitCode, output: deferOutput(located), ...stamp }];
    }
    case 'Edit':
    case 'MultiEdit':
    case 'NotebookEdit':
    case 'Write': {
      const change = name === 'Write' && readCallOutput(located).data.type !== 'update' ? 'add' : 'update';
      return [{ type: 'edit', path: detail, change, outcome, diff: deferDiff(located), ...stamp }];
    }
    case 'TodoWrite':
    case 'TaskCreate':
    case 'TaskUpdate':
      if (outcome !== 'ok') return [];
      return [
        { type: 'tasks', ...stamp, tasks: tasks.apply(name, readCallInput(located), readCallOutput(located).data) },
      ];
    case 'TaskList':
    case 'TeamCreate':
    case 'TeamDelete': {
      const tool: Event = { type: 'tool', name, detail, outcome, output: deferOutput(located), ...stamp };
      const list = outcome === 'ok' ? tasks.replace(name, readCallOutput(located).data) : undefined;
      return list ? [tool, { type: 'tasks', ...stamp, id: `${stamp.id}:tasks`, tasks: list }] : [tool];
    }
    case 'ExitPlanMode': {
      const text = asString(readCallOutput(located).data.plan) ?? asString(readCallInput(located).plan);
      const approved = outcome === 'running' ? undefined : outcome === 'ok';
      return text ? [{ type: 'plan', ...stamp, text, approved }] : [];
    }
    default: {
      const tool: Event = { type: 'tool', name, detail, outcome, output: deferOutput(located), ...stamp };
      return outcome === 'ok' ? [tool, ...buildResponseEvents(located)] : [tool];
    }
  }
}

/** The subagent's or user's response to a call. */
function buildResponseEvents(located: LocatedCall): Event[] {
  const { metadata: stamp, name, detail } = located.call;
  if (name !== 'AskUserQuestion' && name !== 'Agent' && name !== 'Task') return [];
  const { text, data } = readCallOutput(located);
  const id = `${stamp.id}:answer`;
  if (name === 'AskUserQuestion') {
    const answers = parseAnswers(data) ?? text;
    return answers ? [{ type: 'request', ...stamp, id, via: 'answer', text: answers }] : [];
  }
  // A background subagent responds later in a notification, and a teammate in a message.
  if (/_(?:launched|spawned)$/.test(asString(data.status) ?? '')) return [];
  return [{ type: 'subagent', ...stamp, id, task: detail, text: getContentText(asArray(data.content)) || text }];
}

function deferOutput(located: LocatedCall): Deferred {
  return (isFull) => {
    const { text } = readCallOutput(located);
    // A rejected call printed nothing: the text instructs the model, and any feedback in it is a request.
    return located.call.result?.failed && USER_REJECTION.test(text)
      ? ''
      : truncateOversizedText(text.replace(EXIT_CODE, ''), isFull);
  };
}

function deferDiff(located: LocatedCall): Deferred {
  return (isFull) => truncateOversizedText(buildEditDiff(readCallInput(located), readCallOutput(located).data), isFull);
}

function readCallInput({ file, call, ...range }: LocatedCall): JsonObject {
  return asObject(getContentBlocks(readRecordAt(file, range)).find((block) => block.id === call.callId)?.input);
}

function readCallOutput({ file, call }: LocatedCall): CallOutput {
  const poll = call.result?.taskEnd?.output;
  if (poll) return { text: getPolledOutput(asObject(readRecordAt(file, poll).toolUseResult)), data: {} };
  const record = call.result ? readRecordAt(file, call.result) : {};
  if (call.name === USER_SHELL) {
    const tagged = record.parentUuid === call.callId ? getContentText(asObject(record.message).content) : '';
    return {
      text: [findTagContent(tagged, 'bash-stdout'), findTagContent(tagged, 'bash-stderr')].filter(Boolean).join('\n'),
      data: {},
    };
  }
  const block = getContentBlocks(record).find((item) => item.tool_use_id === call.callId);
  return { text: getContentText(block?.content), data: asObject(block && record.toolUseResult) };
}
