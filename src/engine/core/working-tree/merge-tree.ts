import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import type { ContentStore } from './content-store.ts';
import { type Change, type Entry, isDirectory, isSameEntry, TreeReader } from './entry.ts';
import { mergeFile } from './merge-file.ts';
import { getAncestors, isWorkingTreePath } from './paths.ts';

/** A requested change of one path, from `base` to `target`. The path may have been modified since `base`. */
export interface Edit {
  readonly path: string;
  readonly base?: Entry;
  readonly target?: Entry;
  /** For a deleted file, the added path that receives its local modifications. */
  readonly renamedTo?: string;
}

export interface TreeMerge {
  readonly root: string;
  readonly contents: ContentStore;
  /** The exact transitions from the current tree, parents first. They exclude `conflicts`. */
  readonly changes: readonly Change[];
  readonly conflicts: readonly string[];
}

/** The merged entry of each path that differs from the current tree. */
type Results = Map<string, Entry | undefined>;

/** Merges `edits` into the tree under `root`, in memory. `contents` must hold their bases and targets. */
export async function mergeTree(
  ctx: Context,
  root: string,
  contents: ContentStore,
  edits: readonly Edit[],
): Promise<TreeMerge> {
  const tree = new TreeReader(root, contents);
  const conflicts = new Set(edits.map((edit) => edit.path).filter((file) => !isWorkingTreePath(file)));
  const validEdits = edits.filter((edit) => !conflicts.has(edit.path));
  const results = await mergeFiles(ctx, tree, contents, validEdits, conflicts);
  const requiredDirectories = addDirectories(tree, validEdits, results, conflicts);
  removeDirectories(tree, validEdits, results, requiredDirectories, conflicts);
  const changes = [...results.keys()].sort().map((file) => ({
    path: file,
    before: tree.readEntry(file),
    after: results.get(file),
  }));
  return { root, contents, changes, conflicts: [...conflicts].sort() };
}

/** Merges all but directories, which count as absent here. */
async function mergeFiles(
  ctx: Context,
  tree: TreeReader,
  contents: ContentStore,
  edits: readonly Edit[],
  conflicts: Set<string>,
): Promise<Results> {
  const omitDirectory = (entry: Entry | undefined): Entry | undefined => (isDirectory(entry) ? undefined : entry);
  const editsByPath = new Map(edits.map((edit) => [edit.path, edit]));
  const results: Results = new Map();
  const renamedEntries: Results = new Map();
  for (const edit of edits) {
    const [base, current, target] = [edit.base, tree.readEntry(edit.path), edit.target].map(omitDirectory);
    let merged = await mergeFile(ctx, contents, { base, current, target });
    if (merged === 'conflict' && edit.renamedTo !== undefined && !omitDirectory(tree.readEntry(edit.renamedTo))) {
      const renamed = await mergeFile(ctx, contents, {
        base,
        current,
        target: editsByPath.get(edit.renamedTo)?.target,
      });
      if (renamed !== 'conflict') {
        renamedEntries.set(edit.renamedTo, renamed);
        merged = undefined;
      }
    }
    const isUserSymlink = (directory: string): boolean =>
      tree.readEntry(directory)?.type === 'symlink' && !editsByPath.get(directory)?.target?.hash;
    // The file still exists behind the symlink, where it cannot be deleted.
    const isUnreachable = base && !target && getAncestors(edit.path).some(isUserSymlink);
    if (merged === 'conflict' || isUnreachable) conflicts.add(edit.path);
    else if (!isSameEntry(merged, current)) results.set(edit.path, merged);
  }
  return new Map([...results, ...renamedEntries]);
}

/** Adds the missing directories to `results`, and returns every directory that the merged tree requires. */
function addDirectories(
  tree: TreeReader,
  edits: readonly Edit[],
  results: Results,
  conflicts: Set<string>,
): Set<string> {
  const targets = new Map(edits.filter(({ target }) => isDirectory(target)).map((edit) => [edit.path, edit.target]));
  const getMergedEntry = (file: string): Entry | undefined =>
    results.has(file) ? results.get(file) : tree.readEntry(file);
  const required = new Set<string>();
  const writtenFiles = [...results.keys()].filter((file) => results.get(file));
  for (const file of [...targets.keys(), ...writtenFiles]) {
    const directories = [...(targets.has(file) ? [file] : []), ...getAncestors(file).slice(0, -1)];
    if (directories.map(getMergedEntry).some((entry) => entry && !isDirectory(entry))) {
      conflicts.add(file);
      results.delete(file);
      continue;
    }
    for (const directory of directories) {
      required.add(directory);
      if (!getMergedEntry(directory)) results.set(directory, targets.get(directory) ?? { type: 'directory' });
    }
  }
  return required;
}

/** Removes a directory only if the merge leaves it empty. */
function removeDirectories(
  tree: TreeReader,
  edits: readonly Edit[],
  results: Results,
  requiredDirectories: ReadonlySet<string>,
  conflicts: Set<string>,
): void {
  const deletedPaths = new Set([...results.keys()].filter((file) => !results.get(file)).map(normalizePath));
  const childrenFirst = edits.toSorted((left, right) => right.path.length - left.path.length);
  for (const { path: directory, base } of childrenFirst) {
    const replacement = results.get(directory);
    if (!isDirectory(tree.readEntry(directory)) || !(replacement || isDirectory(base))) continue;
    const isEmpty = [...tree.listDirectory(directory)].every((name) =>
      deletedPaths.has(normalizePath(path.join(directory, name))),
    );
    if (isEmpty && !requiredDirectories.has(directory)) {
      results.set(directory, replacement);
      deletedPaths.add(normalizePath(directory));
    } else if (results.delete(directory)) conflicts.add(directory);
  }
}

function normalizePath(file: string): string {
  return file.normalize('NFC');
}
