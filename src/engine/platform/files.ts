import { closeSync, type Dirent, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { getErrorCode } from './errors.ts';
import { asObject, type JsonObject } from './json.ts';

/** A file's text without its byte order mark, or undefined when there is no such file. */
export function readText(file: string): string | undefined {
  return ignoreMissing(() => new TextDecoder().decode(readFileSync(file)));
}

/** Another program's JSON, or undefined if `file` is missing, unreadable or partially written. */
export function tryReadJson(file: string): unknown {
  return ignoreErrors(() => JSON.parse(readText(file) ?? ''));
}

/** `tryReadJson` for an object. Empty if `file` holds none. */
export function tryReadObject(file: string): JsonObject {
  return asObject(tryReadJson(file));
}

export function listDirectory(directory: string): Dirent[] {
  return ignoreMissing(() => readdirSync(directory, { withFileTypes: true })) ?? [];
}

/** Like `listDirectory`, but also empty on a read error, so that a scan continues. */
export function tryListDirectory(directory: string, onError?: (error: unknown) => void): Dirent[] {
  try {
    return listDirectory(directory);
  } catch (error) {
    onError?.(error);
    return [];
  }
}

export function isExistingDirectory(file: string): boolean {
  return ignoreMissing(() => statSync(file, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}

/** Like `isExistingDirectory`, but also false on a read error, so that a scan continues. */
export function isAccessibleDirectory(file: string): boolean {
  return ignoreErrors(() => isExistingDirectory(file)) ?? false;
}

export function ignoreMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT' || getErrorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Returns undefined if `read` throws. For optional data, such as another program's files. */
export function ignoreErrors<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function openFile(file: string, flags = 'r'): Disposable & { readonly descriptor: number } {
  const descriptor = openSync(file, flags);
  return { descriptor, [Symbol.dispose]: () => closeSync(descriptor) };
}

/** Undefined unless `file` is an accessible regular file. */
export function statFile(file: string): { path: string; size: number; mtimeMs: number } | undefined {
  const stats = ignoreErrors(() => statSync(file, { throwIfNoEntry: false }));
  return stats?.isFile() ? { path: file, size: stats.size, mtimeMs: stats.mtimeMs } : undefined;
}
