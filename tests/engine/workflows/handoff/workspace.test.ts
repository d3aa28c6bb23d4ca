import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listListeners } from '../../../../src/engine/workflows/handoff/ports.ts';
import { describeWorkspace, readWorkspace } from '../../../../src/engine/workflows/handoff/workspace.ts';
import { makeHome } from '../../../support/home.ts';

async function startServer(cwd) {
  const script = `require('net').createServer().listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;
  const child = spawn(process.execPath, ['-e', script], { cwd, env: {} });
  onTestFinished(() => void child.kill());
  return Number(String(await once(child.stdout, 'data')));
}

test('reports the branch, upstream, changes, commits, worktrees, stashes and ports', async () => {
  const home = makeHome();
  const runGit = (...args) => home.git(home.project, ...args);
  runGit('checkout', '-q', '-b', 'feat/$(x)', '--track', 'main');
  runGit('commit', '-q', '--allow-empty', '-m', 'Add the cart');
  runGit('worktree', 'add', '-q', path.join(home.dir, 'side'), '-b', 'side');
  home.write('code/shop/README.md', 'parked\n');
  runGit('stash', 'push', '-q', '-m', 'parked idea');
  home.write('code/shop/README.md', 'changed\n');
  home.write('code/shop/笔记.md', '');
  const [inside, outside] = await Promise.all([startServer(home.project), startServer(home.dir)]);

  const text = describeWorkspace(await readWorkspace(home.ctx, home.project), home.project, 6000);
  for (const fact of [
    '`feat/$(x)`',
    'main [ahead 1]',
    ' M README.md',
    '?? 笔记.md',
    'Add the cart',
    '[side]',
    'parked idea',
    '1 file changed',
    `${inside} `,
  ]) {
    expect(text).toContain(fact);
  }
  expect(text).not.toContain(`${outside} `);
});

test('on macOS the ports come from lsof', async () => {
  const run = async (argv) => ({
    stdout: argv.includes('cwd')
      ? 'p7\ncvite\nfcwd\nn/app/web\np8\ncredis\nfcwd\nn/application\n'
      : 'p7\ncvite\nf20\nn[::1]:5173\np8\ncredis\nf6\nn*:6379\n',
  });
  expect(await listListeners({ platform: 'darwin', run }, '/app')).toEqual([{ port: 5173, program: 'vite' }]);
});

test("git's index is not rewritten, and a directory outside git is still described", async () => {
  const home = makeHome();
  utimesSync(path.join(home.project, 'README.md'), 1, 1);
  const index = () => statSync(path.join(home.project, '.git/index')).ino;
  const before = index();
  const text = describeWorkspace(await readWorkspace(home.ctx, home.project), home.project, 6000);
  expect([index(), text.includes('README.md')]).toEqual([before, false]);
  expect(describeWorkspace(await readWorkspace(home.ctx, home.dir), home.dir, 6000)).toBe(
    `## Workspace\n\nDirectory \`${home.dir}\`.`,
  );
});

test("an agent's own ports are omitted, and a deleted directory is reported as missing", async () => {
  const { project } = makeHome();
  const getListing = (...names) => `p7\ncvite\nn${names[0]}\np8\nccodex\nn${names[1]}\n`;
  const run = async ([program, ...args]) => ({
    stdout:
      program !== 'lsof' ? '' : args.includes('cwd') ? getListing(project, project) : getListing('*:5173', '*:40493'),
  });
  const ctx = { platform: 'darwin', run };
  expect((await readWorkspace(ctx, project)).listings.ports).toEqual(['5173 vite']);
  expect(describeWorkspace(await readWorkspace(ctx, '/gone'), '/gone', 6000)).toContain('does not exist');
});
