import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { replaceAtomically } from './atomic-file.ts';
import { ignoreErrors } from './files.ts';

export function createPrivateDirectory(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  } catch (error) {
    // A recursive mkdir reports a read-only or full disk as ENOENT; a non-recursive one reports the actual error.
    let firstMissing = directory;
    while (!existsSync(path.dirname(firstMissing))) firstMissing = path.dirname(firstMissing);
    mkdirSync(firstMissing, { mode: 0o700 });
    throw error;
  }
}

/**
 * Atomically replaces a ccx file, with owner-only permissions by default. `durable` also flushes it to the disk.
 * Other programs' files go through an operation step instead, which preserves their mode and symlinks.
 */
export function writePrivateFile(
  file: string,
  content: string | Uint8Array,
  { durable = false, mode = 0o600 } = {},
): void {
  createPrivateDirectory(path.dirname(file));
  replaceAtomically(file, (temporaryPath) => writeFileSync(temporaryPath, content, { mode, flush: durable }));
}

/** For an optional `file`: ignores errors, such as a full or read-only disk. */
export function tryWriteFile(file: string, content: string): void {
  ignoreErrors(() => writePrivateFile(file, content));
}
