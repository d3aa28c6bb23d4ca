// Tool calls. Each begins as a response item, and ends with an item, an output, or both in either order.
import { asArray, asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';
import { formatAnswers } from '../events.ts';
import { formatCommand, getCallDetail, getChangeDiff, parseCallArguments, resolveWorkdir } from './arguments.ts';
import { EMPTY_TEXT, RESULT_ONLY_TOOLS, SCRIPT_POLL } from './call-start.ts';
import { addSubagentResult, recordSubagent } from './dialogue.ts';
import type { Line } from './line.ts';
import {
  appendOutput,
  finalizeCall,
  getCallEvents,
  readCallRecord,
  recordClosedCall,
  replaceEvent,
} from './open-calls.ts';
import {
  buildExitResult,
  type CallResult,
  getItemOutput,
  getOutputText,
  parseItemResult,
  parseOutputResult,
} from './results.ts';
import { endScriptCommand, findActiveScript, readScriptOutput } from './script-calls.ts';
import type { Content, OpenCall, Timeline } from './timeline.ts';

const CALL_ID = /"call_id":"([^"\\]*)"/;
const EXIT_CODE = /^"exit_code":(-?\d+)/;
const NOTE_PREFIX = 'user_note: ';

export function readOutput(timeline: Timeline, line: Line): void {
  if (timeline.open.size === 0) return;
  const id = CALL_ID.exec(line.head)?.[1] ?? asString(line.payload.call_id) ?? '';
  const call = timeline.open.get(id);
  if (!call) return;
  if (RESULT_ONLY_TOOLS.has(call.name) || call.name === 'update_plan') {
    timeline.open.delete(id);
    readResultOnlyCall(timeline, line, call);
    return;
  }
  if (call.name === 'exec' || call.name === SCRIPT_POLL) {
    readScriptOutput(timeline, line, id);
    return;
  }
  const callResult = parseOutputResult(line);
  appendOutput(timeline, line, id, callResult);
  if (!callResult.process && line.ordinal !== undefined) recordClosedCall(timeline, id);
}

/** A `CommandExecution`, `FileChange` or `McpToolCall` item. In code mode it is the only record of the call. */
export function readCallItem(timeline: Timeline, line: Line, type: string, id: string): void {
  if (timeline.state.closed.includes(id)) return;
  const parseItem = (): JsonObject => {
    const largeField = line.bytes.includes('"stdout":') ? 'stdout' : 'aggregated_output';
    return asObject(
      (type === 'CommandExecution' ? line.parsePayloadWithout(largeField, 'exit_code') : line.payload).item,
    );
  };
  if (timeline.open.has(id)) {
    const callResult = parseResultFromBytes(line, type) ?? parseItemResult(parseItem());
    finalizeCall(timeline, line, id, callResult, line.defer(getItemOutput));
  } else {
    const contents = buildItemContents(line, type, parseItem());
    if (!endScriptCommand(timeline, line, contents[0])) addNestedEvents(timeline, line, contents, id);
  }
}

/** The legacy `patch_apply_end` and `exec_command_end`. */
export function readCallEnd(timeline: Timeline, line: Line): void {
  const end = line.payload;
  const id = asString(end.call_id) ?? '';
  const output = line.defer((parseItem) => getItemOutput({ item: parseItem }));
  if (timeline.open.has(id)) finalizeCall(timeline, line, id, parseItemResult(end), output);
  else if (line.type === 'patch_apply_end') addNestedEvents(timeline, line, buildEditContents(line, end), id);
}

/** An interrupt ends the calls that had no result. */
export function abortCalls(timeline: Timeline, line: Line): void {
  for (const [id, call] of timeline.open) {
    if (call.process || (call.isDetached && call.commandHash !== undefined)) continue;
    if (call.name === SCRIPT_POLL) timeline.open.delete(id);
    else finalizeCall(timeline, line, id, { outcome: 'interrupted' }, EMPTY_TEXT);
    recordClosedCall(timeline, id);
  }
}

function buildItemContents(line: Line, type: string, parseItem: JsonObject): Content[] {
  if (type === 'FileChange') return buildEditContents(line, parseItem);
  if (line.isCorrupt) return [];
  const { outcome, exitCode } = parseItemResult(parseItem);
  const output = line.defer(getItemOutput);
  if (type === 'McpToolCall') {
    return [
      {
        type: 'tool',
        name: `mcp__${parseItem.server}__${parseItem.tool}`,
        detail: getCallDetail(parseCallArguments(parseItem)),
        outcome,
        output,
      },
    ];
  }
  const by = parseItem.source === 'user_shell' ? 'user' : 'agent';
  return [
    {
      type: 'command',
      command: formatCommand(parseItem.command),
      by,
      cwd: resolveWorkdir(parseItem.cwd, undefined),
      outcome,
      exitCode,
      output,
    },
  ];
}

