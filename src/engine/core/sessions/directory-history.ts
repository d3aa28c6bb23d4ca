// Which directory was at a project's path at what time, and where that directory is now.

import { statSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, isAccessibleDirectory, tryListDirectory, tryReadObject } from '../../platform/files.ts';
import { asObject, asString } from '../../platform/json.ts';
import { canonicalizePath, getCachePath, listAncestors } from '../../platform/paths.ts';
import { readGitFile } from '../../platform/project.ts';
import { tryWriteFile } from '../../platform/write.ts';

/** A directory that has been at a path. Times are epoch milliseconds. */
interface Occupant {
  /** Its inode and birth time, which a rename preserves. */
  readonly identity: string;
  /** Sessions at the path that were last active before this belong to a previous occupant. */
  readonly since: number;
  /** The last activity that was seen at the path while it was there. */
  activeAt: number;
}

const MAX_OCCUPANT_COUNT = 16;

export class DirectoryHistory {
  readonly #file: string;
  readonly #storedText: string;
  /** By identity, the path at which each directory was last seen. */
  readonly #paths: Record<string, unknown>;
  /** By path, oldest first. */
  readonly #occupants: Map<string, Occupant[]>;

  constructor(ctx: Context) {
    this.#file = getCachePath(ctx, 'project-directories.json');
    const stored = tryReadObject(this.#file);
    this.#storedText = JSON.stringify(stored);
    this.#paths = { ...asObject(stored.paths) };
    this.#occupants = new Map(
      Object.entries(asObject(stored.occupants)).map(([directory, occupants]) => [
        directory,
        Array.isArray(occupants) ? occupants.filter((occupant) => asString(occupant?.identity)) : [],
      ]),
    );
  }

  save(): void {
    const text = JSON.stringify({ paths: this.#paths, occupants: Object.fromEntries(this.#occupants) });
    if (text !== this.#storedText) tryWriteFile(this.#file, text);
  }

  /** Records the directory that is at `project` now, whose sessions were last active at `activeAt`. */
  recordProject(project: string, activeAt: number): void {
    const current = readOccupant(project);
    if (!current) return;
    const { identity } = current;
    this.#paths[identity] = project;
    const occupants = this.#occupants.get(project) ?? [];
    const previous = occupants.at(-1);
    if (previous?.identity === identity) {
      previous.activeAt = Math.max(previous.activeAt, activeAt);
      return;
    }
    const movedPath = previous && this.#locateDisplaced(previous, project);
    const originUrl = movedPath && readOriginUrl(movedPath);
    // A new clone of the same repository continues the project, and so has its sessions.
    if (previous && originUrl && originUrl === readOriginUrl(project)) {
      this.#occupants.set(project, occupants.with(-1, { ...previous, identity }));
      return;
    }
    const since = previous ? Math.max(current.since, previous.activeAt + 1) : 0;
    this.#occupants.set(project, [...occupants, { identity, since, activeAt }].slice(-MAX_OCCUPANT_COUNT));
  }

  /** Records that the directory at `newPath` was at `oldPath`, which is missing. */
  recordMove(oldPath: string, newPath: string): void {
    const identity = readOccupant(newPath)?.identity ?? newPath;
    this.#paths[identity] = newPath;
    this.#occupants.set(oldPath, [{ identity, since: 0, activeAt: 0 }]);
  }

  /** Whether a directory has moved away from `directory` or from one of its ancestors. */
  hasMove(directory: string): boolean {
    return listAncestors(directory).some((ancestor) =>
      this.#occupants.get(ancestor)?.some(({ identity }) => this.#paths[identity] !== ancestor),
    );
  }

  /** The current path of what was at `directory` at the time `activeAt`, if that has moved or has another Unicode form. */
  findCurrentPath(directory: string, activeAt: number): string | undefined {
    const visited = new Set<string>();
    let current =
      /[^ -~]/.test(directory) && !isAccessibleDirectory(directory) ? canonicalizePath(directory) : directory;
    do {
      const move = this.#findMove(current, activeAt, visited);
      if (!move) break;
      const [oldRoot, newRoot] = move;
      visited.add(oldRoot);
      current = path.join(newRoot, path.relative(oldRoot, current));
    } while (!isAccessibleDirectory(current));
    return visited.size > 0 || (current !== directory && isAccessibleDirectory(current)) ? current : undefined;
  }

  #findMove(directory: string, activeAt: number, visited: ReadonlySet<string>): [string, string] | undefined {
    for (const ancestor of listAncestors(directory)) {
      const occupant = this.#occupants.get(ancestor)?.findLast(({ since }) => since <= activeAt);
      const newRoot = occupant && asString(this.#paths[occupant.identity]);
      if (!newRoot || visited.has(ancestor)) continue;
      if (newRoot !== ancestor) return [ancestor, newRoot];
      if (isAccessibleDirectory(ancestor)) return undefined;
    }
    return undefined;
  }

  /** The new path of an occupant that has left `project`. Unless it was seen since, only siblings are searched. */
  #locateDisplaced({ identity }: Occupant, project: string): string | undefined {
    if (this.#paths[identity] !== project) return asString(this.#paths[identity]);
    const parent = path.dirname(project);
    const sibling = tryListDirectory(parent)
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => path.join(parent, name))
      .find((candidate) => readOccupant(candidate)?.identity === identity);
    if (sibling) this.#paths[identity] = sibling;
    return sibling;
  }
}

function readOccupant(directory: string): Pick<Occupant, 'identity' | 'since'> | undefined {
  const stats = ignoreErrors(() => statSync(directory, { throwIfNoEntry: false }));
  // Without a birth time, a reused inode would look like a move.
  if (!stats?.birthtimeMs) return undefined;
  return { identity: `${stats.ino}:${stats.birthtimeMs}`, since: Math.floor(stats.birthtimeMs) };
}

function readOriginUrl(root: string): string | undefined {
  return /^\[remote "origin"\][^[]*?^\s*url = (.+)$/m.exec(readGitFile(root, '.git/config'))?.[1];
}
