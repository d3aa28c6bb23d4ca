import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createHomeWithCodex } from './fake-agent.ts';

test('a worktree starts from uncommitted work, and its patch applies and rolls back exactly', async () => {
  const home = createHomeWithCodex(`
    fs.appendFileSync('draft.txt', 'theirs \\r\\n');
    fs.writeFileSync('logo.bin', Buffer.from([0, 255, 1]));
    fs.writeFileSync('latin.txt', Buffer.from([233, 10]));
    sh('git rm -q README.md; git -c user.name=a -c user.email=a@b.invalid commit -qm x');
    done();`);
  home.write(home.file('draft.txt'), 'mine\r\n');
  const readGitStatus = () => home.git(home.project, 'status', '--porcelain', '--branch');
  const before = readGitStatus();
  const { job, changedFiles } = await home.codex('-s', 'write', '--worktree', 'go');
  expect(changedFiles).toEqual(['README.md', 'draft.txt', 'latin.txt', 'logo.bin']);
  expect(readGitStatus()).toBe(before);

  await home.json('jobs', 'apply', job, '--yes');
  expect(home.read(home.file('draft.txt'))).toBe('mine\r\ntheirs \r\n');
  expect(['logo.bin', 'latin.txt'].map((name) => readFileSync(home.file(name), 'hex'))).toEqual(['00ff01', 'e90a']);
  expect(await home.json('jobs', 'apply', job, '--yes')).toMatchObject({ operation: null });

  await home.json('rollback', '--yes');
  expect([readGitStatus(), home.read(home.file('draft.txt'))]).toEqual([before, 'mine\r\n']);
  expect((await home.json('jobs', 'result', job)).patch.applied).toBe(false);
});

test('a conflicting patch changes nothing, and rollback keeps later edits', async () => {
  const home = createHomeWithCodex(`sh('echo theirs > README.md; echo x > new.txt'); done()`);
  const { job } = await home.codex('-s', 'write', '--worktree', 'go');
  home.write(home.file('README.md'), 'mine\n');
  expect(await home.ccx(['jobs', 'apply', job, '--yes'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('README.md'),
  });
  expect(existsSync(home.file('new.txt'))).toBe(false);

  home.git(home.project, 'checkout', 'README.md');
  await home.json('jobs', 'apply', job, '--yes');
  home.write(home.file('new.txt'), 'edited since\n');
  expect(await home.ccx(['rollback', '--yes'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('conflicts with later edits in new.txt;'),
  });
  expect(['README.md', 'new.txt'].map((name) => home.read(home.file(name)))).toEqual(['theirs\n', 'edited since\n']);
  expect((await home.json('jobs', 'result', job)).patch.applied).toBe(true);
});

test('a resumed job keeps its worktree, a fork copies it, and neither repeats what was applied', async () => {
  const home = createHomeWithCodex(`fs.writeFileSync(prompt, 'x'); done()`);
  const one = await home.codex('-s', 'write', '--worktree', 'one');
  const two = await home.codex('--resume', one.job, 'two');
  expect(two).toMatchObject({ worktree: one.worktree, changedFiles: ['one', 'two'] });
  await home.json('jobs', 'apply', two.job, '--yes');

  const fork = await home.codex('--fork', two.job, 'other');
  const three = await home.codex('--resume', two.job, 'three');
  expect(fork.worktree).not.toBe(one.worktree);
  expect([fork.changedFiles, three.changedFiles]).toEqual([['other'], ['three']]);
  for (const { job } of [fork, three]) await home.json('jobs', 'apply', job, '--yes');
  expect(home.git(home.project, 'ls-files', '--others')).toBe('one\nother\nthree\ntwo\n');
});
