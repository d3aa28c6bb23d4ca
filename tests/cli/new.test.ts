import { existsSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyPlan } from '../../src/engine/core/operations/apply.ts';
import { planRollback } from '../../src/engine/workflows/history/rollback.ts';
import { selectTaskAccount } from '../../src/engine/workflows/new-task/select-account.ts';
import { planWorktree } from '../../src/engine/workflows/new-task/worktree.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';
import { makeHome } from '../support/home.ts';
import { addAccounts, buildFiveHourQuota, HOUR, installIdleAgents, seedUsage } from '../support/usage.ts';

const listBranches = (home) => home.git(home.project, 'branch', '--format=%(refname:short)').trim().split('\n');

test('starts the agent in a new worktree with the arguments and the prompt, and reuses the worktree', async () => {
  const home = createHomeWithAgents();
  const cwd = `${home.project}.worktrees/fix/totals`;
  const prompt = '-x "round" $(the) totals\nthen stop';
  const { stdout } = await home.ccx([
    'new',
    'codex',
    '-w',
    'fix/totals',
    '--here',
    `--prompt=${prompt}`,
    '--',
    '-m',
    'a b',
  ]);
  expect(JSON.parse(/^codex (.*)/m.exec(stdout)[1])).toEqual({ args: ['-m', 'a b', '--', prompt], cwd });
  expect(home.git(cwd, 'branch', '--show-current')).toBe('fix/totals\n');
  expect(home.git(home.project, 'status', '--porcelain')).toBe('');

  expect(await home.json(['new', 'cc', '--worktree', 'fix/totals'], { cwd })).toMatchObject({
    agent: 'claude',
    cwd,
    operation: null,
  });
  expect((await home.ccx(['completion', '--words', '--', 'new', '--worktree', ''])).stdout).toContain('fix/totals');
});

test('a dry run prints the directory and creates nothing', async () => {
  const home = createHomeWithAgents();
  const { cwd } = await home.json(['new', 'codex', '--worktree', 'totals', '--dry-run']);
  expect([cwd, existsSync(cwd), listBranches(home)]).toEqual([`${home.project}.worktrees/totals`, false, ['main']]);
});

test('a prompt that starts with ! is not run as a shell command', async () => {
  const { command } = await createHomeWithAgents().json(['new', 'codex', '--prompt', '!rm notes', '--dry-run']);
  expect(command.at(-1)).toBe('> !rm notes');
});

test('a prompt that is the name of a subcommand is not run as one', async () => {
  const { command } = await createHomeWithAgents().json(['new', 'claude', '--prompt', 'update', '--dry-run']);
  expect(command.slice(1)).toEqual(['--', 'update ']);
});

test.each([
  [['fix it'], '"fix it" is not an agent'],
  [['codex', 'fix it'], 'Unexpected argument "fix it"'],
])('the operands %j are refused, with a hint at --prompt', async (words, message) => {
  const { exitCode, stderr } = await createHomeWithAgents().ccx(['new', ...words]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(`${message}.*--prompt`)]);
});

test.each([
  ['the least used agent', { claude: 60, 'claude/work': 50, codex: 20 }, {}, {}, 'codex/default'],
  ['the least used account', { claude: 60, 'claude/work': 10, codex: 40 }, {}, {}, 'claude/work'],
  [
    'among the accounts of the named agent',
    { claude: 60, 'claude/work': 40, codex: 1 },
    { agent: 'claude' },
    {},
    'claude/work',
  ],
  ['the named account', { claude: 1, 'claude/work': 90, codex: 1 }, { account: 'work' }, {}, 'claude/work'],
  [
    'only the pinned account of an agent',
    { claude: 1, 'claude/work': 90, codex: 40 },
    {},
    { CCX_ACCOUNT: 'claude:work' },
    'codex/default',
  ],
  ['unknown usage over a near limit', { claude: 97, 'claude/work': 100 }, {}, {}, 'codex/default'],
  ['the earliest reset if all are exhausted', { claude: 100, codex: 100, 'claude/work': 100 }, {}, {}, 'claude/work'],
])('selects %s', async (_, usage, request, env, expected) => {
  const home = makeHome(env);
  installIdleAgents(home);
  addAccounts(home, 'claude', 'work');
  for (const directory of [home.claudeDir, home.codexDir]) mkdirSync(directory);
  for (const [index, [label, percent]] of Object.entries(usage).entries())
    seedUsage(home.ctx, label, [buildFiveHourQuota(percent, (4 - index) * HOUR)]);
  const { agent, account } = (await selectTaskAccount(home.ctx, { cwd: home.project, ...request })).home;
  expect(`${agent}/${account}`).toBe(expected);
});

