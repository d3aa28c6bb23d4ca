import type { Manifest } from '../../core/operations/journal.ts';
import { UserError } from '../../platform/errors.ts';
import { t } from './messages.ts';

/** Throws if `manifest` is a rollback that left steps of its target unreverted. */
export function assertTargetUndone(manifest: Manifest | undefined): void {
  const { undoes, steps, remainingSteps = [] } = manifest ?? {};
  if (!undoes || remainingSteps.length === 0) return;
  const hint = steps?.length ? t.retryHint(undoes) : t.skippedHint(undoes);
  throw new UserError(t.notUndone(undoes, remainingSteps.map(t.notReverted)), hint);
}
