// The results of code mode. A script can outlive its call, and a command its script.
import { hashFnv1a } from '../../platform/hash.ts';
import { asString } from '../../platform/json.ts';
import { parsePatchedFiles } from './arguments.ts';
import { EMPTY_TEXT, getCommandKey } from './call-start.ts';
import type { Line } from './line.ts';
import { appendOutput, getCallEvents, readCallRecord, replaceEvent } from './open-calls.ts';
import { type CallResult, getOutputText, getRawOutput, parseOutputResult } from './results.ts';
import { findScriptPatch, parseScriptResult } from './scripts.ts';
import type { Content, OpenCall, Timeline } from './timeline.ts';

const RUNNING_CELL = /^Script running with cell ID (\w+)/;
const PATCH_FAILURE = /^Script error:\napply_patch\b/m;

/** The id of the script whose nested calls are being recorded. */
export function findActiveScript({ open }: Timeline): string | undefined {
  return [...open].findLast(([, call]) => call.name === 'exec' && !call.isDetached)?.[0];
}

/** `line` is the output of the script `id`, or of a wait for it. */
export function readScriptOutput(timeline: Timeline, line: Line, id: string): void {
  const { open } = timeline;
  const script = open.get(id);
  if (!script) return;
  script.isDetached = true;
  script.cell = RUNNING_CELL.exec(getRawOutput(line.payload))?.[1];
  if (script.cell) return;
  const result = parseOutputResult(line);
  const commandIds = Array.from({ length: script.commandCount ?? 0 }, (_, index) => getCommandKey(id, index));
  if (script.commandHash !== undefined) commandIds.push(id);
  if (result.outcome !== 'ok') {
    const isPatchFailure = PATCH_FAILURE.test(getOutputText(line.payload));
    if (isPatchFailure) addFailedEdits(timeline, line, id, script);
    // A failed patch throws, so the commands after it never ran.
    const commandResult: CallResult = isPatchFailure ? { outcome: 'interrupted' } : result;
    for (const commandId of commandIds) appendOutput(timeline, line, commandId, commandResult);
  } else {
    const findProcess = (process: string): string =>
      [...open].findLast(([, call]) => call.process === process)?.[0] ?? '';
    const ids = commandIds.length > 0 ? commandIds : (script.polls ?? []).map(findProcess);
    for (const [index, commandId] of ids.entries()) readCommandResult(timeline, line, commandId, [index, ids.length]);
  }
  if (script.commandHash !== undefined) return;
  if (script.name === 'exec') appendOutput(timeline, line, id, result);
  open.delete(id);
}

/** Whether `content`, from an item, is a command that outlived its script. If so, it replaces the script's event. */
export function endScriptCommand(timeline: Timeline, line: Line, content: Content | undefined): boolean {
  if (content?.type !== 'command' || content.by === 'user') return false;
  const activeScript = timeline.open.get(findActiveScript(timeline) ?? '');
  const commandHash = hashFnv1a(content.command);
  if (activeScript?.commandHash === commandHash) return false;
  const [id] = [...timeline.open].findLast(([, call]) => call.commandHash === commandHash) ?? [];
  const placeholder = id && getCallEvents(timeline, line, id).at(-1);
  if (!id || !placeholder) return false;
  replaceEvent(placeholder, line, content);
  timeline.open.delete(id);
  // Later events retain the numbers that delivery logs hold, as if the item had an event of its own.
  if (activeScript && activeScript.commandHash === undefined) activeScript.isDetached = true;
  else timeline.state.count += 1;
  return true;
}

function readCommandResult(timeline: Timeline, line: Line, id: string, scriptPart: [number, number]): void {
  const call = timeline.open.get(id);
  if (!call) return;
  const result = parseScriptResult(line.payload, ...scriptPart);
  appendOutput(timeline, line, id, result, scriptPart);
  // Without an exit code it may still be running, in which case another poll or its item follows.
  if (result.exitCode === undefined && (call.process || call.commandHash !== undefined)) timeline.open.set(id, call);
}

function addFailedEdits(timeline: Timeline, line: Line, id: string, script: OpenCall): void {
  const patch = findScriptPatch(asString(readCallRecord(line.file, script)?.payload.input) ?? '') ?? '';
  const edits = parsePatchedFiles(patch, timeline.state.setting.cwd).map(
    ({ path, change }): Content => ({ type: 'edit', path, change, outcome: 'failed', diff: EMPTY_TEXT }),
  );
  const placeholder = getCallEvents(timeline, line, id).at(-1);
  if (placeholder?.type === 'tool' && edits.length > 0) replaceEvent(placeholder, line, edits.shift());
  for (const [index, edit] of edits.entries()) {
    timeline.addWithId(line, edit, `${script.turn}:${script.count}:edit-${index}`);
  }
}
