import { readdirSync, renameSync, rmdirSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../platform/errors.ts';
import { type Change, type Entry, hasSameContent, isDirectory, isSameEntry, readEntry, TreeReader } from './entry.ts';
import { flushDirectories, flushFiles } from './flush.ts';
import type { TreeMerge } from './merge-tree.ts';
import { formatPaths, t } from './messages.ts';
import { getAncestors, joinPath } from './paths.ts';
import { findStagedEntry, getTempName, stageBackup, stageEntry } from './staging.ts';

interface WriteOptions {
  /** False when reverting an interrupted change, which must succeed on a full disk. */
  readonly createBackups: boolean;
  /** Called after staging, before the first path changes. */
  readonly onStaged?: () => Promise<void>;
}

/** Stages `merge.changes`, renames them into the tree and verifies them. The caller removes the temporary files. */
export async function writeChanges(merge: TreeMerge, { createBackups, onStaged }: WriteOptions): Promise<void> {
  const { root, contents, changes } = merge;
  const tree = new TreeReader(root);
  const changedPaths = new Set(changes.map((change) => change.path));
  const getTempFile = (file: string, entry: Entry): Buffer => {
    const isStable = (directory: string): boolean =>
      !changedPaths.has(directory) && isDirectory(tree.readEntry(directory));
    return joinPath(root, getAncestors(file).find(isStable) ?? '.', getTempName(file, entry));
  };

  const stagedFiles = new Map<Change, Buffer>();
  for (const change of changes) {
    const { path: file, before, after } = change;
    if (!after) continue;
    const existingFile = findStagedEntry(tree, file, after);
    const stagedFile = existingFile ?? getTempFile(file, after);
    if (!existingFile) stageEntry(stagedFile, after, contents);
    stagedFiles.set(change, stagedFile);
    if (createBackups && before && !needsRemoval(change))
      stageBackup(joinPath(root, file), getTempFile(file, before), before, contents);
  }
  await flushFiles([...stagedFiles].flatMap(([{ after }, file]) => (after?.type === 'file' ? [file] : [])));
  assertUnmodified(merge);
  await onStaged?.();

  // Removals come first, children before parents: a new name may differ from an old one only in case.
  for (const change of changes.toReversed()) {
    if (!change.before || !needsRemoval(change)) continue;
    const file = resolveUnmodified(root, change.path, change.before);
    if (createBackups) renameSync(file, getTempFile(change.path, change.before));
    else if (isDirectory(change.before)) rmdirSync(file);
    else unlinkSync(file);
  }
  for (const [change, stagedFile] of stagedFiles) {
    renameSync(stagedFile, resolveUnmodified(root, change.path, needsRemoval(change) ? undefined : change.before));
  }

  const writtenTree = new TreeReader(root);
  const mismatches = changes.filter((change) => !hasSameContent(writtenTree.readEntry(change.path), change.after));
  if (mismatches.length > 0) throw new UserError(t.verificationFailed(formatPaths(mismatches.map(({ path }) => path))));
  const parents = new Set(changes.map((change) => path.dirname(change.path)));
  await flushDirectories(
    [...parents]
      .filter((parent) => parent === '.' || isDirectory(writtenTree.readEntry(parent)))
      .map((parent) => joinPath(root, parent)),
  );
}

/** Throws if a path of `changes` is no longer as it was when the merge was planned. */
export function assertUnmodified({ root, changes }: TreeMerge): void {
  const tree = new TreeReader(root);
  const changedPaths = new Set(changes.map((change) => change.path));
  const hasParent = (file: string): boolean => {
    const parent = path.dirname(file);
    return parent === '.' || changedPaths.has(parent) || isDirectory(tree.readEntry(parent));
  };
  const modifiedPaths = changes
    .filter((change) => !hasParent(change.path) || !isSameEntry(tree.readEntry(change.path), change.before))
    .map((change) => change.path);
  if (modifiedPaths.length > 0) throw new UserError(t.modifiedSincePlan(formatPaths(modifiedPaths)), t.runAgain);
}

/** Whether the old entry must be moved away, because no rename can replace it. */
function needsRemoval({ before, after }: Change): boolean {
  return !after || isDirectory(before) || isDirectory(after);
}

/** The absolute path of `file`, checked again immediately before it is overwritten or removed. */
function resolveUnmodified(root: string, file: string, expected: Entry | undefined): Buffer {
  const absolutePath = joinPath(root, file);
  if (
    !isSameEntry(readEntry(absolutePath), expected) ||
    (isDirectory(expected) && readdirSync(absolutePath).length > 0)
  )
    throw new UserError(t.modifiedSincePlan(formatPaths([file])), t.runAgain);
  return absolutePath;
}
