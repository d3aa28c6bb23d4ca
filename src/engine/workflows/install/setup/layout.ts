import { chmodSync, lstatSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readExactText, removeStepTempFiles, replaceText } from '../../../core/operations/file-step.ts';
import { editJsonc, formatJsonValue } from '../../../core/operations/json-edit.ts';
import { ignoreMissing, readText } from '../../../platform/files.ts';
import { isObject, type JsonObject, parseObject } from '../../../platform/json.ts';
import { createPrivateDirectory } from '../../../platform/write.ts';

const BOM = '\ufeff';

/** Runs `change`, in which an agent rewrites `file`, then restores the file's formatting and mode. */
export async function withPreservedLayout(file: string, change: () => Promise<unknown>): Promise<void> {
  createPrivateDirectory(path.dirname(file));
  // The copy is on disk, so that a recovery can restore the layout after a kill.
  replaceText(getBackupPath(file), readExactText(getBackupPath(file)), readExactText(file) ?? '', readFileMode(file));
  try {
    await change();
  } finally {
    restoreLayout(file);
  }
}

/** Completes `withPreservedLayout`, also one that was interrupted. Does nothing if none is pending. */
export function restoreLayout(file: string): void {
  const backupPath = getBackupPath(file);
  for (const written of [file, backupPath]) removeStepTempFiles({ path: written });
  const [before, after] = [readExactText(backupPath), readExactText(file)];
  if (before === undefined) return;
  if (after !== undefined && after !== before) {
    const restored = (file.endsWith('.json') ? restoreJsonLayout : restoreLineEndings)(before, after);
    if (restored !== after) replaceText(file, after, restored);
  }
  const mode = readFileMode(backupPath);
  if (after !== undefined && mode !== undefined && mode !== readFileMode(file)) chmodSync(file, mode);
  rmSync(backupPath);
}

export function removeIfEmpty(file: string): void {
  if (/^(?:\{\s*\})?$/.test(readText(file)?.trim() ?? '.') && lstatSync(file).isFile()) rmSync(file);
}

/** Claude Code rewrites the file in its own key order, so the differences in `after` are reapplied to `before`. */
export function restoreJsonLayout(before: string, after: string): string {
  let text = before.trim() ? before : '{}\n';
  const [previous, current] = [text, after].map((json) => parseObject(json.replace(BOM, '')));
  if (!previous || !current) return after;
  for (const [keys, value] of listDifferences(previous, current, [])) {
    text = editJsonc(text, '', keys, value === undefined ? undefined : formatJsonValue(text, value, keys.length));
  }
  return text;
}

/** Codex preserves comments and order, but not line endings or a byte order mark. */
export function restoreLineEndings(before: string, after: string): string {
  const bom = before.startsWith(BOM) && !after.startsWith(BOM) ? BOM : '';
  const isCrlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before);
  const text = bom + (isCrlf ? after.replace(/\r?\n/g, '\r\n') : after);
  return before && !before.endsWith('\n') ? text.replace(/\r?\n$/, '') : text;
}

function getBackupPath(file: string): string {
  return `${file}.ccx-layout`;
}

function readFileMode(file: string): number | undefined {
  return ignoreMissing(() => statSync(file).mode & 0o777);
}

// An object whose last key was removed is also removed.
function listDifferences(
  previous: JsonObject,
  current: JsonObject,
  parents: string[],
): [keys: string[], value: unknown][] {
  return [...new Set([...Object.keys(previous), ...Object.keys(current)])].flatMap((key): [string[], unknown][] => {
    const [previousValue, currentValue, keys] = [previous[key], current[key], [...parents, key]];
    if (isDeepStrictEqual(previousValue, currentValue)) return [];
    if (isDeepStrictEqual(currentValue, {})) return [[keys, undefined]];
    return isObject(previousValue) && isObject(currentValue)
      ? listDifferences(previousValue, currentValue, keys)
      : [[keys, currentValue]];
  });
}
