import { isDeepStrictEqual } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { applyPlan } from '../../src/engine/core/operations/apply.ts';
import { OPERATION_KINDS } from '../../src/engine/core/operations/kinds.ts';
import { hasUnfinishedOperation } from '../../src/engine/core/operations/paths.ts';
import { readOperationLog } from '../../src/engine/workflows/history/log.ts';
import { recoverOperations } from '../../src/engine/workflows/history/recover.ts';
import { planRollback } from '../../src/engine/workflows/history/rollback.ts';
import { STEP_KINDS } from '../../src/engine/workflows/history/step-kinds.ts';
import { interceptMutations } from './interceptor.ts';
import { buildScenario, SCENARIOS } from './scenarios.ts';
import { captureSnapshot, listTemporaryFiles, readComparableState, restoreSnapshot } from './snapshot.ts';

vi.mock('../../src/engine/platform/json-process.ts', async () => ({
  startJsonProcess: (await import('./fake-programs.ts')).startFakeJsonProcess,
}));

const SEED = Number(process.env.CCX_TEST_SEED ?? 1);

test('every operation kind and every step kind has a scenario', async () => {
  const plans = [];
  for (const scenario of SCENARIOS) {
    const { home, plan } = await buildScenario(scenario);
    expect(plan.kind).toBe(scenario.kind);
    await applyPlan(home.ctx, plan);
    plans.push(plan, await planRollback(home.ctx));
  }
  expect(new Set(plans.map(({ kind }) => kind))).toEqual(new Set(OPERATION_KINDS));
  const stepKinds = plans.flatMap(({ steps }) => steps.map(({ kind }) => kind.name));
  expect(new Set(stepKinds)).toEqual(new Set(STEP_KINDS.map(({ name }) => name)));
});

describe.each(SCENARIOS.map((scenario) => [`${scenario.kind} ${scenario.title}`, scenario]))('%s', (_, scenario) => {
  test('is consistent with the log after a fault at any mutation', async () => {
    const { home, plan } = await buildScenario(scenario);
    await injectEveryFault(home, plan, scenario.isIrreversible);
  });

  if (scenario.isIrreversible) return;
  test('is rolled back exactly or not at all after a fault at any mutation, and can be redone', async () => {
    const { home, plan } = await buildScenario(scenario);
    const oldState = readComparableState(home.dir);
    const { id } = await applyPlan(home.ctx, plan);
    const newState = readComparableState(home.dir);
    expect(newState).not.toEqual(oldState);

    const rollback = await injectEveryFault(home, await planRollback(home.ctx, id));
    expect([rollback.remainingSteps, readComparableState(home.dir)]).toEqual([[], oldState]);
    const redo = await applyPlan(home.ctx, await planRollback(home.ctx, rollback.id));
    expect([redo.remainingSteps, readComparableState(home.dir)]).toEqual([[], newState]);
  });
});

/** Runs `plan` once per mutation and fault, checks the invariant each time, and leaves `plan` applied. */
async function injectEveryFault({ dir, ctx }, plan, isIrreversible = false) {
  const getRandom = createRandom(SEED);
  const oldState = readComparableState(dir);
  const initial = captureSnapshot(dir);
  const oldStatuses = listStatuses(ctx);

  // The disk just before a mutation is what a SIGKILL at that moment leaves.
  const killPoints = [];
  const manifest = await interceptMutations(
    (mutation) => killPoints.push({ ...mutation, snapshot: captureSnapshot(dir) }),
    () => applyPlan(ctx, plan),
  );
  const newState = readComparableState(dir);
  const final = captureSnapshot(dir);
  const newStatuses = listStatuses(ctx);
  expect(killPoints.length).toBeGreaterThan(2);

  async function checkNextCommand(label, hasSucceeded = undefined) {
    const notices = hasUnfinishedOperation(ctx) ? await recoverOperations(ctx) : [];
    const message = `${label} (seed ${SEED}) ${notices}`;
    expect([hasUnfinishedOperation(ctx), listTemporaryFiles(dir)], message).toEqual([false, []]);
    const operation = readOperationLog(ctx).operations.find(({ id }) => id === manifest.id);
    if (isIrreversible && operation?.isPartlyApplied) return expect(hasSucceeded, message).not.toBe(true);
    const isDone = operation?.status === 'done';
    if (!(isIrreversible && isDone)) expect(readComparableState(dir), message).toEqual(isDone ? newState : oldState);
    expect(listStatuses(ctx), message).toEqual(isDone ? newStatuses : oldStatuses);
    expect(hasSucceeded ?? isDone, message).toBe(isDone);
  }

  /** Applies the plan to the initial disk, calling `onMutation` from mutation `index` on. Returns whether it succeeded. */
  function applyWithFault(index, onMutation) {
    restoreSnapshot(dir, initial);
    let count = 0;
    const listener = (mutation) => count++ >= index && onMutation(mutation, count - 1 === index);
    return interceptMutations(listener, () =>
      applyPlan(ctx, plan).then(
        () => true,
        () => false,
      ),
    );
  }

  for (const [index, { label, snapshot, needsSpace }] of killPoints.entries()) {
    if (!isDeepStrictEqual(snapshot, killPoints[index - 1]?.snapshot)) {
      restoreSnapshot(dir, snapshot);
      await checkNextCommand(`kill before ${label}`);
      await killRecovery(dir, ctx, snapshot, getRandom);
      await checkNextCommand(`kill before ${label}, and again during the recovery`);
    }

    let partialWriteSnapshot;
    const hasSucceeded = await applyWithFault(index, ({ runPartially }, isFirst) => {
      if (!isFirst) return;
      runPartially?.(getRandom());
      partialWriteSnapshot = runPartially && captureSnapshot(dir);
      throw createSystemError('EIO');
    });
    await checkNextCommand(`EIO at ${label}`, hasSucceeded);
    if (partialWriteSnapshot) {
      restoreSnapshot(dir, partialWriteSnapshot);
      await checkNextCommand(`kill during ${label}`);
    }

    if (!needsSpace) continue;
    const hasSucceededOnFullDisk = await applyWithFault(index, (mutation) => {
      if (mutation.needsSpace) throw createSystemError('ENOSPC');
    });
    await checkNextCommand(`ENOSPC from ${label} on`, hasSucceededOnFullDisk);
  }
  restoreSnapshot(dir, final);
  return manifest;
}

/** Leaves the disk as a recovery from `snapshot` does when it is killed before one random mutation. */
async function killRecovery(dir, ctx, snapshot, getRandom) {
  restoreSnapshot(dir, snapshot);
  let [selected, count] = [snapshot, 0];
  // Reservoir sampling, since the number of mutations is not known in advance.
  const sampleSnapshot = () => {
    if (getRandom() * ++count < 1) selected = captureSnapshot(dir);
  };
  await interceptMutations(sampleSnapshot, () => recoverOperations(ctx));
  restoreSnapshot(dir, selected);
}

function listStatuses(ctx) {
  const operations = readOperationLog(ctx).operations.filter(({ status }) => status !== 'abandoned');
  return operations.map(({ id, status, isPartlyApplied }) => ({ id, status, isPartlyApplied }));
}

function createSystemError(code) {
  return Object.assign(new Error(`${code}: injected fault`), { code });
}

/** The Park-Miller generator, which returns values in (0, 1). */
function createRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
