import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, isExistingDirectory } from '../../platform/files.ts';
import { GIT_OPTIONS, GIT_VARIABLES } from '../../platform/git.ts';
import { findWorkingTree } from '../../platform/project.ts';
import { getLastLine } from '../../platform/text.ts';
import { t } from './messages.ts';

export interface ChangeCounts {
  readonly files: number;
  readonly insertions: number;
  readonly deletions: number;
}

const NO_CHANGES: ChangeCounts = { files: 0, insertions: 0, deletions: 0 };
const GIT_TIMEOUT_MS = 10_000;
const MAX_SHELL_COUNT = 4;
/** Beyond this total, an untracked file counts as a file without lines, like a binary one. */
const MAX_UNTRACKED_BYTES = 16 * 1024 * 1024;
const GIT = `git ${GIT_OPTIONS.join(' ')}`;
const DIFF = `${GIT} diff-index -M --shortstat --no-ext-diff --no-textconv`;
// Before the first commit, the base is the empty tree.
const DIFF_COMMAND = `${DIFF} HEAD -- || ${DIFF} "$(git hash-object -t tree /dev/null)" --`;
// Untracked entries are listed last, so the first entry shows whether there is a diff.
const CHANGES_COMMAND = `entries=$(${GIT} status --porcelain --untracked-files=all --no-renames) &&
  printf '%s\\0' "$entries" && case $entries in '' | '??'*) ;; *) ${DIFF_COMMAND} ;; esac`;

/** The uncommitted changes, untracked files included, in the working tree of each of `directories`. Zero outside git. */
export type ReadChangeCounts = (directories: readonly string[]) => Promise<Map<string, ChangeCounts>>;

/** Starts git in `likelyDirectories` at once, so that it runs while the caller lists the sessions. */
export function createChangeCountReader(ctx: Context, likelyDirectories: readonly string[] = []): ReadChangeCounts {
  const roots = new Map<string, string | undefined>();
  const resultsByRoot = new Map<string | undefined, Promise<GitResults>>();
  const startGit = (directories: readonly string[]): void => {
    const newRoots = [...new Set(directories.map((directory) => roots.getOrInsertComputed(directory, findRoot)))]
      .filter((root) => root !== undefined)
      .filter((root) => !resultsByRoot.has(root));
    const results = runInEach(ctx, newRoots);
    for (const root of newRoots) resultsByRoot.set(root, results);
  };
  const readCounts = async (root: string | undefined): Promise<ChangeCounts> => {
    const result = root && (await resultsByRoot.get(root))?.get(root);
    if (!result) return NO_CHANGES;
    if ('output' in result) return parseCounts(root, result.output);
    ctx.warn?.(t.changesFailed(root, result.error));
    return NO_CHANGES;
  };
  startGit(likelyDirectories);
  return async (directories) => {
    startGit(directories);
    const countsByRoot = new Map<string | undefined, Promise<ChangeCounts>>();
    const counts = new Map<string, ChangeCounts>();
    for (const directory of new Set(directories))
      counts.set(directory, await countsByRoot.getOrInsertComputed(roots.get(directory), readCounts));
    return counts;
  };
}

function findRoot(directory: string): string | undefined {
  return isExistingDirectory(directory) ? findWorkingTree(directory)?.root : undefined;
}

/** `output` is the status entries, a NUL and the summary of the diff. */
function parseCounts(root: string, output: string): ChangeCounts {
  const [entries = '', summary = ''] = output.split('\0');
  const untracked = entries
    .split('\n')
    .flatMap((entry) => (entry.startsWith('?? ') ? unquotePath(entry.slice('?? '.length)) : []));
  const parseCount = (noun: string): number => Number(new RegExp(`(\\d+) ${noun}`).exec(summary)?.[1] ?? 0);
  return {
    files: parseCount('file') + untracked.length,
    insertions: parseCount('insertion') + countLines(untracked.map((file) => path.join(root, file))),
    deletions: parseCount('deletion'),
  };
}

/** Git quotes a path as a C string, which is also JSON unless it contains a rare control character. */
function unquotePath(text: string): string {
  return (text.startsWith('"') && ignoreErrors(() => JSON.parse(text) as string)) || text;
}

/** By root. */
type GitResults = ReadonlyMap<string, GitResult>;
type GitResult = { readonly output: string } | { readonly error: string };

/** Starting a program from Node costs more than these commands do, so a few shells start them all. */
async function runInEach(ctx: Context, roots: readonly string[]): Promise<GitResults> {
  const script = `for root; do cd "$root" && ${CHANGES_COMMAND}; printf '\\0/%s\\0' $?; done`;
  const options = { env: { ...ctx.env, ...GIT_VARIABLES, LC_ALL: 'C' }, timeoutMs: GIT_TIMEOUT_MS };
  const batches = Map.groupBy(roots, (_, index) => index % MAX_SHELL_COUNT).values();
  const results = batches.map(async (batch) => {
    const { stdout, stderr } = await ctx.run(['sh', '-c', script, 'sh', ...batch], options);
    const parts = stdout.split(/\0\/(\d+)\0/);
    return batch.map((root, index) => {
      const [output = '', exitCode] = parts.slice(2 * index, 2 * index + 2);
      return [root, exitCode === '0' ? { output } : { error: getLastLine(stderr) }] as const;
    });
  });
  return new Map<string, GitResult>((await Promise.all(results)).flat());
}

function countLines(files: readonly string[]): number {
  let remainingBytes = MAX_UNTRACKED_BYTES;
  let lineCount = 0;
  for (const file of files) {
    const stats = ignoreErrors(() => lstatSync(file));
    if (!stats?.isFile() || stats.size > remainingBytes) continue;
    remainingBytes -= stats.size;
    const bytes = ignoreErrors(() => readFileSync(file));
    if (!bytes || bytes.includes(0)) continue;
    for (let offset = 0; offset < bytes.length; offset = bytes.indexOf(10, offset) + 1 || bytes.length) lineCount += 1;
  }
  return lineCount;
}
