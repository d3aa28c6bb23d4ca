import path from 'node:path';
import { encodeLossless } from '../operations/lossless-text.ts';

/** Joins `segments` into bytes for `node:fs`, because a file name need not be UTF-8. */
export function joinPath(...segments: string[]): Buffer {
  return encodeLossless(path.join(...segments));
}

/** The parent directories of the relative path `file`, nearest first, ending with "." for the root. */
export function getAncestors(file: string): string[] {
  const parent = path.dirname(file);
  return parent === '.' ? [parent] : [parent, ...getAncestors(parent)];
}

/** Whether the relative path `file` stays inside the working tree and outside git's own directory. */
export function isWorkingTreePath(file: string): boolean {
  return file.split('/').every((segment) => !/^(?:\.{0,2}|\.git)$/i.test(segment));
}
