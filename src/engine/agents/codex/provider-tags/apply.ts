// Applies a retag plan to every store of one home, while holding exclusive locks.
import { rmSync, statfsSync } from 'node:fs';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { formatBytes } from '../../../platform/format.ts';
import type { Database } from '../../../platform/sqlite.ts';
import { isCompressed } from '../rollouts.ts';
import { listLockedThreads } from '../thread-locks.ts';
import { getOffsetShifts, mapOffset, type RolloutEdit } from './edit.ts';
import { hasOpenRollout, hasStoreInUse, listStaleLocks } from './in-use.ts';
import { t } from './messages.ts';
import { readFileRevision } from './scan.ts';
import { createOffsetReader, lockStore, type Row, readRows, type Store, writeRows } from './stores.ts';
import * as rollout from './write-rollout.ts';

export interface RowEdit {
  readonly was: Row;
  readonly now: Row;
}

export interface RetagPlan {
  readonly dir: string;
  readonly stores: readonly Store[];
  /** Parents before their forks. */
  readonly edits: readonly RolloutEdit[];
  readonly rows: ReadonlyMap<Store, readonly RowEdit[]>;
}

// Temporary files are flushed in the background while the next are written; these limits bound their disk usage.
const MAX_PENDING_FILES = 24;
const MAX_PENDING_BYTES = 64 * 1024 * 1024;
const SPARE_BYTES = 1024 * 1024;
const RECHECK_MS = 1000;

/** Throws if Codex is running, a file has changed since planning, or disk space is insufficient. */
export async function validateRetagPlan(ctx: Context, { dir, stores, edits }: RetagPlan): Promise<void> {
  if (hasStoreInUse(dir, stores) || (await hasOpenRollout(ctx, dir))) throw createRunningError();
  edits.forEach(assertUnchanged);
  const temporaryFileSizes = edits.filter(rollout.needsTemporaryFile).map(({ scan }) => scan.stamp.size);
  const pendingBytes = Math.min(
    sum(temporaryFileSizes),
    MAX_PENDING_BYTES + temporaryFileSizes.reduce((a, b) => Math.max(a, b), 0),
  );
  const requiredBytes = pendingBytes + sum(edits.map(({ appended }) => appended.length)) + SPARE_BYTES;
  const { bavail, bsize } = statfsSync(edits[0]?.scan.path ?? dir);
  if (bavail * bsize < requiredBytes) throw new UserError(t.noSpace(dir, formatBytes(requiredBytes)), t.noSpaceHint);
}

/** `originals` is the backup directory for compressed rollouts as Codex wrote them. */
export async function applyRetagPlan(
  ctx: Context,
  plan: RetagPlan,
  originals: string,
  onDone: (rollouts: number) => void,
): Promise<void> {
  using stack = new DisposableStack();
  const lockedDatabases = new Map<Store, Database>();
  for (const store of plan.stores) {
    const database = stack.use(lockStore(store));
    if (!database) throw createRunningError();
    lockedDatabases.set(store, database);
  }
  const assertCodexStopped = createCodexCheck(ctx, plan);
  await assertCodexStopped();
  const histories = [...lockedDatabases].flatMap(([{ kind }, database]) => (kind === 'history' ? [database] : []));
  await writeRollouts(plan, createCommitter(histories), originals, assertCodexStopped, onDone);
  for (const [store, database] of lockedDatabases) {
    await assertCodexStopped();
    writeVerifiedRows(store, database, plan.rows.get(store) ?? []);
  }
}

// Locked databases only delay a Codex that starts midway, so its thread locks and open files are watched as well.
function createCodexCheck(ctx: Context, { dir, stores }: RetagPlan): () => Promise<void> {
  const stale = listStaleLocks(dir, stores);
  let checkedAt = Number.NEGATIVE_INFINITY;
  return async () => {
    if (performance.now() - checkedAt > RECHECK_MS) {
      if (await hasOpenRollout(ctx, dir)) throw createRunningError();
      checkedAt = performance.now();
    }
    if (listLockedThreads(dir, stale).length > 0) throw createRunningError();
  };
}

