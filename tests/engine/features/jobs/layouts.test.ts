import fs from 'node:fs';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { planApplyJob } from '../../../../src/engine/features/jobs/apply.ts';
import { endJob } from '../../../../src/engine/features/jobs/end.ts';
import { recordJob } from '../../../../src/engine/features/jobs/record.ts';
import { readReviewDiff } from '../../../../src/engine/features/jobs/review-diff.ts';
import { createRepository, formatLines, readTree } from '../../core/working-tree/support.ts';
import { buildReplyScript, createHomeWithCodex } from './fake-agent.ts';

/** Ends a worktree job from `cwd` whose work is `editWorktree`. */
async function createJob({ ctx }, cwd, editWorktree) {
  const job = await recordJob(ctx, { agent: 'codex', title: 'Job', cwd, message: '', edits: {} });
  expect(job.changedFiles).toEqual([]);
  editWorktree(job.worktree.path);
  return endJob(ctx, job);
}

const applyJob = async ({ ctx }, { id }) => applyPlan(ctx, await planApplyJob(ctx, id));
const runSubmodule = (home, cwd, ...args) => home.git(cwd, '-c', 'protocol.file.allow=always', 'submodule', ...args);
const listDiffFiles = ({ diff }) => diff.match(/(?<=^\+\+\+ b\/).*/gm);

function addSubmodule(home, name) {
  runSubmodule(home, home.project, 'add', home.makeProject(`${name}-origin`), name);
  home.git(home.project, 'commit', '-qm', 'Add a submodule');
}

test('a patch contains edits in submodules and in new nested repositories, with or without a commit', async () => {
  const repository = createRepository();
  const { root, git, writeFiles } = repository;
  addSubmodule(repository, 'lib');
  git(root, 'init', '-q', 'draft');
  writeFiles({ 'lib/uncommitted': formatLines(), 'draft/notes': 'old' });
  const job = await createJob(repository, root, (worktree) => {
    fs.appendFileSync(`${worktree}/lib/uncommitted`, 'job\n');
    writeFiles({ 'lib/README.md': null, 'draft/notes': 'new', 'empty/a': 'a', 'committed/b': 'b' }, worktree);
    for (const name of ['empty', 'committed']) git(worktree, 'init', '-q', name);
    git(`${worktree}/committed`, 'add', '-A');
    git(`${worktree}/committed`, 'commit', '-qm', 'Start');
    git(worktree, 'add', 'committed');
  });
  expect(job.changedFiles).toEqual(['committed/b', 'draft/notes', 'empty/a', 'lib/README.md', 'lib/uncommitted']);
  const tree = readTree(root);
  await applyJob(repository, job);
  expect(readTree(root)).toEqual(readTree(job.worktree.path));
  await repository.rollBack();
  expect(readTree(root)).toEqual(tree);
});

test('a patch contains only the edited files of a submodule that the job initialized', async () => {
  const repository = createRepository();
  addSubmodule(repository, 'lib');
  runSubmodule(repository, repository.root, 'deinit', 'lib');
  const job = await createJob(repository, repository.root, (worktree) => {
    runSubmodule(repository, worktree, 'update', '--init');
    repository.writeFiles({ 'lib/new': 'job' }, worktree);
  });
  expect(job.changedFiles).toEqual(['lib/new']);
});

test('a patch deletes no file that git ignores, and the job names ignored files that it wrote', async () => {
  const repository = createRepository();
  repository.writeFiles({ '.gitignore': '*.log\n', 'forced.log': 'old', untracked: 'old' });
  repository.git(repository.root, 'add', '-f', 'forced.log');
  const job = await createJob(repository, repository.root, (worktree) =>
    repository.writeFiles({ '.gitignore': '*.log\nuntracked\n', 'forced.log': 'new', 'run.log': 'new' }, worktree),
  );
  expect(job).toMatchObject({
    changedFiles: ['.gitignore', 'forced.log'],
    warnings: [expect.stringMatching(/: run\.log$/)],
  });
});

test.each(['--sparse-index', '--no-sparse-index'])('a job works inside and outside a cone with %s', async (flag) => {
  const repository = createRepository();
  const { root, git, writeFiles } = repository;
  writeFiles({ 'in/a': 'old', 'out/a': 'old', 'out/b': 'old' });
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Add');
  git(root, 'sparse-checkout', 'set', '--cone', flag, 'in');
  writeFiles({ 'other/untracked': 'user' });
  const job = await createJob(repository, root, (worktree) => {
    expect(readTree(worktree)).toEqual(readTree(root));
    writeFiles({ 'in/a': 'new', 'out/a': 'new', 'out/c': 'new' }, worktree);
  });
  expect(job.changedFiles).toEqual(['in/a', 'out/a', 'out/c']);
  await applyJob(repository, job);
  expect(readTree(root)).toEqual(readTree(job.worktree.path));
  const review = await readReviewDiff(repository.ctx, root, { from: 'HEAD' });
  expect(listDiffFiles(review)).toEqual(['in/a', 'other/untracked', 'out/a', 'out/c']);
});

test('an apply names a deletion outside the sparse checkout', async () => {
  const repository = createRepository();
  const { ctx, root, git } = repository;
  repository.writeFiles({ 'out/a': 'old' });
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Add');
  git(root, 'sparse-checkout', 'set', '--cone', 'in');
  const job = await createJob(repository, root, (worktree) => git(worktree, 'rm', '--sparse', 'out/a'));
  expect((await planApplyJob(ctx, job.id)).warnings).toEqual([expect.stringMatching(/not recorded: out\/a$/)]);
});

