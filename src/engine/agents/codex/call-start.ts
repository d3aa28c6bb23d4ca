// The record that starts a tool call.
import { hashFnv1a } from '../../platform/hash.ts';
import { asString, type JsonObject } from '../../platform/json.ts';
import type { Deferred } from '../events.ts';
import {
  findPatch,
  formatCommand,
  getCallDetail,
  getPatchSection,
  parseCallArguments,
  parsePatchedFiles,
  parseTasks,
  resolveWorkdir,
} from './arguments.ts';
import type { Line } from './line.ts';
import { parseItemResult } from './results.ts';
import { parseScriptCommands, parseScriptPolls, parseScriptTasks } from './scripts.ts';
import type { Content, OpenCall, Timeline } from './timeline.ts';

const SHELL_TOOLS = new Set(['exec_command', 'shell', 'shell_command', 'container.exec', 'local_shell_call']);
// Calls to these tools produce no event; only their results do.
export const RESULT_ONLY_TOOLS: ReadonlySet<string> = new Set([
  'write_stdin',
  'wait',
  'wait_agent',
  'spawn_agent',
  'close_agent',
  'request_user_input',
]);
/** The name of an open script that only polls commands, and has no event. */
export const SCRIPT_POLL = 'exec:poll';
export const MAX_TRACKED_CALLS = 64;
export const EMPTY_TEXT: Deferred = () => '';

export function readCall(timeline: Timeline, line: Line): void {
  const { payload } = line;
  const name = asString(payload.name) ?? line.type;
  const id = asString(payload.call_id);
  const { turn, count } = timeline.state;
  if (line.isCorrupt) return;
  const call: OpenCall = { name, offset: line.offset, length: line.bytes.length, turn, count };
  if (name === 'exec' && id !== undefined) {
    readScript(timeline, line, id, call);
    return;
  }
  const events = buildCallContents(line, name, timeline.state.setting.cwd).map((content) =>
    timeline.add(line, content, id),
  );
  if (id === undefined) {
    // The server ran it, as it does a web search.
    for (const event of events) if ('outcome' in event) event.outcome = parseItemResult(payload).outcome;
    return;
  }
  trackCall(timeline, id, { ...call, events });
}

/** The key in `Timeline.open` of a script's command. */
export function getCommandKey(scriptId: string, index: number): string {
  return `${scriptId}#${index}`;
}

function readScript(timeline: Timeline, line: Line, id: string, call: OpenCall): void {
  const source = asString(parseCallArguments(line.payload).input) ?? '';
  const pending = { outcome: 'running', output: EMPTY_TEXT } as const;
  const tasks = parseScriptTasks(source);
  if (tasks.length > 0) timeline.add(line, { type: 'tasks', tasks }, id);
  const commands = parseScriptCommands(source).map(({ command, workdir }) => {
    return {
      type: 'command',
      command,
      by: 'agent',
      cwd: resolveWorkdir(workdir, timeline.state.setting.cwd),
      ...pending,
    } as const;
  });
  const [first] = commands;
  const polls = parseScriptPolls(source);
  const isTracked = (process: string): boolean =>
    timeline.open.values().some((openCall) => openCall.process === process);
  if (first && line.ordinal !== undefined) {
    // A placeholder, until the items of the nested calls replace it.
    const event = timeline.add(line, { ...first, command: commands.map(({ command }) => command).join('\n') }, id);
    trackCall(timeline, id, { ...call, commandHash: hashFnv1a(first.command), events: [event] });
  } else if (first) {
    // The legacy layout has no items for commands.
    const firstId = `${call.turn}:${timeline.state.count++}`;
    trackCall(timeline, id, { ...call, commandCount: commands.length, events: [] });
    for (const [index, command] of commands.entries()) {
      const event = timeline.addWithId(line, command, index === 0 ? firstId : `${firstId}:${index}`, id);
      trackCall(timeline, getCommandKey(id, index), { ...call, name: 'exec_command', events: [event] });
    }
  } else if (tasks.length > 0) {
    trackCall(timeline, id, { ...call, polls, events: [] });
  } else if (
    line.ordinal === undefined &&
    polls.length > 0 &&
    polls.every(isTracked) &&
    !source.includes('apply_patch')
  ) {
    // Its output is the polled command's. It takes a number so that later events retain those that delivery logs hold.
    timeline.state.count += 1;
    trackCall(timeline, id, { ...call, name: SCRIPT_POLL, polls, events: [] });
  } else {
    const event = timeline.add(line, { type: 'tool', name: 'exec', detail: source, ...pending }, id);
    trackCall(timeline, id, { ...call, polls, events: [event] });
  }
}

function trackCall({ open }: Timeline, id: string, call: OpenCall): void {
  open.set(id, call);
  if (open.size > MAX_TRACKED_CALLS) open.delete(open.keys().next().value ?? '');
}

function buildCallContents(line: Line, name: string, cwd: string | undefined): Content[] {
  const call = line.payload;
  const args = parseCallArguments(call);
  const pending = { outcome: 'running', output: EMPTY_TEXT } as const;
  if (name === 'apply_patch' || SHELL_TOOLS.has(name)) {
    const patch = findPatch(call, args);
    const command = formatCommand(args.cmd ?? args.command);
    const workdir = resolveWorkdir(args.workdir ?? args.working_directory, cwd);
    if (patch === undefined) return [{ type: 'command', command, by: 'agent', cwd: workdir, ...pending }];
    return parsePatchedFiles(patch, workdir).map(({ path, change, section }) => {
      return { type: 'edit', path, change, outcome: 'running', diff: line.defer(createSectionReader(section)) };
    });
  }
  if (name === 'update_plan') return [{ type: 'tasks', tasks: parseTasks(args.plan) }];
  if (name === 'view_image') return [{ type: 'image', path: asString(args.path) }];
  if (RESULT_ONLY_TOOLS.has(name)) return [];
  const fullName = asString(call.namespace)?.startsWith('mcp__') ? `${call.namespace}__${name}` : name;
  return [{ type: 'tool', name: fullName.replace(/_call$/, ''), detail: getCallDetail(args), ...pending }];
}

// A separate function, so that an event's closure retains no parsed record.
function createSectionReader(section: number): (call: JsonObject) => string {
  return (call) => getPatchSection(findPatch(call) ?? '', section);
}
