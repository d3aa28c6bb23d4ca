import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { planApplyJob } from '../../../../src/engine/features/jobs/apply.ts';
import { endJob } from '../../../../src/engine/features/jobs/end.ts';
import { appendLog, readLogTail } from '../../../../src/engine/features/jobs/log.ts';
import { pruneJobs } from '../../../../src/engine/features/jobs/prune.ts';
import { recordJob } from '../../../../src/engine/features/jobs/record.ts';
import { getJobFile, listJobIds, reserveJobId } from '../../../../src/engine/features/jobs/store.ts';
import { DAY } from '../../../../src/engine/platform/time.ts';
import { createRepository, readTree } from '../../core/working-tree/support.ts';

const createJob = ({ ctx, root }, edits) =>
  recordJob(ctx, { agent: 'codex', title: 'Job', cwd: root, message: '', edits });
const pruneAfter = ({ ctx }, dayCount) => pruneJobs({ ...ctx, now: () => Date.now() + dayCount * DAY });

test('an applied job is deleted after keep_days, and its apply still rolls back', async () => {
  const repository = createRepository();
  const { ctx, root } = repository;
  const tree = readTree(root);
  const applied = await createJob(repository, { 'README.md': 'new' });
  const unapplied = await createJob(repository, { a: 'new' });
  await applyPlan(ctx, await planApplyJob(ctx, applied.id));
  await pruneAfter(repository, 29);
  expect(listJobIds(ctx)).toHaveLength(2);

  await pruneAfter(repository, 31);
  expect(listJobIds(ctx)).toEqual([unapplied.id]);
  expect([applied, unapplied].map(({ worktree }) => fs.existsSync(worktree.path))).toEqual([false, true]);
  await repository.rollBack();
  expect(readTree(root)).toEqual(tree);
});

test.each([
  ['includes', 'base', 1],
  ['does not include', 'result', 2],
])('an unapplied job whose resumed job %s its patch', async (_, baseKey, retainedCount) => {
  const repository = createRepository();
  const first = await createJob(repository, { a: 'first' });
  repository.writeFiles({ b: 'second' }, first.worktree.path);
  const worktree = { ...first.worktree, base: first.worktree[baseKey] };
  await endJob(repository.ctx, { ...first, id: reserveJobId(repository.ctx), startedAt: Date.now() + 1, worktree });
  await pruneAfter(repository, 31);
  expect(listJobIds(repository.ctx)).toHaveLength(retainedCount);
});

test.each([
  ['reports/summary.txt', true],
  ['node_modules/dependency/index.js', false],
])('the ignored file %s retains the worktree of an applied job: %s', async (file, isRetained) => {
  const repository = createRepository();
  const job = await createJob(repository, { '.gitignore': 'reports/\nnode_modules/\n' });
  await applyPlan(repository.ctx, await planApplyJob(repository.ctx, job.id));
  repository.writeFiles({ [file]: 'text' }, job.worktree.path);
  await pruneAfter(repository, 31);
  expect(fs.existsSync(`${job.worktree.path}/${file}`)).toBe(isRetained);
});

test('a log stops at 5 MB with a notice, and still accepts notes', () => {
  const { ctx } = createRepository();
  const id = reserveJobId(ctx);
  for (let count = 0; count < 600; count++) appendLog(ctx, id, 'tool', '输出 '.repeat(1300));
  appendLog(ctx, id, 'note', 'Finished');
  expect(fs.statSync(getJobFile(ctx, id, 'log.jsonl')).size).toBeLessThan(5_020_000);
  expect(readLogTail(ctx, id).slice(-2)).toMatchObject([
    { text: expect.stringContaining('5 MB') },
    { text: 'Finished' },
  ]);
});
