import { lstatSync, type Stats } from 'node:fs';
import path from 'node:path';
import { readGitRecords } from '../../core/working-tree/git.ts';
import { filterRepositories, listChangedPaths, readIndexEntries } from '../../core/working-tree/snapshot.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, tryListDirectory } from '../../platform/files.ts';
import { readGitOutput } from '../../platform/git.ts';
import { canonicalizePath, getCcxHome, isInside } from '../../platform/paths.ts';
import { findRepositoryRoot } from './repository.ts';

const MAX_WALKED_FILES = 5000;
const STATUS_TIMEOUT_MS = 30_000;
const FIELDS_BEFORE_PATH: Readonly<Record<string, number>> = { 1: 8, u: 10, '?': 1 };

/** The state of a directory's files at time `at`. */
export interface FileSnapshot {
  readonly cwd: string;
  readonly root: string;
  readonly inGit: boolean;
  readonly at: number;
  readonly head?: string;
  /**
   * Size, mtime and mode by relative path: in git only of the files that differ from `head` or that git does not report
   * on. Undefined when unknown.
   */
  readonly revisions?: ReadonlyMap<string, string>;
  readonly skippedDirectories: readonly string[];
}

export async function createFileSnapshot(ctx: Context, cwd: string, previous?: FileSnapshot): Promise<FileSnapshot> {
  const at = Date.now();
  const [gitRoot, status] = await Promise.all([
    previous?.root ?? findRepositoryRoot(ctx, cwd),
    previous?.inGit === false ? undefined : readGitStatus(ctx, cwd),
  ]);
  const root = gitRoot ?? canonicalizePath(cwd);
  const inGit = previous?.inGit ?? gitRoot !== undefined;
  const walkedPaths = inGit ? await listUnreportedPaths(ctx, root).catch(() => undefined) : ['./'];
  const walked = walkedPaths && walkPaths(root, walkedPaths);
  const reportedFiles = inGit ? status && (await expandNestedRepositories(ctx, root, status.files)) : [];
  const files = reportedFiles && walked && [...reportedFiles, ...walked.files];
  const revisions = files && new Map(files.map((file) => [file, readFileRevision(path.join(root, file))]));
  return { cwd, root, inGit, at, head: status?.head, revisions, skippedDirectories: walked?.skippedDirectories ?? [] };
}

/**
 * The files that changed on disk since `before`, committed or not. The agent's own `edits` add those in
 * `skippedDirectories`, if their ctime confirms them. `complete` is false if only `edits` were available.
 */
export async function listChangesSince(
  ctx: Context,
  before: FileSnapshot,
  edits: Iterable<string>,
): Promise<{ files: string[]; complete: boolean; skippedDirectories: string[] }> {
  const { root, revisions } = before;
  const after = revisions && (await createFileSnapshot(ctx, before.cwd, before));
  const changed = new Set<string>();
  if (revisions && after?.revisions) {
    for (const file of [
      ...revisions.keys(),
      ...after.revisions.keys(),
      ...(await listCommittedPaths(ctx, before, after)),
    ]) {
      // A file in a directory that only the second walk entered has no previous state.
      if (!revisions.has(file) && before.skippedDirectories.some((directory) => file.startsWith(directory))) {
        if ((readFileStats(path.join(root, file))?.ctimeMs ?? before.at) < before.at) continue;
      }
      if (revisions.get(file) !== readFileRevision(path.join(root, file))) changed.add(file);
    }
  }
  for (const edit of edits) {
    const file = canonicalizePath(path.resolve(before.cwd, edit));
    if ((readFileStats(file)?.ctimeMs ?? 0) >= before.at)
      changed.add(isInside(file, root) ? path.relative(root, file) : file);
  }
  const ccxDirectory = canonicalizePath(getCcxHome(ctx));
  const files = [...changed].filter(
    (file) => isInside(root, ccxDirectory) || !isInside(path.join(root, file), ccxDirectory),
  );
  const skippedDirectories = [...new Set([...before.skippedDirectories, ...(after?.skippedDirectories ?? [])])];
  return { files: files.sort(), complete: after?.revisions !== undefined, skippedDirectories };
}

