// Code mode: what a script calls, and what its output shows of how those calls ended. It is searched as text, never run.
import { asArray, asObject, asString, type JsonObject } from '../../platform/json.ts';
import type { Task } from '../events.ts';
import { parseTasks } from './arguments.ts';
import { buildExitResult, type CallResult, getOutputText } from './results.ts';

interface ScriptCommand {
  readonly command: string;
  readonly workdir: string | undefined;
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60(?:[^\x60\\]|\\[\s\S])*\x60`;
const SCRIPT_COMMAND = new RegExp(String.raw`\b(?:cmd|command)["']?\s*:\s*(${STRING})`, 'g');
const SCRIPT_WORKDIR = new RegExp(String.raw`\bworkdir["']?\s*:\s*(${STRING})`);
const SCRIPT_STEP = new RegExp(String.raw`\b(step|status)["']?\s*:\s*(${STRING})`, 'g');
const SCRIPT_PATCH = new RegExp(String.raw`(?=["'\x60]\*\*\* Begin Patch)(?:${STRING})`);
const SCRIPT_POLL = /\btools\.write_stdin\(\s*\{[^{}]{0,200}?\bsession_id["']?\s*:\s*(\d+)/g;
/** A command's result object, which a script may print as JSON. */
const RESULT_OBJECT = /^\{"chunk_id":"\w*","wall_time_seconds":[^,]*,"(exit_code|session_id)":(-?\d+)/;
/** A field of that object, which a script may print by itself. */
const RESULT_FIELD = /^\W{0,5}(?:(exit)(?:[_ ]?code)?|session(?:[_ ]?id)?)["\s:=]{1,4}(-?\d+)\W{0,5}$/i;

export function parseScriptCommands(script: string): ScriptCommand[] {
  if (!/\btools\.(?:exec_command|shell)/.test(script)) return [];
  return [...script.matchAll(SCRIPT_COMMAND)].map(({ index, 0: match, 1: literal = '' }, position, matches) => {
    const workdir = SCRIPT_WORKDIR.exec(script.slice(index + match.length, matches[position + 1]?.index))?.[1];
    return {
      command: parseStringLiteral(literal),
      workdir: workdir?.includes('${') ? undefined : workdir && parseStringLiteral(workdir),
    };
  });
}

/** The ids of the shell sessions that `script` polls. */
export function parseScriptPolls(script: string): string[] {
  return Array.from(script.matchAll(SCRIPT_POLL), ([, id = '']) => id);
}

export function findScriptPatch(script: string): string | undefined {
  const literal = SCRIPT_PATCH.exec(script)?.[0];
  return literal && parseStringLiteral(literal);
}

/** How the command or poll at `index`, of the `count` in a completed script, ended, and what it printed. */
export function parseScriptResult(
  payload: JsonObject,
  index: number,
  count: number,
): CallResult & { readonly text: string } {
  const parts = asArray(payload.output)
    .slice(1)
    .map((part) => asString(asObject(part).text) ?? '');
  // Codex puts a warning before a part that it truncates.
  const objects = parts
    .map((part) => part.replace(/^Warning: truncated output.*\n.*\n\n/, ''))
    .filter((part) => RESULT_OBJECT.test(part));
  if (objects.length === count) {
    const object = objects[index] ?? '';
    const [, field, value = ''] = RESULT_OBJECT.exec(object) ?? [];
    const text = parseStringLiteral(object.slice(object.indexOf('"output":') + '"output":'.length, -1));
    return { ...buildResult(field === 'exit_code', value), text };
  }
  if (count > 1) {
    if (parts.length === count) return { outcome: 'ok', text: parts[index] ?? '' };
    return { outcome: 'ok', text: index === count - 1 ? getOutputText(payload) : '' };
  }
  const text = parts.length > 0 ? parts.join('\n') : getOutputText(payload);
  const field = RESULT_FIELD.exec(parts.at(-1)?.trimEnd().split('\n').at(-1) ?? '');
  return field ? { ...buildResult(field[1] !== undefined, field[2] ?? ''), text } : { outcome: 'ok', text };
}

function buildResult(isExitCode: boolean, value: string): CallResult {
  return isExitCode ? buildExitResult(Number(value)) : { outcome: 'running', process: value };
}

/** The last plan that a script sets: code mode records it nowhere else. */
export function parseScriptTasks(script: string): Task[] {
  const call = script.lastIndexOf('tools.update_plan(');
  if (call === -1) return [];
  const parseSteps = (source: string): Task[] => {
    const plan: Record<string, string>[] = [];
    for (const [, key = '', literal = ''] of source.matchAll(SCRIPT_STEP)) {
      const last = plan.at(-1);
      if (last && !(key in last)) last[key] = parseStringLiteral(literal);
      else plan.push({ [key]: parseStringLiteral(literal) });
    }
    return parseTasks(plan);
  };
  const inline = parseSteps(script.slice(call));
  return inline.length > 0 ? inline : parseSteps(script);
}

function parseStringLiteral(literal: string): string {
  const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([0-9a-f]{4})|([\s\S]))/gi, (_, code: string | undefined, character: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (escapes[character] ?? character),
    );
}