function buildEditContents(line: Line, parseItem: JsonObject): Content[] {
  const { outcome } = parseItemResult(parseItem);
  return Object.entries(asObject(parseItem.changes)).flatMap(([path, entry]): Content[] => {
    const { type, move_path: movedTo } = asObject(entry);
    const diff = line.defer(createChangeReader(path));
    if (typeof movedTo !== 'string') {
      return [{ type: 'edit', path, change: type === 'add' || type === 'delete' ? type : 'update', outcome, diff }];
    }
    return [
      { type: 'edit', path, change: 'delete', outcome, diff: EMPTY_TEXT },
      { type: 'edit', path: movedTo, change: 'add', outcome, diff },
    ];
  });
}

// A separate function, so that an event's closure retains no parsed record.
function createChangeReader(path: string): (payload: JsonObject) => string {
  return (payload) => getChangeDiff(asObject(asObject(asObject(payload.item ?? payload).changes)[path]));
}

function addNestedEvents(timeline: Timeline, line: Line, contents: Content[], id: string): void {
  const scriptId = contents.length > 0 ? findActiveScript(timeline) : undefined;
  const placeholder = scriptId && getCallEvents(timeline, line, scriptId).at(-1);
  if (scriptId && placeholder) {
    replaceEvent(placeholder, line, contents.shift());
    timeline.open.delete(scriptId);
  }
  for (const content of contents) timeline.add(line, content, id);
}

function readResultOnlyCall(timeline: Timeline, line: Line, call: OpenCall): void {
  if (call.name === 'update_plan' || call.name === 'close_agent') return;
  const readArguments = (): JsonObject => parseCallArguments(readCallRecord(line.file, call)?.payload ?? {});
  if (call.name === 'write_stdin') {
    const process = String(readArguments().session_id);
    const [id] = [...timeline.open].find(([, openCall]) => openCall.process === process) ?? [];
    const callResult = parseOutputResult(line);
    // Any other result is an error of the poll, not of the command.
    if (!id || (callResult.exitCode === undefined && !callResult.process)) return;
    appendOutput(timeline, line, id, callResult);
    if (!callResult.process) recordClosedCall(timeline, id);
    return;
  }
  if (call.name === 'wait') {
    const cell = String(readArguments().cell_id);
    const [id] = [...timeline.open].findLast(([, openCall]) => openCall.cell === cell) ?? [];
    if (id) readScriptOutput(timeline, line, id);
    return;
  }
  const result = parseObject(getOutputText(line.payload)) ?? {};
  const spawned = call.name === 'spawn_agent' && asString(result.agent_id ?? result.task_name);
  if (spawned) recordSubagent(timeline, spawned, asString(readArguments().message) ?? '');
  for (const [agent, status] of Object.entries(asObject(result.status)))
    addSubagentResult(timeline, line, agent, status);
  const answers = Object.entries(asObject(result.answers)).map(([id, selection]) => {
    const matchingQuestion = asArray(readArguments().questions).find((question) => asObject(question).id === id);
    const texts = asArray(asObject(selection).answers).flatMap((text) => asString(text) ?? []);
    return {
      question: asString(asObject(matchingQuestion).question) ?? id,
      selected: texts.filter((text) => !text.startsWith(NOTE_PREFIX)).join(', '),
      note: texts.find((text) => text.startsWith(NOTE_PREFIX))?.slice(NOTE_PREFIX.length),
    };
  });
  if (answers.length > 0) timeline.add(line, { type: 'request', via: 'answer', text: formatAnswers(answers) });
}

function parseResultFromBytes({ bytes }: Line, type: string): CallResult | undefined {
  if (type === 'FileChange') return bytes.lastIndexOf('"status":"completed"') === -1 ? undefined : { outcome: 'ok' };
  if (type !== 'CommandExecution') return undefined;
  const at = bytes.lastIndexOf('"exit_code":');
  const code = at === -1 ? undefined : EXIT_CODE.exec(bytes.toString('latin1', at, at + 24))?.[1];
  return code === undefined ? undefined : buildExitResult(Number(code));
}