test('a linked worktree inside the checkout is not part of a job or a review', async () => {
  const repository = createRepository();
  const { ctx, root } = repository;
  repository.git(root, 'worktree', 'add', '-q', 'topic');
  repository.writeFiles({ a: 'new\n', 'topic/b': 'unrelated\n' });
  expect(listDiffFiles(await readReviewDiff(ctx, root, { from: 'HEAD' }))).toEqual(['a']);
  await createJob(repository, root, (worktree) => expect(Object.keys(readTree(worktree))).toEqual(['README.md', 'a']));
});

test.each(['a .bare layout', 'a submodule'])('jobs and reviews work from a checkout in %s', async (layout) => {
  const repository = createRepository();
  const checkout = repository.resolvePath('main');
  if (layout === 'a submodule') addSubmodule(repository, 'main');
  else {
    repository.git(repository.root, 'clone', '-q', '--bare', '.', '.bare');
    repository.writeFiles({ '.git': null, './.git': 'gitdir: ./.bare\n' });
    repository.git(repository.root, 'worktree', 'add', '-q', 'main', 'main');
  }
  const job = await createJob(repository, checkout, (worktree) => repository.writeFiles({ a: 'job\n' }, worktree));
  await applyJob(repository, job);
  expect(listDiffFiles(await readReviewDiff(repository.ctx, checkout, { from: 'HEAD' }))).toEqual(['a']);
});

test('a patch still merges after git gc and the removal of its worktree', async () => {
  const repository = createRepository();
  const { root, git, writeFiles } = repository;
  writeFiles({ a: formatLines(), script: 'x', deleted: 'y' });
  const job = await createJob(repository, root, (worktree) => {
    writeFiles({ a: formatLines({ 1: 'job' }), deleted: null, 'deleted/x': '\0' }, worktree);
    fs.chmodSync(`${worktree}/script`, 0o755);
  });
  const expected = { ...readTree(job.worktree.path), a: `644 ${formatLines({ 1: 'job', 9: 'user' })}` };
  writeFiles({ a: formatLines({ 9: 'user' }) });
  git(root, 'worktree', 'remove', '--force', job.worktree.path);
  git(root, 'gc', '-q', '--prune=now');
  await applyJob(repository, job);
  expect(readTree(root)).toEqual(expected);
});

test('a review of a commit includes the commits of a submodule, or names it if they are unavailable', async () => {
  const repository = createRepository();
  const { ctx, root, git } = repository;
  addSubmodule(repository, 'lib');
  repository.writeFiles({ 'lib/README.md': 'new\n' });
  for (const cwd of [`${root}/lib`, root]) git(cwd, 'commit', '-qam', 'Update');
  const range = { from: 'HEAD^', to: 'HEAD' };
  expect(listDiffFiles(await readReviewDiff(ctx, root, range))).toEqual(['lib/README.md']);
  runSubmodule(repository, root, 'deinit', '-f', 'lib');
  expect((await readReviewDiff(ctx, root, range)).omittedFiles).toEqual([{ path: 'lib', reason: 'submodule' }]);
});

test('a review covers nested repositories, and names omitted paths in the prompt, the JSON and the terminal', async () => {
  const finding = { severity: 'low', title: 'Bug', file: 'lib/README.md', line: 1, detail: 'x', suggestion: '' };
  const home = createHomeWithCodex(buildReplyScript({ verdict: 'approve', summary: 'Fine.', findings: [finding] }));
  addSubmodule(home, 'lib');
  home.git(home.project, 'init', '-q', 'draft');
  home.git(home.project, 'clone', '-q', '.', 'clone');
  fs.rmSync(home.file('README.md'));
  fs.symlinkSync('lib', home.file('README.md'));
  const files = { 'lib/README.md': 'new\n', 'draft/a': 'new\n', 'lib/a b/c.png': '\0', large: 'row\n'.repeat(60_000) };
  for (const [name, content] of Object.entries(files)) home.write(home.file(name), content);

  const { job, omittedFiles, findings } = await home.json('review');
  expect(omittedFiles).toEqual([
    { path: 'clone', reason: 'submodule' },
    { path: 'large', reason: 'size-limit' },
    { path: 'lib/a b/c.png', reason: 'binary' },
  ]);
  expect(findings).toMatchObject([{ location: 'in-change' }]);
  const [{ prompt }] = home.calls();
  expect(listDiffFiles({ diff: prompt })).toEqual(['README.md', 'draft/a', 'lib/README.md']);
  expect(prompt).toMatch(/"clone": commits.*\n"large": over the size limit\n"lib\/a b\/c.png": binary$/);
  const { stdout, stderr } = await home.ccx(['jobs', 'result', job]);
  expect(stdout).toContain('Approved (3 changed paths not in the diff): Fine.');
  expect(stderr).toMatch(/repositories clone\n.*200 KB: large\n.*binary: lib\/a b\/c.png/);
});

test('a job without a worktree lists the files that it changed inside nested repositories', async () => {
  const home = createHomeWithCodex(`sh('echo job >> lib/README.md; git init -q draft; echo job > draft/a'); done()`);
  addSubmodule(home, 'lib');
  home.write(home.file('lib/untouched'), 'user');
  expect((await home.codex('-s', 'write', 'go')).changedFiles).toEqual(['draft/a', 'lib/README.md']);
});
