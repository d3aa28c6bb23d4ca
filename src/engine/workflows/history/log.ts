import { type Manifest, readFinishedManifests } from '../../core/operations/journal.ts';
import type { Context } from '../../platform/context.ts';
import type { ErrorDescription } from '../../platform/errors.ts';

export interface LoggedOperation extends Manifest {
  readonly status: 'done' | 'undone' | 'abandoned';
  /** The rollback that undid it and is not itself undone. */
  readonly undoneBy: string | undefined;
  /** `status` is `done`, but a rollback or a recovery has reverted some of its steps. */
  readonly isPartlyApplied: boolean;
}

/** Every ended operation, newest first. A status depends only on newer manifests. */
export function readOperationLog(ctx: Context): { operations: LoggedOperation[]; manifestErrors: ErrorDescription[] } {
  const { manifests, readErrors: manifestErrors } = readFinishedManifests(ctx);
  const rollbacksByTarget = new Map<string, LoggedOperation[]>();
  const operations = manifests.map((manifest) => {
    const operation = resolveStatus(manifest, rollbacksByTarget.get(manifest.id) ?? []);
    if (manifest.undoes) rollbacksByTarget.getOrInsert(manifest.undoes, []).push(operation);
    return operation;
  });
  return { operations, manifestErrors };
}

/** Whether a rollback verified every step of its target. Without `remainingSteps`, any step counts as all. */
function isFullRollback({ remainingSteps, steps, incomplete }: Manifest): boolean {
  return !incomplete && (remainingSteps ? remainingSteps.length === 0 : steps.length > 0);
}

function resolveStatus(manifest: Manifest, rollbacks: readonly LoggedOperation[]): LoggedOperation {
  if (manifest.abandoned) return { ...manifest, status: 'abandoned', undoneBy: undefined, isPartlyApplied: false };
  const activeRollbacks = rollbacks.filter(({ status }) => status === 'done');
  // Undoing an earlier, partial rollback applies those steps again.
  const latestRedoId = Math.max(0, ...rollbacks.map(({ undoneBy }) => Number(undoneBy ?? 0)));
  const undoneBy = activeRollbacks.find(
    (rollback) => isFullRollback(rollback) && !rollback.isPartlyApplied && Number(rollback.id) > latestRedoId,
  )?.id;
  const isPartlyApplied = !undoneBy && (!!manifest.incomplete || activeRollbacks.some(({ steps }) => steps.length > 0));
  return { ...manifest, status: undoneBy ? 'undone' : 'done', undoneBy, isPartlyApplied };
}
