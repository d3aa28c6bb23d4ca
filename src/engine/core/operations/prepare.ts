import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { runOperation } from './apply.ts';
import { type Manifest, readLatestFinishedId } from './journal.ts';
import { t } from './messages.ts';
import type { OnProgress, Plan, Planner, Step } from './plan.ts';

/** A plan that awaits the user's confirmation. */
export interface PendingOperation {
  readonly plan: Plan;
  /** Returns undefined if there is no longer anything to change. Throws if the change needs a step not in `plan`. */
  apply(onProgress?: OnProgress, options?: { readonly forceReplan?: boolean }): Promise<Manifest | undefined>;
}

/** Planning can scan every rollout, so a plan this recent is reused unless another operation has ended. */
const MAX_PLAN_AGE_MS = 250;

/** Plans without the lock, which must not be held while the user decides. `apply` plans again under the lock. */
export async function prepareOperation(ctx: Context, planner: Planner): Promise<PendingOperation> {
  const latestId = readLatestFinishedId(ctx);
  const plan = await planner();
  const plannedAt = ctx.now();
  const isFresh = (): boolean => ctx.now() - plannedAt < MAX_PLAN_AGE_MS && readLatestFinishedId(ctx) === latestId;
  const replan = async (): Promise<Plan> => {
    const current = await planner(plan);
    const confirmed = new Set(plan.steps.map(getIdentity));
    if (!current.steps.every((step) => confirmed.has(getIdentity(step)))) throw new UserError(t.stalePlan, t.tryAgain);
    return current;
  };
  return {
    plan,
    apply: (onProgress, { forceReplan } = {}) =>
      runOperation(ctx, () => (!forceReplan && isFresh() ? plan : replan()), onProgress),
  };
}

function getIdentity(step: Step): string {
  return step.identity ?? step.summary;
}
