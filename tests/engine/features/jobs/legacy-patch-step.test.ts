import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { planApplyJob } from '../../../../src/engine/features/jobs/apply.ts';
import { pruneJobs } from '../../../../src/engine/features/jobs/prune.ts';
import { readJob } from '../../../../src/engine/features/jobs/store.ts';
import { DAY } from '../../../../src/engine/platform/time.ts';
import { recoverOperations } from '../../../../src/engine/workflows/history/recover.ts';
import { createRepository, formatLines, readTree } from '../../core/working-tree/support.ts';

const JOB_ID = 'e3751d';
const PATCHED_FILES = { 'README.md': null, 'icon.bin': Buffer.of(0, 255), 'list.txt': formatLines({ 1: 'job' }) };

/** Installs a job that version 0.1.0 stored. Its git trees do not exist, as after `git gc`. */
function installJob(manifestPath?) {
  const repository = createRepository();
  const copyFixture = (name, target) => {
    const text = fs.readFileSync(new URL(`../../../fixtures/v1/job-patch/${name}`, import.meta.url), 'utf8');
    repository.write(`.ccx/ccx-data/${target}`, text.replaceAll('{HOME}', repository.dir));
  };
  for (const name of ['job.json', 'changes.patch']) copyFixture(name, `jobs/${JOB_ID}/${name}`);
  if (manifestPath) copyFixture('1.json', manifestPath);
  repository.writeFiles({ 'list.txt': formatLines() });
  return { ...repository, oldTree: readTree(repository.root) };
}

test('a patch stored by version 0.1.0 applies', async () => {
  const { ctx, root } = installJob();
  await applyPlan(ctx, await planApplyJob(ctx, JOB_ID));
  expect(readTree(root)).toEqual({ 'icon.bin': '644 \0\xff', 'list.txt': `644 ${PATCHED_FILES['list.txt']}` });
});

test('a patch whose base is missing is rejected', async () => {
  const { ctx, writeFiles } = installJob();
  writeFiles({ 'list.txt': formatLines({ 9: 'user' }) });
  await expect(planApplyJob(ctx, JOB_ID)).rejects.toThrow('no longer in the repository');
});

test('a job-patch step protects its job from pruning, and rolls back', async () => {
  const { ctx, root, oldTree, write, writeFiles, rollBack } = installJob('operations/1.json');
  writeFiles(PATCHED_FILES);
  write(`.ccx/ccx-data/jobs/${JOB_ID}/applied`, '');
  await pruneJobs({ ...ctx, now: () => Date.now() + 31 * DAY });
  await rollBack();
  expect(readTree(root)).toEqual(oldTree);
  expect(readJob(ctx, JOB_ID).patch.applied).toBe(false);
});

test('a job-patch step refuses to roll back over a conflicting edit', async () => {
  const { root, git, writeFiles, rollBack } = installJob('operations/1.json');
  git(root, 'hash-object', '-w', 'list.txt');
  writeFiles({ ...PATCHED_FILES, 'list.txt': formatLines({ 1: 'job and user' }) });
  await expect(rollBack()).rejects.toThrow('later edits in list.txt;');
});

test('recovery restores the files that an interrupted job-patch step deleted or truncated', async () => {
  const { ctx, root, oldTree, git, writeFiles } = installJob('operations/running/1.json');
  git(root, 'hash-object', '-w', 'list.txt');
  writeFiles({ 'README.md': null, 'icon.bin': Buffer.of(0), 'list.txt': null });
  await recoverOperations(ctx);
  expect(readTree(root)).toEqual(oldTree);
});
