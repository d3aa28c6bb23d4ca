// Every new entry, and a backup of every old one, is a temporary file on the same filesystem before the tree changes.
// Applying and reverting are then only renames, which need no free space. A temporary file is named after the path and
// entry that it holds, so a revert finds the backups of an interrupted change as its own staged entries.
import { chmodSync, linkSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../../platform/files.ts';
import { type ContentStore, hashContent } from './content-store.ts';
import { type Change, type Entry, isSameEntry, readEntry, TreeReader } from './entry.ts';
import { getAncestors, joinPath } from './paths.ts';

const TEMP_NAME = /^\.ccx-[0-9a-f]{24}\.tmp$/;

export function getTempName(file: string, { type, hash, mode }: Entry): string {
  return `.ccx-${hashContent(JSON.stringify([file, type, hash, mode])).slice(0, 24)}.tmp`;
}

/** Finds a complete temporary file with `entry` for `file` in one of its parent directories. */
export function findStagedEntry(tree: TreeReader, file: string, entry: Entry): Buffer | undefined {
  const name = getTempName(file, entry);
  const candidates = getAncestors(file).map((directory) => path.join(directory, name));
  const match = candidates.find((candidate) => isSameEntry(tree.readEntry(candidate), entry));
  return match === undefined ? undefined : joinPath(tree.root, match);
}

export function stageEntry(tempFile: Buffer, { type, hash = '', mode }: Entry, contents: ContentStore): void {
  rmSync(tempFile, { force: true, recursive: true });
  if (type === 'symlink') symlinkSync(contents.read(hash), tempFile);
  else if (type === 'directory') mkdirSync(tempFile);
  else writeFileSync(tempFile, contents.read(hash), { mode, flag: 'wx' });
  // The umask applies to a new file. Filesystems without permission bits reject the call.
  if (mode !== undefined) ignoreErrors(() => chmodSync(tempFile, mode));
}

/** A hard link also preserves the owner and timestamps, but not every filesystem has them. */
export function stageBackup(file: Buffer, tempFile: Buffer, entry: Entry, contents: ContentStore): void {
  if (entry.type === 'file') ignoreErrors(() => linkSync(file, tempFile));
  if (!isSameEntry(readEntry(tempFile), entry)) stageEntry(tempFile, entry, contents);
}

/** Deletes the temporary files in the parent directories of `changes`, except those with `retainedNames`. */
export function removeTempFiles(root: string, changes: readonly Change[], retainedNames = new Set<string>()): void {
  const tree = new TreeReader(root);
  for (const directory of new Set(changes.flatMap((change) => getAncestors(change.path)))) {
    for (const name of tree.listDirectory(directory)) {
      if (TEMP_NAME.test(name) && !retainedNames.has(name))
        rmSync(joinPath(root, directory, name), { force: true, recursive: true });
    }
  }
}
