// A file is replaced by writing a temporary sibling and renaming it, so that no reader sees partial content.
import { existsSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { listDirectory } from './files.ts';
import { isAlive } from './programs.ts';

// Each also matches the older suffix for its kind of file: `.PID.tmp` for ccx's files, `.ccx-draft` for other programs'.
export const INTERNAL_TEMPORARY_SUFFIX: RegExp = /\.(?:ccx-)?(\d+)\.tmp$/;
const TEMPORARY_SUFFIX: RegExp = /\.ccx-(?:\d+\.tmp|draft)$/;

export function getTemporaryPath(file: string): string {
  return `${file}.ccx-${process.pid}.tmp`;
}

/** Replaces `file` with what `stage` writes to `temporaryPath`. On failure, `file` is unchanged and nothing is left. */
export function replaceAtomically(file: string, stage: (temporaryPath: string) => void): void {
  const temporaryPath = getTemporaryPath(file);
  try {
    stage(temporaryPath);
    renameSync(temporaryPath, file);
  } catch (error) {
    if (existsSync(temporaryPath)) rmSync(temporaryPath);
    throw error;
  }
}

/** Removes the temporary files that killed writers of `file` left. The caller must exclude running writers. */
export function removeTemporaryFiles(file: string, suffix: RegExp = TEMPORARY_SUFFIX): void {
  const { dir, base } = path.parse(file);
  for (const { name } of listDirectory(dir)) {
    if (name !== base && name.replace(suffix, '') === base) rmSync(path.join(dir, name), { force: true });
  }
}

/** `removeTemporaryFiles` for every file in `directory`. */
export function removeAllTemporaryFiles(directory: string): void {
  for (const { name } of listDirectory(directory)) {
    if (TEMPORARY_SUFFIX.test(name)) rmSync(path.join(directory, name), { force: true });
  }
}

/** Removes the temporary files of dead processes anywhere under `directory`, which must be managed by ccx. */
export function removeStaleTemporaryFiles(directory: string): void {
  const entries = listDirectory(directory);
  // A job's worktree holds the user's files.
  if (entries.some(({ name }) => name === '.git')) return;
  for (const entry of entries) {
    const file = path.join(directory, entry.name);
    const pid = Number(INTERNAL_TEMPORARY_SUFFIX.exec(entry.name)?.[1]);
    if (entry.isDirectory()) removeStaleTemporaryFiles(file);
    // Writes are synchronous, so this process has none in progress.
    else if (pid && entry.isFile() && (pid === process.pid || !isAlive(pid))) rmSync(file, { force: true });
  }
}
