import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { getSelfCommand } from '../../../../src/engine/platform/install.ts';
import { findProgram } from '../../../../src/engine/platform/programs.ts';
import { openTerminal } from '../../../support/tmux.ts';
import { createHomeWithAccounts } from '../../features/accounts/fake-agents.ts';

const HOUR = 3_600_000;

test('arguments and the exit code pass through, with nothing added', async () => {
  const home = await createHomeWithAccounts('work');
  const env = { EXIT_WITH: '7', CLAUDECODE: '1' };
  const started = await home.run(['--', 'work', '--dry-run', '--', '$(x)'], { env });
  expect(started).toMatchObject({ args: ['work', '--dry-run', '--', '$(x)'], on: 'default', exitCode: 7, stderr: '' });
  expect(started.env).not.toHaveProperty('CLAUDECODE');
  expect(await home.run(['work', '--model', 'opus', '--', '-p', 'hi'])).toMatchObject({
    args: ['--model', 'opus', '-p', 'hi'],
    on: 'work',
  });
  expect(await home.run(['-p', 'hi'])).toMatchObject({ args: ['-p', 'hi'], on: 'default' });
});

test('it switches account at 75% and prints the reason, but never from a pin, a mapped directory or a command that runs no model', async () => {
  const home = await createHomeWithAccounts('work');
  home.used('work', 20);
  home.used('default', 74);
  expect(await home.run([])).toMatchObject({ on: 'default', stderr: '' });
  home.used('default', 75);
  expect(await home.run([])).toMatchObject({
    on: 'work',
    stderr: expect.stringMatching(/75% of its 5h limit.*"work" \(5h 20%\)/),
  });
  expect(await home.run(['default'])).toMatchObject({ on: 'default', env: { CCX_ACCOUNT: 'claude:default' } });
  expect((await home.run(['--', 'auth', 'logout'])).on).toBe('default');
  await home.json(['account', 'map', 'default', '--yes']);
  expect((await home.run([])).on).toBe('default');
});

test('a signed-out account is named, and never switched to', async () => {
  const home = await createHomeWithAccounts();
  await home.json(['account', 'add', 'work', '--no-login', '--yes']);
  home.used('default', 90);
  expect((await home.run([])).on).toBe('default');
  expect((await home.run(['work'])).stderr).toContain('"work" needs signing in: ccx account login work');
});

test('an exported key is named; a pinned run goes without it, unless the login would go to its gateway', async () => {
  const home = await createHomeWithAccounts('work');
  const env = { ANTHROPIC_API_KEY: 'made-up' };
  expect(await home.run([], { env })).toMatchObject({
    env,
    stderr: expect.stringContaining('ANTHROPIC_API_KEY is set'),
  });
  const pinned = await home.run(['work'], { env });
  expect([pinned.env.ANTHROPIC_API_KEY, pinned.stderr]).toEqual([
    undefined,
    expect.stringContaining('is unset for this run'),
  ]);
  const gateway = { ...env, ANTHROPIC_BASE_URL: 'https://gateway.invalid' };
  expect(await home.run(['work'], { env: gateway })).toMatchObject({
    env: gateway,
    stderr: expect.stringContaining('overrides'),
  });
  home.write('.claude/settings.json', '{"apiKeyHelper":"echo x"}');
  expect((await home.run(['work'])).stderr).toContain('apiKeyHelper');
});

test('expiring quota is a hint with no terminal, a prompt on one, and declining persists', async ({ skip }) => {
  const home = await createHomeWithAccounts('work');
  home.used('default', 10);
  home.used('work', 0, 40, 2 * HOUR);
  expect(await home.run([])).toMatchObject({
    on: 'default',
    stderr: expect.stringContaining('60% of its week unused'),
  });
  skip(!findProgram(home.ctx, 'tmux'));
  for (const answer of ['y', 'n']) {
    const terminal = openTerminal(home, ['sh', '-c', '"$@"; echo "ended $?"; cat', 'sh', ...getSelfCommand(), 'run']);
    await terminal.waitFor('Start on it instead?');
    terminal.press(answer, 'Enter');
    await terminal.waitFor('ended 0');
    expect(terminal.history().includes('.claude-work')).toBe(answer === 'y');
  }
  expect(await home.run([])).toMatchObject({ on: 'default', stderr: '' });
});

test("at a limit it names this run's session, keeps the user's flags, and never guesses between two", async () => {
  const home = await createHomeWithAccounts('work');
  const stopped = (title, options = {}) =>
    home
      .sample('claude', { title, at: Date.now() - 5000, ...options })
      .addRequest(title)
      .addUsageLimit(Date.now() + 2 * HOUR)
      .save();
  const [mine, rival, elsewhere] = [
    stopped('Mine'),
    stopped('Rival'),
    stopped('Elsewhere', { cwd: home.makeProject('tax') }),
  ];
  const stopWith = (...sessions) => ({ env: { STOP_WITH: sessions.map((item) => item.path).join() } });
  const { stderr } = await home.run(['default', '--', 'fix it', '--effort', 'high', '-c'], stopWith(mine, elsewhere));
  expect(stderr).toContain(`To continue: ccx run work --resume ${mine.id} -- --effort high`);
  expect((await home.run(['default'], stopWith(mine, rival))).stderr).toContain('cannot tell which');
  expect((await home.run(['default', '--', 'Rival'], stopWith(mine, rival))).stderr).toContain(`--resume ${rival.id}`);
  expect((await home.run(['default'])).stderr).toBe('');
  expect(await home.run(['work', '--resume', 'Mine', '--', '--effort', 'high'])).toMatchObject({
    on: 'work',
    args: ['--resume', mine.id, '--effort', 'high'],
  });
});

test('resuming a Codex thread on another account is a handoff, which a dry run only describes', async () => {
  const home = await createHomeWithAccounts();
  await home.json(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
  const { id } = home.sample('codex').addRequest('Fix login').addReply('ok').save();
  await home.json(['run', 'team', '--resume', id, '--dry-run']);
  expect(home.has('.codex-team/sessions')).toBe(false);
  const { stdout } = await home.ccx(['run', 'team', '--resume', id]);
  const created = (await home.json(['list'])).find((session) => session.id !== id);
  expect([created.path, stdout]).toEqual([
    expect.stringContaining('.codex-team'),
    expect.stringContaining(`["resume","${created.id}"]`),
  ]);
});

test('an unknown account or a missing agent starts nothing', async () => {
  const home = await createHomeWithAccounts('work');
  expect(await home.run(['wrok'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('default, work') });
  expect(await home.run([], { env: { CCX_ACCOUNT: 'wrok' } })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('wrok'),
  });
  rmSync(path.join(home.dir, 'bin', 'claude'));
  expect(await home.run(['work'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('not installed') });
});
