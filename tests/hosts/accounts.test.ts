import { lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../support/tmux.ts';
import { makeHostHome } from './support/host-home.ts';
import { signInToClaude, signInToCodex } from './support/logins.ts';

const TASK = 'Rename the walrus module, and keep the old API';

async function createHomeWithAccounts(...agents) {
  const home = await makeHostHome();
  const dirs = { claude: path.join(home.dir, '.claude-work'), codex: path.join(home.dir, '.codex-team') };
  let teamToken;
  if (agents.includes('claude')) {
    await home.ccx(['account', 'add', 'work', '--no-login', '--yes']);
    signInToClaude(dirs.claude, { name: 'work', trusted: [home.project] });
  }
  if (agents.includes('codex')) {
    await home.ccx(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
    teamToken = signInToCodex(dirs.codex, { name: 'team' });
  }
  const listSessions = async () => JSON.parse((await home.ccx(['list', '--kind', 'any', '--json'])).stdout);
  return { ...home, dirs, teamToken, listSessions };
}

const midTask = [{ shell: 'echo step-one-$((40 + 2))' }, { limit: true }];

test('each account is named by its own agent, and one that is signed out is reported', async () => {
  const home = await createHomeWithAccounts('claude', 'codex');
  await home.ccx(['account', 'add', 'spare', '--no-login', '--yes']);
  const { stdout } = await home.ccx(['account', 'list', '--json'], { env: { ANTHROPIC_API_KEY: 'made-up-key' } });
  expect(JSON.parse(stdout).map(({ agent, account, signedIn, email }) => [agent, account, signedIn, email])).toEqual([
    ['claude', 'default', true, 'dev@example.invalid'],
    ['claude', 'work', true, 'work@example.invalid'],
    ['claude', 'spare', false, null],
    ['codex', 'default', true, 'dev@example.invalid'],
    ['codex', 'team', true, 'team@example.invalid'],
  ]);
});

test("after a limit on one Claude account, the session continues on another, with the user's flags", async () => {
  const home = await createHomeWithAccounts('claude');
  home.model.script('claude', ...midTask, 'All done.');
  const flags = ['--model', 'sonnet', '--append-system-prompt', 'Speak like a pirate'];
  const { stdout, stderr, exitCode } = await home.ccx(['run', '--failover', '--', '-p', TASK, ...flags]);
  expect([exitCode, stdout], stderr).toEqual([0, 'All done.']);
  const requests = home.model.listRequests('claude');
  expect(requests.map(({ token }) => token)).toEqual(['claude-token-dev', 'claude-token-dev', 'claude-token-work']);
  expect(requests[2].text).toContain(TASK);
  expect(requests[2].text).toContain('step-one-42');
  expect(requests[2].body.model).toContain('sonnet');
  expect(JSON.stringify(requests[2].body.system)).toContain('Speak like a pirate');
  expect(await home.listSessions()).toHaveLength(1);

  const next = await home.ccx(['run', '--', '-p', 'Another task']);
  expect(next.stderr).toMatch(/"default" has used 100% of its 5h limit, so this run starts on "work"/);
  expect(home.model.getLastRequest('claude').token).toBe('claude-token-work');
});

test('a headless run fails over only when asked to, and the command that it prints continues the task', async () => {
  const home = await createHomeWithAccounts('claude');
  home.model.script('claude', { limit: true });
  const { stderr, exitCode } = await home.ccx(['run', '--', '-p', TASK]);
  expect([exitCode, home.model.requests.length]).toEqual([1, 1]);
  const command = /^To continue: (.+)$/m.exec(stderr)[1];
  expect((await home.run('sh', ['-c', command])).exitCode).toBe(0);
  expect(home.model.getLastRequest('claude')).toMatchObject({
    token: 'claude-token-work',
    text: expect.stringContaining(TASK),
  });
});

test('with both Claude accounts exhausted, the task continues in Codex', async () => {
  const home = await createHomeWithAccounts('claude');
  home.model.script('claude', ...midTask, { limit: true });
  home.model.script('codex', 'Finished in Codex.');
  const { stdout, stderr, exitCode } = await home.ccx(['run', '--failover', '--', '-p', TASK]);
  expect([exitCode, stdout], stderr).toEqual([0, 'Finished in Codex.']);
  expect(home.model.getLastRequest('claude').token).toBe('claude-token-work');
  expect(home.model.getLastRequest('codex').text).toContain(TASK);
  expect(home.model.getLastRequest('codex').text).toContain('step-one-42');
});

test('a Codex limit causes a handoff to another Codex account, and then to Claude', async () => {
  const home = await createHomeWithAccounts('codex');
  home.model.script('codex', ...midTask, { limit: true });
  home.model.script('claude', 'Finished in Claude.');
  const args = ['exec', '-s', 'danger-full-access', TASK];
  const { stdout, stderr, exitCode } = await home.ccx(['run', '--agent', 'codex', '--failover', '--', ...args]);
  expect([exitCode, stdout], stderr).toEqual([0, 'Finished in Claude.']);
  const requests = home.model.listRequests('codex');
  expect(requests.map(({ token }) => token)).toEqual([home.codexToken, home.codexToken, home.teamToken]);
  for (const { text } of [requests[2], home.model.getLastRequest('claude')]) {
    expect(text).toContain(TASK);
    expect(text).toContain('step-one-42');
  }
  const linked = readdirSync(home.dirs.codex).filter((name) =>
    lstatSync(path.join(home.dirs.codex, name)).isSymbolicLink(),
  );
  expect(linked.filter((name) => /sessions|sqlite|auth/.test(name))).toEqual([]);
});

test('with all accounts exhausted, it stops and names the earliest reset', async () => {
  const home = await createHomeWithAccounts('claude');
  home.model.fallback = { limit: true };
  const { stderr, exitCode } = await home.ccx(['run', '--failover', '--', '-p', TASK]);
  expect([exitCode, home.model.requests.length], stderr).toEqual([1, 3]);
  expect(stderr).toMatch(/soonest|first/i);
});

test('two pinned terminals each send their own token, and no login is changed', async () => {
  const home = await createHomeWithAccounts('claude');
  const files = [home.claudeDir, home.dirs.claude].map((dir) => path.join(dir, '.credentials.json'));
  const before = files.map((file) => readFileSync(file, 'utf8'));
  const env = { CLAUDE_CODE_OAUTH_TOKEN: 'made-up-exported-token' };
  const terminals = ['default', 'work'].map((name) => openTerminal(home, ['ccx', 'run', name], { env }));
  for (const terminal of terminals) await terminal.waitFor(/^─+.*\n❯/m);
  for (const [index, terminal] of terminals.entries()) {
    home.model.script('claude', `Answer number ${index}`);
    await terminal.submit(`Question number ${index}`);
    await terminal.waitFor(`Answer number ${index}`);
  }
  expect(home.model.listRequests('claude').map(({ token }) => token)).toEqual([
    'claude-token-dev',
    'claude-token-work',
  ]);
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual(before);
});

test('quitting at a limit offers the other account, and a yes reopens the conversation there', async () => {
  const home = await createHomeWithAccounts('claude');
  home.model.script('claude', { limit: true }, 'Carried on.');
  const terminal = openTerminal(home, ['ccx', 'run', '--', '--settings', '{"autoContinueAtUsageLimit":true}']);
  await terminal.waitFor(/^─+.*\n❯/m);
  await terminal.submit(TASK);
  await terminal.waitFor(/hit your .*limit/);
  await terminal.submit('/exit');
  expect(await terminal.waitFor('Do that now?')).toContain('Claude work');
  terminal.press('y', 'Enter');
  await terminal.waitFor(/walrus[\s\S]*^─+.*\n❯\s*(?:Try.*)?\n─+\n(?![\s\S]*Do that now)/m);
  await terminal.submit('Please go on');
  await terminal.waitFor('Carried on.');
  expect(home.model.getLastRequest('claude')).toMatchObject({
    token: 'claude-token-work',
    text: expect.stringContaining(TASK),
  });
});

test('quitting Codex at a limit offers Claude, and a yes opens the task there', async () => {
  const home = await createHomeWithAccounts();
  home.model.script('codex', { limit: true });
  const terminal = openTerminal(home, ['ccx', 'run', 'codex', '--', '--no-daemon']);
  await terminal.waitFor(/^›[\s\S]*gpt-.* · /im);
  await terminal.submit(TASK);
  await terminal.waitFor(/usage limit/i);
  await terminal.submit('/quit');
  expect(await terminal.waitFor('Do that now?')).toContain('Continue in Claude');
  terminal.press('y', 'Enter');
  await terminal.waitFor(/^─+.*\n❯/m);
  home.model.script('claude', 'Carried on.');
  await terminal.submit('Please go on');
  await terminal.waitFor('Carried on.');
  expect(home.model.getLastRequest('claude').text).toContain(TASK);
});

test("the plugin's hooks keep linked sessions in sync on added accounts of both agents", async () => {
  const home = await createHomeWithAccounts('claude', 'codex');
  expect((await home.ccx(['setup', '--yes'])).exitCode).toBe(0);
  const [work, team] = [{ env: { CLAUDE_CONFIG_DIR: home.dirs.claude } }, { env: { CODEX_HOME: home.dirs.codex } }];
  const { id } = await home.askClaude(TASK, work);
  const { target } = JSON.parse(
    (await home.ccx(['to', 'codex', id, '--account', 'team', '--no-open', '--json'])).stdout,
  );
  await home.askClaude('The port is 4817', { resume: id, ...work });
  await home.askCodex('The colour is teal', { resume: target.id, ...team });
  expect(home.model.getLastRequest('codex')).toMatchObject({
    token: home.teamToken,
    latest: expect.stringContaining('4817'),
  });
  await home.askClaude('And now?', { resume: id, ...work });
  expect(home.model.getLastRequest('claude')).toMatchObject({
    token: 'claude-token-work',
    latest: expect.stringContaining('teal'),
  });
  for (const file of [path.join(home.dirs.claude, 'settings.json'), path.join(home.dirs.codex, 'config.toml')]) {
    expect(lstatSync(file).isSymbolicLink()).toBe(true);
  }
});

test('warming sends one request per idle account and leaves no session', async () => {
  const home = await createHomeWithAccounts('claude');
  const { stdout } = await home.ccx(['account', 'warm', '--json']);
  expect(JSON.parse(stdout).map(({ status }) => status)).toEqual(['warmed', 'warmed']);
  expect(home.model.requests.map(({ token }) => token).sort()).toEqual(['claude-token-dev', 'claude-token-work']);
  home.write('.ccx/config.toml', '[usage]\nask_agents = false\n');
  rmSync(path.join(home.dir, '.ccx', 'ccx-cache'), { recursive: true });
  expect((await home.ccx(['account', 'warm', '--agent', 'codex'])).stdout).toContain('warmed');
  expect(home.model.listRequests('codex')).toHaveLength(1);
  expect(await home.listSessions()).toEqual([]);
});
