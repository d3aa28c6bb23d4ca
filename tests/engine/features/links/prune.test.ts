import { readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { getDeliveryLogDirectory, writeDeliveryEntry } from '../../../../src/engine/features/links/delivery-log.ts';
import { planLinkTransferSteps } from '../../../../src/engine/features/links/plan.ts';
import { pruneLinkState } from '../../../../src/engine/features/links/prune.ts';
import { listLinks, saveLinks } from '../../../../src/engine/features/links/store.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { DAY } from '../../../../src/engine/platform/time.ts';
import { createLinkedPair } from './pair.ts';

/** A pair with three delivery log entries: the handoff and one update in each direction. */
async function createSyncedPair() {
  const pair = await createLinkedPair({ handoff: 'claude' });
  pair.runTurn('claude', 'use the staging bucket');
  pair.runTurn('codex', 'upload it');
  const { ctx } = pair;
  return {
    ...pair,
    pruneAfter: (dayCount, restorableLinks = []) =>
      pruneLinkState({ ...ctx, now: () => Date.now() + dayCount * DAY + 1000 }, restorableLinks),
    countEntries: () => readdirSync(getDeliveryLogDirectory(ctx)).length,
    countCaches: () => readdirSync(getCachePath(ctx, 'links')).length,
  };
}

test('a live link keeps what its rewinds and recaps need, and loses updates that never arrived', async () => {
  const { ctx, claude, codex, getUpdateText, runTurn, pruneAfter, countEntries } = await createSyncedPair();
  getUpdateText('claude');
  pruneAfter(29);
  expect(countEntries()).toBe(4);
  pruneAfter(400);
  expect(countEntries()).toBe(3);

  rmSync(getCachePath(ctx), { recursive: true });
  expect(getUpdateText('codex')).toBe('');
  codex.addCompaction('Summary').save();
  expect(runTurn('codex', 'go on')).toMatch(/## Recap[\s\S]*Claude opening[\s\S]*staging bucket/);
  claude.rewindTurns(1).addRequest('use production').addReply('Done').save();
  expect(getUpdateText('codex')).toMatch(/rewound[\s\S]*staging bucket/);
});

test("an ended link's entries and caches are deleted after 30 days, unless a rollback can restore it", async () => {
  const { ctx, link, getUpdateText, pruneAfter, countEntries, countCaches } = await createSyncedPair();
  const endedLink = link();
  saveLinks(ctx, []);
  pruneAfter(31, [endedLink]);
  expect([countEntries(), countCaches()]).toEqual([3, 0]);
  saveLinks(ctx, [endedLink]);
  expect(getUpdateText('codex')).toBe('');

  saveLinks(ctx, []);
  pruneAfter(29);
  expect(countEntries()).toBe(3);
  pruneAfter(31);
  expect([countEntries(), countCaches()]).toEqual([0, 0]);
});

test('a link transferred to a new session repeats nothing after pruning', async () => {
  const { ctx, sides, sample, getUpdateText, pruneAfter } = await createSyncedPair();
  const source = findSession(ctx, 'claude', sides.claude.id);
  const successor = sample('claude').addRequest('successor work').addReply('Done').save();
  const steps = planLinkTransferSteps(ctx, source, readSession(source), {
    agent: 'claude',
    id: successor.id,
    path: successor.path,
    cwd: source.cwd,
  });
  await applyPlan(ctx, { kind: 'handoff', summary: 'Take over', steps });
  sides.claude = successor;
  pruneAfter(400);
  rmSync(getCachePath(ctx), { recursive: true });
  expect(getUpdateText('codex').match(/(?<=\*\*User:\*\*\n> ).*/g)).toEqual(['successor work']);
});

test('a link is removed 30 days after its transcript was first found deleted', async () => {
  const { ctx, codex, pruneAfter, countEntries } = await createSyncedPair();
  rmSync(codex.path);
  for (const dayCount of [100, 129]) pruneAfter(dayCount);
  expect([listLinks(ctx).length, countEntries()]).toEqual([1, 3]);
  pruneAfter(131);
  expect([listLinks(ctx).length, countEntries()]).toEqual([0, 0]);
});

test('a transcript that is missing twice, 40 days apart, keeps its link', async () => {
  const { ctx, codex, getUpdateText, pruneAfter } = await createSyncedPair();
  for (const dayCount of [0, 40]) {
    renameSync(codex.path, `${ctx.home}/moved`);
    pruneAfter(dayCount);
    renameSync(`${ctx.home}/moved`, codex.path);
    pruneAfter(dayCount + 1);
  }
  expect(getUpdateText('claude')).toContain('upload it');
});

test("a link survives any time for which an agent's directory is missing", async () => {
  const { home, ctx, getUpdateText, pruneAfter } = await createSyncedPair();
  renameSync(home.codexDir, `${ctx.home}/unmounted`);
  for (const dayCount of [0, 400]) pruneAfter(dayCount);
  renameSync(`${ctx.home}/unmounted`, home.codexDir);
  rmSync(getCachePath(ctx), { recursive: true });
  expect([getUpdateText('codex'), getUpdateText('claude')]).toEqual(['', expect.stringContaining('upload it')]);
});

test('any command prunes the delivery log, and a rollback of an old unlink repeats nothing', async () => {
  const { home, ctx, claude, getUpdateText, countEntries } = await createSyncedPair();
  expect((await home.ccx(['unlink', claude.id, '--yes'])).exitCode).toBe(0);
  writeDeliveryEntry(ctx, 'u-orphan', { source: 'deleted-session', sent: [], withdrawn: [] });
  const oldTime = new Date(Date.now() - 60 * DAY);
  for (const name of readdirSync(getDeliveryLogDirectory(ctx)))
    utimesSync(`${getDeliveryLogDirectory(ctx)}/${name}`, oldTime, oldTime);
  rmSync(getCachePath(ctx), { recursive: true });
  await home.ccx(['links']);
  expect(countEntries()).toBe(3);
  expect((await home.ccx(['rollback', '--yes'])).exitCode).toBe(0);
  expect([getUpdateText('codex'), getUpdateText('claude')]).toEqual(['', expect.stringContaining('upload it')]);
});
