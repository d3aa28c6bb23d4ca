import type { Context } from '../../platform/context.ts';
import { describeError, formatErrorText, UserError } from '../../platform/errors.ts';
import { withLock } from '../../platform/lock.ts';
import { removeEmptyDirectories } from './directories.ts';
import { abandonManifest, beginManifest, finishManifest, type Manifest, writeRunningManifest } from './journal.ts';
import { t } from './messages.ts';
import { hasUnfinishedOperation, OPERATION_LOCK } from './paths.ts';
import { isEmptyPlan, type OnProgress, type Plan, type Planner, type RecordedStep, type Step } from './plan.ts';

/** Runs `work` under the operation lock, after recovering any interrupted operation. Not re-entrant. */
export function withOperationLock<Result>(ctx: Context, work: () => Promise<Result>): Promise<Result> {
  return withLock(ctx, OPERATION_LOCK, async () => {
    if (hasUnfinishedOperation(ctx)) {
      if (!ctx.recoverOperations) throw new UserError(t.recoveryRequired);
      await ctx.recoverOperations(ctx);
    }
    return work();
  });
}

/** Plans and applies under one lock. Returns undefined if there is nothing to change. */
export function runOperation(ctx: Context, planner: Planner, onProgress?: OnProgress): Promise<Manifest | undefined> {
  return withOperationLock(ctx, async () => {
    const plan = await planner();
    return isEmptyPlan(plan) ? undefined : applyUnderLock(ctx, plan, onProgress);
  });
}

/** Applies a plan that no other operation can invalidate. Otherwise use `runOperation` or `prepareOperation`. */
export function applyPlan(ctx: Context, plan: Plan, onProgress?: OnProgress): Promise<Manifest> {
  return withOperationLock(ctx, () => applyUnderLock(ctx, plan, onProgress));
}

/** Journals a plan and applies it. On a failure, the started steps are reverted before the error is thrown. */
export async function applyUnderLock(ctx: Context, plan: Plan, onProgress: OnProgress = () => {}): Promise<Manifest> {
  for (const step of plan.steps) await step.check?.(ctx);
  const manifest = beginManifest(ctx, plan);
  const startedSteps: Step[] = [];
  try {
    await runSteps(plan.steps, (step) => {
      onProgress({ label: step.summary, done: startedSteps.length, total: plan.steps.length });
      startedSteps.push(step);
      return step.apply(ctx, onProgress);
    });
    const remainingSteps = await plan.finalize?.(ctx);
    const incomplete = plan.isIncomplete?.() || undefined;
    const finished =
      remainingSteps || incomplete ? writeRunningManifest(ctx, { ...manifest, remainingSteps, incomplete }) : manifest;
    finishManifest(ctx, manifest.id);
    return finished;
  } catch (error) {
    const isReverted = await revertOperation(ctx, manifest, startedSteps).catch(() => {
      throw new UserError(describeError(error).cause, t.revertDeferred);
    });
    throw isReverted ? error : new UserError(formatErrorText(error), t.notReverted(manifest.id));
  }
}

/** After an error no step starts. The first error is thrown once no step is running, so that none races its undo. */
async function runSteps(steps: readonly Step[], runStep: (step: Step) => void | Promise<void>): Promise<void> {
  const queueTails = new Map<string | undefined, Promise<void>>();
  const errors: unknown[] = [];
  for (const step of steps) {
    const dependencies =
      step.queue === undefined ? [...queueTails.values()] : [queueTails.get(undefined), queueTails.get(step.queue)];
    const tail = Promise.all(dependencies)
      .then(() => (errors.length === 0 ? runStep(step) : undefined))
      .catch((error) => void errors.push(error));
    queueTails.set(step.queue, tail);
  }
  await Promise.all(queueTails.values());
  if (errors.length > 0) throw errors[0];
}

/**
 * Undoes an unfinished operation, and returns whether the disk confirms it. If not, the operation is logged as
 * incomplete. If this throws or is killed, the manifest stays in running/ and the next command repeats it.
 */
export async function revertOperation(
  ctx: Context,
  manifest: Manifest,
  steps: readonly RecordedStep[],
): Promise<boolean> {
  for (const { kind, data, createdDirectories } of steps.toReversed()) {
    kind.cleanUp?.(data, ctx);
    for (const undo of await kind.undo(ctx, data, 'recovery')) await undo.apply(ctx, () => {});
    removeEmptyDirectories(createdDirectories);
  }
  for (const { kind, data } of steps) {
    if ((await kind.readState?.(ctx, data)) !== 'applied') continue;
    writeRunningManifest(ctx, { ...manifest, remainingSteps: undefined, incomplete: true });
    finishManifest(ctx, manifest.id);
    return false;
  }
  abandonManifest(ctx, manifest.id);
  return true;
}
