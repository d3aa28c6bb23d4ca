import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { planApplyJob } from '../../../../src/engine/features/jobs/apply.ts';
import { createFileSnapshot, listChangesSince } from '../../../../src/engine/features/jobs/changes.ts';
import { recordJob } from '../../../../src/engine/features/jobs/record.ts';
import { readReviewDiff } from '../../../../src/engine/features/jobs/review-diff.ts';
import { createRepository } from '../../core/working-tree/support.ts';

const createJob = ({ ctx, root }, edits) =>
  recordJob(ctx, { agent: 'codex', title: 'Job', cwd: root, message: '', edits });
const runGit = ({ ctx, root }, ...args) => execFileSync('git', args, { cwd: root, env: ctx.env });

test('applying again changes nothing while the patch is present, and restores it after a reset', async () => {
  const repository = createRepository();
  const { ctx, root } = repository;
  const { id } = await createJob(repository, { 'README.md': 'patched' });
  await applyPlan(ctx, await planApplyJob(ctx, id));
  expect((await planApplyJob(ctx, id)).steps).toEqual([]);
  runGit(repository, 'reset', '--hard');
  await applyPlan(ctx, await planApplyJob(ctx, id));
  expect(fs.readFileSync(`${root}/README.md`, 'utf8')).toBe('patched');
});

test('a patch applies in a renamed project, and elsewhere the error names the patch file', async () => {
  const repository = createRepository();
  const { ctx, root } = repository;
  const { id, patch } = await createJob(repository, { 'README.md': 'patched' });
  const cwd = `${root}-renamed`;
  fs.renameSync(root, cwd);
  const hint = expect.stringContaining(patch.file);
  await expect(planApplyJob({ ...ctx, cwd: ctx.home }, id)).rejects.toMatchObject({ hint });
  await applyPlan(ctx, await planApplyJob({ ...ctx, cwd }, id));
  expect(fs.readFileSync(`${cwd}/README.md`, 'utf8')).toBe('patched');
});

test.each(['--assume-unchanged', '--skip-worktree'])(
  'an edit to a %s file is copied, reviewed and listed',
  async (flag) => {
    const repository = createRepository();
    const { ctx, root } = repository;
    runGit(repository, 'update-index', flag, 'README.md');
    const before = await createFileSnapshot(ctx, root);
    repository.writeFiles({ 'README.md': 'local edit' });
    const { worktree } = await createJob(repository, { other: 'new' });
    expect(fs.readFileSync(`${worktree.path}/README.md`, 'utf8')).toBe('local edit');
    expect((await readReviewDiff(ctx, root, { from: 'HEAD' })).diff).toContain('+local edit');
    expect((await listChangesSince(ctx, before, [])).files).toEqual(['README.md']);
  },
);

test('changed ignored files are listed, and a skipped directory is named', async () => {
  const repository = createRepository();
  const { ctx, root } = repository;
  repository.writeFiles({ '.gitignore': 'out/\nnode_modules/\n', 'out/same': '', 'out/old': '', 'node_modules/a': '' });
  const before = await createFileSnapshot(ctx, root);
  repository.writeFiles({ 'out/deep/new': 'text' });
  fs.rmSync(`${root}/out/old`);
  expect(await listChangesSince(ctx, before, [])).toMatchObject({
    files: ['out/deep/new', 'out/old'],
    skippedDirectories: ['node_modules/'],
  });
});
