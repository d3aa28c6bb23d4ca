// Copies of rollouts from before Codex migrated them. Codex reads a restored file in the older layout again.

import { createHash } from 'node:crypto';
import { constants, copyFileSync, createReadStream, fsyncSync, rmSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { removeAllTemporaryFiles, replaceAtomically } from '../../platform/atomic-file.ts';
import { listDirectory, openFile, readText } from '../../platform/files.ts';
import { asObject, parseObject } from '../../platform/json.ts';
import { scanLines } from '../../platform/lines.ts';
import { createPrivateDirectory, writePrivateFile } from '../../platform/write.ts';
import type { SessionBackup } from '../migrator.ts';
import { readHead } from './meta.ts';
import { removeStagedRollouts } from './provider-tags/write-rollout.ts';
import { listRollouts, parseRolloutPath, type RolloutFile, selectCurrentRollouts } from './rollouts.ts';

export function backUpThreads(codexDir: string, threadIds: readonly string[], backupDirectory: string): void {
  createPrivateDirectory(backupDirectory);
  for (const { path: file, threadId } of findRollouts(listRollouts(codexDir), threadIds)) {
    rmSync(getHashPath(backupDirectory, threadId), { force: true });
    copyAtomically(file, path.join(backupDirectory, path.basename(file)));
  }
}

/** Records the migrated content, by which later changes are detected. */
export async function recordMigration(
  codexDir: string,
  threadIds: readonly string[],
  backupDirectory: string,
): Promise<void> {
  for (const { path: file, threadId } of findRollouts(listRollouts(codexDir), threadIds)) {
    writePrivateFile(getHashPath(backupDirectory, threadId), await hashFile(file));
  }
}

/** Omits threads that were deleted. */
export async function readBackups(
  codexDir: string,
  threadIds: readonly string[],
  backupDirectory: string,
): Promise<SessionBackup[]> {
  const rollouts = listRollouts(codexDir);
  // A fork or a rewind stores byte offsets into its parent.
  const parentIds = new Set(rollouts.map(({ path: file }) => readHead(file).meta.base?.rolloutId));
  const backupPaths = new Map(
    listDirectory(backupDirectory).map(({ name }) => [
      parseRolloutPath(name)?.threadId,
      path.join(backupDirectory, name),
    ]),
  );
  const backups: SessionBackup[] = [];
  for (const { path: rolloutPath, threadId } of findRollouts(rollouts, threadIds)) {
    const backupPath = backupPaths.get(threadId);
    let state: SessionBackup['state'] = 'original';
    if (isPaginated(rolloutPath)) {
      const hash = readText(getHashPath(backupDirectory, threadId));
      const canRestore = backupPath && !parentIds.has(threadId) && (await isUnchanged(rolloutPath, backupPath, hash));
      state = canRestore ? 'migrated' : 'modified';
    }
    backups.push({
      sessionId: threadId,
      state,
      restore: () => restoreThread(threadId, state, rolloutPath, backupPath),
    });
  }
  return backups;
}

/** Removes the temporary files of copies that were interrupted. */
export function removeTemporaryCopies(codexDir: string, backupDirectory: string): void {
  removeStagedRollouts(codexDir);
  removeAllTemporaryFiles(backupDirectory);
}

/** Restores a migrated thread, and deletes its backup. */
function restoreThread(
  threadId: string,
  state: SessionBackup['state'],
  rolloutPath: string,
  backupPath?: string,
): void {
  if (!backupPath || state === 'modified') return;
  if (state === 'migrated') {
    // Codex may have archived, compressed or decompressed the file since.
    const destination = path.join(path.dirname(rolloutPath), path.basename(backupPath));
    copyAtomically(backupPath, destination);
    if (destination !== rolloutPath) rmSync(rolloutPath);
  }
  for (const file of [backupPath, getHashPath(path.dirname(backupPath), threadId)]) rmSync(file, { force: true });
}

// An interrupted repair records no hash. The migration keeps the modification time, and a new turn does not.
async function isUnchanged(rolloutPath: string, backupPath: string, hash: string | undefined): Promise<boolean> {
  if (hash) return hash === (await hashFile(rolloutPath));
  return Math.abs(statSync(rolloutPath).mtimeMs - statSync(backupPath).mtimeMs) < 2;
}

function isPaginated(rolloutPath: string): boolean {
  let historyMode: unknown;
  scanLines(rolloutPath, (bytes) => {
    historyMode = asObject(parseObject(bytes.toString())?.payload).history_mode;
    return false;
  });
  return historyMode === 'paginated';
}

function findRollouts(rollouts: readonly RolloutFile[], threadIds: readonly string[]): RolloutFile[] {
  const current = selectCurrentRollouts(rollouts);
  return threadIds.flatMap((threadId) => current.get(threadId) ?? []);
}

function copyAtomically(source: string, destination: string): void {
  const { atimeMs, mtimeMs } = statSync(source);
  replaceAtomically(destination, (temporaryPath) => {
    copyFileSync(source, temporaryPath, constants.COPYFILE_FICLONE);
    utimesSync(temporaryPath, atimeMs / 1000, mtimeMs / 1000);
    using file = openFile(temporaryPath);
    fsyncSync(file.descriptor);
  });
}

async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}

function getHashPath(backupDirectory: string, threadId: string): string {
  return path.join(backupDirectory, `${threadId}.sha256`);
}
