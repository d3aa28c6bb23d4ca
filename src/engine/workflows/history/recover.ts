import { revertOperation } from '../../core/operations/apply.ts';
import { readRunningManifests } from '../../core/operations/journal.ts';
import { OPERATION_LOCK } from '../../core/operations/paths.ts';
import { removeStaleTemporaryFiles } from '../../platform/atomic-file.ts';
import type { Context } from '../../platform/context.ts';
import { describeError, formatErrorText, UserError } from '../../platform/errors.ts';
import { tryLock } from '../../platform/lock.ts';
import { getDataPath } from '../../platform/paths.ts';
import { t } from './messages.ts';
import { parseRecordedSteps } from './step-kinds.ts';

/** Reverts interrupted operations, and returns a line for the user about each. Never throws. */
export async function recoverOperations(ctx: Context): Promise<string[]> {
  try {
    using lock = tryLock(ctx, OPERATION_LOCK);
    // A held lock means that the operation is still running.
    return lock ? await recoverUnderLock(ctx) : [];
  } catch (error) {
    return [formatErrorText(error)];
  }
}

export async function recoverUnderLock(ctx: Context): Promise<string[]> {
  const notices: string[] = [];
  removeStaleTemporaryFiles(getDataPath(ctx));
  for (const manifest of readRunningManifests(ctx)) {
    try {
      const isReverted = await revertOperation(ctx, manifest, parseRecordedSteps(manifest));
      notices.push(isReverted ? t.recovered(manifest.summary) : t.partlyRecovered(manifest.summary, manifest.id));
    } catch (error) {
      const { cause, hint } = describeError(error);
      throw new UserError(t.notRecovered(manifest.summary, cause), hint);
    }
  }
  return notices;
}
