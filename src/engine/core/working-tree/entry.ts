import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { ignoreMissing } from '../../platform/files.ts';
import { decodeLossless } from '../operations/lossless-text.ts';
import { type ContentStore, hashContent } from './content-store.ts';
import { joinPath } from './paths.ts';

const entrySchema = z.object({
  /** `special` is a socket, FIFO or device, which is never replaced. */
  type: z.enum(['file', 'symlink', 'directory', 'special']),
  /** SHA-256 of a file's content or a symlink's target. */
  hash: z.optional(z.string().check(z.regex(/^[0-9a-f]{64}$/))),
  /** Permission bits. A directory without them is created with the default. */
  mode: z.optional(z.number()),
});

/** One path's transition. An undefined entry means that the path does not exist. */
export const changeSchema = z.object({
  path: z.string(),
  before: z.optional(entrySchema),
  after: z.optional(entrySchema),
});

export type Entry = z.infer<typeof entrySchema>;
export type Change = z.infer<typeof changeSchema>;

export function isDirectory(entry: Entry | undefined): boolean {
  return entry?.type === 'directory';
}

export function hasSameContent(left: Entry | undefined, right: Entry | undefined): boolean {
  return left?.type === right?.type && left?.hash === right?.hash;
}

export function isSameEntry(left: Entry | undefined, right: Entry | undefined): boolean {
  return hasSameContent(left, right) && (left?.type !== 'file' || left.mode === right?.mode);
}

/** Reads `file` without following a final symlink, and adds its content to `contents`. */
export function readEntry(file: Buffer, contents?: ContentStore): Entry | undefined {
  const stats = ignoreMissing(() => lstatSync(file));
  if (!stats) return undefined;
  const addContent = (content: Buffer): string => contents?.add(content) ?? hashContent(content);
  const mode = stats.mode & 0o7777;
  if (stats.isFile()) return { type: 'file', hash: addContent(readFileSync(file)), mode };
  if (stats.isSymbolicLink()) return { type: 'symlink', hash: addContent(readlinkSync(file, 'buffer')) };
  return stats.isDirectory() ? { type: 'directory', mode } : { type: 'special' };
}

/** A cached view of the tree under `root`. A path behind a symlink, or spelled in another case, does not exist. */
export class TreeReader {
  readonly root: string;
  readonly #contents: ContentStore | undefined;
  readonly #entries = new Map<string, Entry | undefined>();
  readonly #listings = new Map<string, Set<string>>();

  constructor(root: string, contents?: ContentStore) {
    this.root = root;
    this.#contents = contents;
  }

  readEntry(file: string): Entry | undefined {
    return this.#entries.getOrInsertComputed(file, () =>
      this.hasPath(file) ? readEntry(joinPath(this.root, file), this.#contents) : undefined,
    );
  }

  hasPath(file: string): boolean {
    return this.listDirectory(path.dirname(file)).has(path.basename(file).normalize('NFC'));
  }

  /** The names in `directory`, in NFC because git on macOS reports them so. Empty if it is not a directory. */
  listDirectory(directory: string): ReadonlySet<string> {
    return this.#listings.getOrInsertComputed(directory, () => {
      if (directory !== '.' && !isDirectory(this.readEntry(directory))) return new Set();
      const names = ignoreMissing(() => readdirSync(joinPath(this.root, directory), 'buffer')) ?? [];
      return new Set(names.map((name) => decodeLossless(name).normalize('NFC')));
    });
  }
}