async function writeRollouts(
  { dir, edits }: RetagPlan,
  commit: (edit: RolloutEdit, hasTemporaryFile: boolean) => void,
  originals: string,
  assertCodexStopped: () => Promise<void>,
  onDone: (rolloutCount: number) => void,
): Promise<void> {
  const hasCompressed = edits.some(({ scan }) => isCompressed(scan.path));
  const compress = hasCompressed ? (await import('./recompress.ts')).createCompressor(dir, originals) : undefined;
  const queue: { edit: RolloutEdit; flushed?: Promise<void> }[] = [];
  let done = 0;
  const isFull = (): boolean =>
    queue.length >= MAX_PENDING_FILES || sum(queue.map(({ edit }) => edit.scan.stamp.size)) > MAX_PENDING_BYTES;
  const commitWhile = async (shouldContinue: () => boolean): Promise<void> => {
    for (let next = queue[0]; next && shouldContinue(); next = queue[0]) {
      await next.flushed;
      await assertCodexStopped();
      commit(next.edit, next.flushed !== undefined);
      queue.shift();
      onDone(++done);
    }
  };

  try {
    for (const edit of edits) {
      const entry: (typeof queue)[number] = { edit };
      queue.push(entry);
      const fill = compress && isCompressed(edit.scan.path) ? compress : rollout.writeEditedContent;
      if (rollout.needsTemporaryFile(edit))
        entry.flushed = rollout.writeTemporaryFile(edit, (write) => fill(edit, write));
      // A rejection is handled when `commitWhile` awaits this entry.
      entry.flushed?.catch(() => {});
      await commitWhile(isFull);
    }
    await commitWhile(() => true);
  } finally {
    await Promise.allSettled(queue.map(({ flushed }) => flushed));
    for (const { edit } of queue) rmSync(rollout.getStagingPath(edit.scan), { force: true });
  }
}

/** Updates each rollout's stored offsets right after its file, so that at most one is ever out of sync. */
function createCommitter(histories: readonly Database[]): (edit: RolloutEdit, hasTemporaryFile: boolean) => void {
  const readers = histories.map((database) => ({ database, read: createOffsetReader(database) }));
  for (const database of histories) database.pragma('synchronous = NORMAL');
  const moved = new Set<string>();
  return (edit, hasTemporaryFile) => {
    const { scan, keep, offsetErrors } = edit;
    assertUnchanged(edit);
    // A compressed duplicate shares its offsets.
    const affectsOffsets =
      !moved.has(scan.rolloutId) && (getOffsetShifts(edit).length + offsetErrors.length > 0 || keep < scan.length);
    const end = mapOffset({ ...edit, offsetErrors: [] }, keep);
    const updates = (affectsOffsets ? readers : []).map(({ database, read }) => {
      const offsets = read(scan.rolloutId).map((offset) => ({ ...offset, to: mapOffset(edit, offset.value) }));
      if (keep < scan.length && offsets.some(({ to }) => to > end)) throw createChangedError(edit);
      return database.transaction(() => {
        for (const { value, to, set } of offsets) if (to !== value) set(to);
      });
    });
    if (hasTemporaryFile) rollout.commitTemporaryFile(edit);
    else rollout.editInPlace(edit);
    for (const update of updates) update();
    if (affectsOffsets) moved.add(scan.rolloutId);
    rollout.verifyEdit(edit);
  };
}

function writeVerifiedRows(store: Store, database: Database, edits: readonly RowEdit[]): void {
  if (edits.length === 0) return;
  const expectedRows = new Map(edits.map(({ now }) => [now.id, now]));
  writeRows(store, database, [...expectedRows.values()]);
  const isWrong = ({ id, provider }: Row): boolean => (expectedRows.get(id)?.provider ?? provider) !== provider;
  if (readRows(store, database).some(isWrong)) throw new UserError(t.notVerified(store.path), t.changedHint);
}

function assertUnchanged(edit: RolloutEdit): void {
  const { size, time } = readFileRevision(edit.scan.path);
  if (size !== edit.scan.stamp.size || time !== edit.scan.stamp.time) throw createChangedError(edit);
}

function createChangedError({ scan }: RolloutEdit): UserError {
  return new UserError(t.changed(scan.path), t.changedHint);
}

function createRunningError(): UserError {
  return new UserError(t.running, t.runningHint);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}
