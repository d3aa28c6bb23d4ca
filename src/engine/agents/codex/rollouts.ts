import { existsSync } from 'node:fs';
import path from 'node:path';
import { isAccessibleDirectory, tryListDirectory } from '../../platform/files.ts';

/** The ids in a rollout's file name. A rewind starts a new rollout of the same thread. */
export interface RolloutFile {
  readonly path: string;
  readonly threadId: string;
  readonly rolloutId: string;
}

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const NAME = new RegExp(`(?:^|/)rollout-[^/]*?(${UUID})(?:_(${UUID}))?\\.jsonl(?:\\.zst)?$`, 'i');
const ROLLOUT_DIRECTORIES = ['sessions', 'archived_sessions'];
// Year, month and day, plus a margin. The limit also terminates symlink cycles.
const MAX_DEPTH = 5;

export function getRolloutDirectories(codexDir: string): string[] {
  return ROLLOUT_DIRECTORIES.map((name) => path.join(codexDir, name));
}

export function parseRolloutPath(file: string): RolloutFile | undefined {
  const [, threadId, rolloutId] = NAME.exec(file) ?? [];
  return threadId ? { path: file, threadId, rolloutId: rolloutId ?? threadId } : undefined;
}

export function isCompressed(file: string): boolean {
  return file.endsWith('.zst');
}

export function isArchived(file: string): boolean {
  return path.basename(path.dirname(file)) === 'archived_sessions';
}

/** A home's rollouts whose thread id starts with `idPrefix`, including previous and compressed files of a thread. */
export function listRollouts(codexDir: string, onError?: (error: unknown) => void, idPrefix = ''): RolloutFile[] {
  const rollouts: RolloutFile[] = [];
  for (const directory of getRolloutDirectories(codexDir))
    collectRollouts(directory, MAX_DEPTH, rollouts, onError, idPrefix);
  return rollouts;
}

/** The file that each thread appends to. Rollout ids sort by time. */
export function selectCurrentRollouts(rollouts: readonly RolloutFile[]): Map<string, RolloutFile> {
  const getRank = ({ threadId, rolloutId, path: file }: RolloutFile): string =>
    `${rolloutId === threadId ? 0 : 1}${rolloutId}${isArchived(file) ? 0 : 1}${isCompressed(file) ? 0 : 1}`;
  const current = new Map<string, RolloutFile>();
  for (const rollout of rollouts) {
    const other = current.get(rollout.threadId);
    if (!other || getRank(rollout) > getRank(other)) current.set(rollout.threadId, rollout);
  }
  return current;
}

/** Codex compresses and decompresses rollouts in place, but always reports the uncompressed path. */
export function resolveExistingPath(file: string): string {
  if (existsSync(file)) return file;
  const other = isCompressed(file) ? file.slice(0, -'.zst'.length) : `${file}.zst`;
  return existsSync(other) ? other : file;
}

/** The Codex home that contains `file`, if any. */
export function findRolloutHome(file: string): string | undefined {
  return /^(.*)\/(?:archived_)?sessions\//.exec(file)?.[1];
}

// Listing a home once serves all of its forks.
const pathCache = new Map<string, string>();

/** The rollout that `from` continues. */
export function findRollout(rolloutId: string, from: string): string | undefined {
  const home = findRolloutHome(from);
  const getCacheKey = (id: string): string => `${home ?? path.dirname(from)}:${id}`;
  const cachedPath = pathCache.get(getCacheKey(rolloutId));
  if (cachedPath && existsSync(cachedPath)) return cachedPath;

  const indexAndFind = (rollouts: readonly RolloutFile[]): string | undefined => {
    const plainLast = rollouts.toSorted((a, b) => Number(isCompressed(b.path)) - Number(isCompressed(a.path)));
    for (const rollout of plainLast) pathCache.set(getCacheKey(rollout.rolloutId), rollout.path);
    return plainLast.findLast((rollout) => rollout.rolloutId === rolloutId)?.path;
  };
  return (
    indexAndFind(collectRollouts(path.dirname(from), 0, [])) ??
    (home === undefined ? undefined : indexAndFind(listRollouts(home)))
  );
}

function collectRollouts(
  directory: string,
  depth: number,
  rollouts: RolloutFile[],
  onError?: (error: unknown) => void,
  idPrefix = '',
): RolloutFile[] {
  for (const entry of tryListDirectory(directory, onError)) {
    const file = `${directory}/${entry.name}`;
    const rollout = entry.name.includes(idPrefix) && !entry.isDirectory() ? parseRolloutPath(file) : undefined;
    if (rollout?.threadId.startsWith(idPrefix)) rollouts.push(rollout);
    else if (depth > 0 && (entry.isDirectory() || (entry.isSymbolicLink() && isAccessibleDirectory(file)))) {
      collectRollouts(file, depth - 1, rollouts, onError, idPrefix);
    }
  }
  return rollouts;
}
