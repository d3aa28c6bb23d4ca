// Parses tool call arguments: command lines, patches, and plans.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignoreErrors } from '../../platform/files.ts';
import { asArray, asObject, asString, type JsonObject, parseObject } from '../../platform/json.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import type { EditEvent, Task } from '../events.ts';

export interface PatchedFile {
  readonly path: string;
  readonly change: EditEvent['change'];
  /** Which of the patch's sections holds its diff. */
  readonly section: number;
}

const PATCH_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)(?:\r?\n\*\*\* Move to: (.+))?/gm;
const DETAIL_KEYS = ['path', 'file_path', 'pattern', 'query', 'q', 'url', 'uri', 'message', 'prompt', 'name'];

/** A call's arguments; freeform input is under `input`. */
export function parseCallArguments(call: JsonObject): JsonObject {
  if (typeof call.arguments === 'string') return parseObject(call.arguments) ?? { input: call.arguments };
  return typeof call.input === 'string' ? { input: call.input } : asObject(call.arguments ?? call.action);
}

/** A command as the user would type it, without the shell that ran it. */
export function formatCommand(command: unknown): string {
  if (typeof command === 'string') return command;
  const words = asArray(command).map((word) => asString(word) ?? '');
  return words.length === 3 && /^-(?:l?c|Command)$/.test(words[1] ?? '') ? (words[2] ?? '') : formatShellCommand(words);
}

/** The absolute form of `workdir`: a path, which may be relative to `cwd`, or a file URL. Defaults to `cwd`. */
export function resolveWorkdir(workdir: unknown, cwd: string | undefined): string | undefined {
  const directory = asString(workdir);
  if (!directory) return cwd;
  if (directory.startsWith('file:')) return ignoreErrors(() => fileURLToPath(directory)) ?? cwd;
  return resolveRecordedPath(directory, cwd);
}

/** By the rules of the system that wrote the transcript. Undefined if `file` is relative and `cwd` is unknown. */
function resolveRecordedPath(file: string, cwd: string | undefined): string | undefined {
  const paths = /^[A-Za-z]:[\\/]/.test(cwd ?? file) ? path.win32 : path.posix;
  return cwd || paths.isAbsolute(file) ? paths.resolve(cwd ?? '', file) : undefined;
}

/** The patch in a call to `apply_patch`, or in a shell call that only runs it. */
export function findPatch(call: JsonObject, args: JsonObject = parseCallArguments(call)): string | undefined {
  if (call.name === 'apply_patch') return asString(args.input ?? args.patch);
  const [program, patch] = asArray(args.command);
  if (program === 'apply_patch') return asString(patch);
  const command = formatCommand(args.cmd ?? args.command);
  return /^apply_patch\s*<</.test(command) ? command : undefined;
}

export function parsePatchedFiles(patch: string, cwd: string | undefined): PatchedFile[] {
  const resolvePath = (file: string): string => resolveRecordedPath(file.trim(), cwd) ?? file.trim();
  return [...patch.matchAll(PATCH_HEADER)].flatMap(([, verb = '', file = '', movedTo], section): PatchedFile[] => {
    if (!movedTo) return [{ path: resolvePath(file), change: verb.toLowerCase() as PatchedFile['change'], section }];
    return [
      { path: resolvePath(file), change: 'delete', section: -1 },
      { path: resolvePath(movedTo), change: 'add', section },
    ];
  });
}

export function getPatchSection(patch: string, section: number): string {
  const body = patch.split(/^\*\*\* (?:Add|Update|Delete) File: .*\n?/m).slice(1)[section] ?? '';
  return filterDiffLines(body.split(/^\*\*\* End Patch/m)[0] ?? '');
}

/** The diff of one entry in a `changes` map. */
export function getChangeDiff({ type, content, unified_diff: diff }: JsonObject): string {
  if (typeof diff === 'string') return filterDiffLines(diff.replace(/^--- .*\n\+\+\+ .*\n/, ''));
  return (asString(content) ?? '').replace(/\n$/, '').replace(/^/gm, type === 'delete' ? '-' : '+');
}

export function parseTasks(plan: unknown): Task[] {
  return asArray(plan).flatMap((entry) => {
    const { step, status } = asObject(entry);
    const taskStatus = status === 'completed' || status === 'in_progress' ? status : 'pending';
    return typeof step === 'string' ? [{ text: step, status: taskStatus }] : [];
  });
}

/** The most descriptive argument of a call to an unknown tool. */
export function getCallDetail(args: JsonObject): string {
  const candidates = [...DETAIL_KEYS.map((key) => args[key]), ...Object.values(args)];
  return candidates.map(asString).find(Boolean) ?? '';
}

function filterDiffLines(text: string): string {
  const lines = text.split('\n').filter((line) => /^(?:[-+ ]|@@)/.test(line));
  return lines.join('\n');
}
