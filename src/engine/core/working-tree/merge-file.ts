import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { toSingleLine } from '../../platform/text.ts';
import type { ContentStore } from './content-store.ts';
import { type Entry, hasSameContent, isSameEntry } from './entry.ts';
import { createTempDirectory, spawnGit } from './git.ts';
import { t } from './messages.ts';

// `git merge-file` exits with the number of conflicts, up to this value, and above it on an error.
const MAX_CONFLICT_COUNT = 127;

/** The three sides of a merge: the difference from `base` to `target` is applied to `current`. */
export interface Versions<Version> {
  readonly base: Version;
  readonly current: Version;
  readonly target: Version;
}

/** Merges one path whose versions are files, symlinks or absent. */
export async function mergeFile(
  ctx: Context,
  contents: ContentStore,
  { base, current, target }: Versions<Entry | undefined>,
): Promise<Entry | undefined | 'conflict'> {
  if (isSameEntry(base, target)) return current;
  if (current?.type !== 'file' || target?.type !== 'file') {
    return hasSameContent(current, base) || hasSameContent(current, target) ? target : 'conflict';
  }
  const mode = base?.type === 'file' ? mergeMode(base.mode, current.mode, target.mode) : current.mode;
  if (hasSameContent(current, base) || hasSameContent(current, target)) return { ...target, mode };
  if (hasSameContent(base, target)) return { ...current, mode };
  if (base?.type !== 'file') return 'conflict';
  const readContent = ({ hash = '' }: Entry): Buffer => contents.read(hash);
  const merged = await mergeText(ctx, {
    base: readContent(base),
    current: readContent(current),
    target: readContent(target),
  });
  return merged ? { type: 'file', hash: contents.add(merged), mode } : 'conflict';
}

/** Changes only the bits that differ between `base` and `target`, so a private file stays private. */
function mergeMode(base = 0, current = 0, target = 0): number {
  if (current === base) return target;
  const readableAsExecutable = (current & 0o444) >> 2;
  const clearedBits = base & ~target & 0o100 ? 0o111 : 0;
  return (current & ~clearedBits) | (target & ~base & readableAsExecutable);
}

async function mergeText(ctx: Context, versions: Versions<Buffer>): Promise<Buffer | undefined> {
  if (Object.values(versions).some((content) => content.includes(0))) return undefined;
  const { base, current, target } = matchLineEndings(versions);
  if (current.equals(base)) return target;
  using directory = createTempDirectory(ctx);
  const files = Object.entries({ current, base, target }).map(([name, content]) => {
    writeFileSync(path.join(directory.path, name), content);
    return name;
  });
  const { exitCode, stdout, stderr } = await spawnGit(ctx, directory.path, ['merge-file', '--stdout', ...files]);
  if (exitCode === undefined || exitCode > MAX_CONFLICT_COUNT)
    throw new UserError(t.gitFailed('merge-file', toSingleLine(stderr)));
  return exitCode === 0 ? stdout : undefined;
}

/** Converts `base` and `target` to the line endings of `current`, unless the change itself alters them. */
function matchLineEndings(versions: Versions<Buffer>): Versions<Buffer> {
  const { base, current, target } = versions;
  const [baseEnding, currentEnding, targetEnding] = [base, current, target].map(findLineEnding);
  if (!baseEnding || !currentEnding || baseEnding !== targetEnding || baseEnding === currentEnding) return versions;
  const convertContent = (content: Buffer): Buffer =>
    Buffer.from(content.toString('latin1').replaceAll(baseEnding, currentEnding), 'latin1');
  return { base: convertContent(base), current, target: convertContent(target) };
}

/** Undefined if `content` has no line ending, or mixes both kinds. */
function findLineEnding(content: Buffer): string | undefined {
  if (!content.includes('\r\n')) return content.includes('\n') ? '\n' : undefined;
  return /(?<!\r)\n/.test(content.toString('latin1')) ? undefined : '\r\n';
}