async function readGitStatus(ctx: Context, cwd: string): Promise<{ head?: string; files: string[] } | undefined> {
  const args = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '-uall'];
  const records = (await readGitOutput(ctx, cwd, args, STATUS_TIMEOUT_MS))?.split('\0');
  if (!records) return undefined;
  const files = records.flatMap((record) => {
    const fieldCount = FIELDS_BEFORE_PATH[record.charAt(0)];
    return fieldCount ? record.split(' ').slice(fieldCount).join(' ') : [];
  });
  return { head: /^# branch\.oid (\w+)$/.exec(records[0] ?? '')?.[1], files };
}

/** `git status` reports a submodule or nested repository as one path. Replaces it with its own changed `files`. */
async function expandNestedRepositories(ctx: Context, root: string, files: readonly string[]): Promise<string[]> {
  const expandedFiles = new Set(files);
  for (const repository of filterRepositories(root, files)) {
    const nestedRoot = path.join(root, repository);
    const status = await readGitStatus(ctx, nestedRoot);
    if (!status?.files.length) continue;
    for (const name of [repository, `${repository}/`]) expandedFiles.delete(name);
    for (const file of await expandNestedRepositories(ctx, nestedRoot, status.files))
      expandedFiles.add(`${repository}/${file}`);
  }
  return [...expandedFiles];
}

async function listCommittedPaths(ctx: Context, before: FileSnapshot, { head }: FileSnapshot): Promise<string[]> {
  if (!head || head === before.head) return [];
  if (before.head) return listChangedPaths(ctx, before.root, before.head, head).catch(() => []);
  return readGitRecords(ctx, before.root, ['ls-tree', '-r', '-z', '--name-only', head]).catch(() => []);
}

/** The paths whose changes `git status` does not report, in nested repositories too. A directory ends with a slash. */
async function listUnreportedPaths(ctx: Context, root: string): Promise<string[]> {
  const listOthers = (...flags: string[]): Promise<string[]> =>
    readGitRecords(ctx, root, ['ls-files', '-z', '--others', '--exclude-standard', ...flags]);
  const [ignored, untracked, { hiddenFiles, gitlinks }] = await Promise.all([
    listOthers('--ignored', '--directory'),
    listOthers(),
    readIndexEntries(ctx, root),
  ]);
  const lists = [ignored, hiddenFiles];
  for (const repository of filterRepositories(root, [...gitlinks.keys(), ...untracked])) {
    const nestedPaths = await listUnreportedPaths(ctx, path.join(root, repository));
    lists.push(nestedPaths.map((file) => `${repository}/${file}`));
  }
  return lists.flat();
}

/**
 * The files under `paths`, and the directories that were skipped: hidden ones, dependencies, and those past the limit.
 */
function walkPaths(root: string, paths: readonly string[]): { files: string[]; skippedDirectories: string[] } {
  const files = paths.filter((file) => !file.endsWith('/'));
  const directories = paths.filter((file) => file.endsWith('/'));
  const skippedDirectories: string[] = [];
  for (const [index, directory] of directories.entries()) {
    if (files.length + index > MAX_WALKED_FILES || /^(?:\..|node_modules$)/.test(path.basename(directory))) {
      skippedDirectories.push(directory);
      continue;
    }
    for (const entry of tryListDirectory(path.join(root, directory))) {
      const file = path.join(directory, entry.name);
      if (entry.isDirectory()) directories.push(`${file}/`);
      else files.push(file);
    }
  }
  return { files, skippedDirectories };
}

function readFileRevision(file: string): string {
  const stats = readFileStats(file);
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.mode}` : 'absent';
}

function readFileStats(file: string): Stats | undefined {
  return ignoreErrors(() => lstatSync(file, { throwIfNoEntry: false }));
}
