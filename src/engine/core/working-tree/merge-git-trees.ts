import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
import { ContentStore } from './content-store.ts';
import { type Entry, TreeReader } from './entry.ts';
import { createTempDirectory, encodePathList, execGit, parseListing, readGitRecords } from './git.ts';
import { type Edit, mergeTree, type TreeMerge } from './merge-tree.ts';
import { formatPaths, t } from './messages.ts';
import { getAncestors } from './paths.ts';
import { listChangedPaths, readGitlinks } from './snapshot.ts';

export interface TreePair {
  readonly baseTree: string;
  readonly targetTree: string;
}

/** Merges the difference between two git trees into the working tree under `root`, in memory. */
export async function mergeGitTrees(ctx: Context, root: string, trees: TreePair): Promise<TreeMerge> {
  const contents = new ContentStore();
  const edits = await readEdits(ctx, root, contents, trees);
  const merge = await mergeTree(ctx, root, contents, edits);
  if (merge.conflicts.length === 0) return merge;

  const unmodifiedPaths = await findUnmodifiedPaths(ctx, root, trees.baseTree, merge.conflicts);
  const tree = new TreeReader(root, contents);
  const rebaseEdit = (edit: Edit): Edit => {
    if (!unmodifiedPaths.has(edit.path)) return edit;
    const current = tree.readEntry(edit.path);
    return { ...edit, base: current && { ...current, mode: edit.base?.mode } };
  };
  return mergeTree(ctx, root, contents, edits.map(rebaseEdit));
}

/** The changes that only the index can hold: submodule commits, and deletions outside a sparse checkout. */
export async function listIndexOnlyPaths(
  ctx: Context,
  root: string,
  { baseTree, targetTree }: TreePair,
): Promise<string[]> {
  const baseGitlinks = await readGitlinks(ctx, root, baseTree);
  const gitlinks = [...(await readGitlinks(ctx, root, targetTree))].filter(
    ([file, commit]) => baseGitlinks.get(file) !== commit,
  );
  const deletedPaths = await listChangedPaths(ctx, root, baseTree, targetTree, 'D');
  const indexRecords = new Set(await readGitRecords(ctx, root, ['ls-files', '-t', '-z']));
  return [...gitlinks.map(([file]) => file), ...deletedPaths.filter((file) => indexRecords.has(`S ${file}`))];
}

/** The difference between two git trees, with contents as git checks them out under `root`. */
export async function readEdits(
  ctx: Context,
  root: string,
  contents: ContentStore,
  { baseTree, targetTree }: TreePair,
): Promise<Edit[]> {
  const bases = await checkOutChangedFiles(ctx, root, contents, baseTree, targetTree);
  const targets = await checkOutChangedFiles(ctx, root, contents, targetTree, baseTree);
  const renameArguments = ['diff-tree', '-r', '-z', '--name-status', '--find-renames', '--diff-filter=R'];
  const fields = await readGitRecords(ctx, root, [...renameArguments, baseTree, targetTree]);
  const renames = new Map(fields.flatMap((file, index) => (index % 3 === 1 ? [[file, fields[index + 1]]] : [])));

  // Like git, remove a directory that the deletions leave empty, except the current one.
  const parents = [...bases.keys()].flatMap((file) => (targets.has(file) ? [] : getAncestors(file).slice(0, -1)));
  for (const directory of new Set(parents)) {
    if (!isInside(ctx.cwd, path.join(root, directory))) bases.set(directory, { type: 'directory' });
  }
  return [...new Set([...bases.keys(), ...targets.keys()])].map((file) => ({
    path: file,
    base: bases.get(file),
    target: targets.get(file),
    renamedTo: renames.get(file),
  }));
}

/** Reads the files of `tree` that differ from `otherTree`, after line-ending conversion and smudge filters. */
async function checkOutChangedFiles(
  ctx: Context,
  root: string,
  contents: ContentStore,
  tree: string,
  otherTree: string,
): Promise<Map<string, Entry | undefined>> {
  using directory = createTempDirectory(ctx);
  const indexFile = path.join(directory.path, 'index');
  const outputDirectory = path.join(directory.path, 'files/');
  const files = await listChangedPaths(ctx, root, otherTree, tree, 'AMT');
  await execGit(ctx, root, ['read-tree', tree], { indexFile });
  const input = encodePathList(files);
  await execGit(ctx, root, ['checkout-index', `--prefix=${outputDirectory}`, '-z', '--stdin'], { indexFile, input });
  const output = new TreeReader(outputDirectory, contents);
  // A missing entry would be merged as a deletion.
  const missingFiles = files.filter((file) => !output.readEntry(file));
  if (missingFiles.length > 0) throw new UserError(t.gitFailed('checkout-index', formatPaths(missingFiles)));
  return new Map(files.map((file) => [file, output.readEntry(file)]));
}

/**
 * The `paths` that differ from `baseTree` only in how they are checked out: outside a sparse checkout, or with mixed
 * line endings or a stale `$Id$`. A clean filter can hide real content, so a path that has one does not count.
 */
async function findUnmodifiedPaths(
  ctx: Context,
  root: string,
  baseTree: string,
  paths: readonly string[],
): Promise<Set<string>> {
  const tree = new TreeReader(root);
  const baseEntries = parseListing(await readGitRecords(ctx, root, ['ls-tree', '-r', '-z', baseTree]));
  const indexEntries = parseListing(await readGitRecords(ctx, root, ['ls-files', '-t', '--stage', '-z']));
  using directory = createTempDirectory(ctx);
  const indexFile = path.join(directory.path, 'index');
  const files = paths.filter((file) => tree.readEntry(file)?.type === 'file');
  const input = encodePathList(files);
  await execGit(ctx, root, ['update-index', '--add', '--info-only', '-z', '--stdin'], { indexFile, input });
  const diskEntries = parseListing(await readGitRecords(ctx, root, ['ls-files', '--stage', '-z'], { indexFile }));
  const attributeFields = await readGitRecords(ctx, root, ['check-attr', '-z', '--stdin', 'filter'], { input });
  const unfiltered = new Set(files.filter((_, index) => attributeFields[index * 3 + 2] === 'unspecified'));

  return new Set(
    paths.filter((file) => {
      const baseId = baseEntries.get(file)?.[2];
      if (tree.hasPath(file)) return unfiltered.has(file) && diskEntries.get(file)?.[1] === baseId;
      const [tag, , indexId] = indexEntries.get(file) ?? [];
      return tag === 'S' && indexId === baseId;
    }),
  );
}
