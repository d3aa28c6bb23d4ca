import { lstatSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { getErrorCode } from '../../platform/errors.ts';
import { ignoreMissing } from '../../platform/files.ts';

/** `directory` and its ancestors, as far as they do not exist, deepest first. */
export function listMissingDirectories(directory: string): string[] {
  if (ignoreMissing(() => lstatSync(directory))) return [];
  return [directory, ...listMissingDirectories(path.dirname(directory))];
}

/** Removes those of `directories` that are empty, children before their parents. */
export function removeEmptyDirectories(directories: readonly string[] = []): void {
  for (const directory of directories.toSorted().reverse()) {
    try {
      ignoreMissing(() => rmdirSync(directory));
    } catch (error) {
      if (getErrorCode(error) !== 'ENOTEMPTY') throw error;
    }
  }
}