describe('planning a worktree', () => {
  test.each(['', '@', 'HEAD', '-f', 'a b', '../up', 'a..b', 'x.lock', '/root', '@{-1}'])(
    'refuses the name "%s"',
    async (name) => {
      const home = makeHome();
      await expect(planWorktree(home.ctx, home.project, name)).rejects.toThrow('not a valid branch name');
    },
  );

  test.each([
    ['main', 'The branch main already exists'],
    ['fix/a', 'The branch fix/a already exists'],
    ['fix', 'because the branch fix/a exists'],
    ['Main', 'because the branch main exists'],
    ['notes', 'exists, and is not a worktree'],
  ])('refuses %s, which is in use', async (name, message) => {
    const home = makeHome();
    home.git(home.project, 'branch', 'fix/a');
    home.write(`${home.project}.worktrees/notes/todo.txt`, 'mine');
    await expect(planWorktree(home.ctx, home.project, name)).rejects.toThrow(message);
  });

  test('names a missing repository, and a repository without commits', async () => {
    const home = makeHome();
    const directory = path.join(home.dir, 'empty');
    mkdirSync(directory);
    await expect(planWorktree(home.ctx, directory, 'a')).rejects.toThrow('needs a git repository');
    home.git(directory, 'init', '-q');
    await expect(planWorktree(home.ctx, directory, 'a')).rejects.toThrow('starts from a commit');
  });

  test('a failing post-checkout hook leaves no worktree and no branch', async () => {
    const home = makeHome();
    home.write(
      `${home.project}/.git/hooks/post-checkout`,
      '#!/bin/sh\ntouch partial; echo denied >&2; exit 1\n',
      0o755,
    );
    await expect(applyPlan(home.ctx, await planWorktree(home.ctx, home.project, 'a'))).rejects.toThrow('denied');
    expect([listBranches(home), existsSync(`${home.project}.worktrees`)]).toEqual([['main'], false]);
  });
});

describe('rolling back a worktree', () => {
  async function createWorktree() {
    const home = makeHome();
    home.write(`${home.project}/.git/info/exclude`, '.env\n');
    const plan = await planWorktree(home.ctx, home.project, 'totals');
    const { id } = await applyPlan(home.ctx, plan);
    const git = (...args) => home.git(plan.directory, ...args);
    return {
      home,
      id,
      git,
      directory: plan.directory,
      write: (name) => home.write(`${plan.directory}/${name}`, 'work'),
    };
  }
  const commit = (git) => git('commit', '--allow-empty', '-m', 'Work');

  test.each([
    ['an edit', ({ write }) => write('README.md')],
    ['an untracked file', ({ write }) => write('new.txt')],
    ['an ignored file', ({ write }) => write('.env')],
    [
      'an edit that git ignores',
      ({ git, write }) => [git('update-index', '--assume-unchanged', 'README.md'), write('README.md')],
    ],
    ['a commit', ({ git }) => commit(git)],
    ['a commit that was reset', ({ git }) => [commit(git), git('reset', '--hard', 'HEAD^')]],
    ['a detached commit', ({ git }) => [git('checkout', '--detach'), commit(git), git('checkout', 'totals')]],
    [
      'a commit whose directory was deleted',
      ({ git, directory }) => [commit(git), rmSync(directory, { recursive: true })],
    ],
  ])('keeps %s', async (_, work) => {
    const worktree = await createWorktree();
    work(worktree);
    const { steps, warnings } = await planRollback(worktree.home.ctx);
    expect([steps, warnings]).toEqual([[], [expect.stringContaining('shop.worktrees/totals')]]);
  });

  test('removes the branch of an unused worktree whose directory was deleted', async () => {
    const { home, id, directory } = await createWorktree();
    rmSync(directory, { recursive: true });
    await expect(planWorktree(home.ctx, home.project, 'totals')).rejects.toThrow('no longer exists');
    await applyPlan(home.ctx, await planRollback(home.ctx, id));
    expect(listBranches(home)).toEqual(['main']);
  });
});
