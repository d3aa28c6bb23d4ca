import { readdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import {
  getActiveHome,
  getCurrentHome,
  getSessionHome,
  isPinned,
  listAccountHomes,
  listSessionHomes,
} from '../../../../src/engine/core/homes/homes.ts';
import { createSystemContext } from '../../../../src/engine/platform/context.ts';
import { getSelfCommand } from '../../../../src/engine/platform/install.ts';
import { findProgram } from '../../../../src/engine/platform/programs.ts';
import { createHomeWithAccounts } from './fake-agents.ts';

const listAccountNames = (homes) => homes.map(({ agent, account }) => `${agent}:${account}`);

test('adding an account copies no credential and never calls the keychain', async () => {
  const home = await createHomeWithAccounts();
  home.write('.claude/.credentials.json', '{"claudeAiOauth":{"accessToken":"made-up-secret"}}');
  home.write('.codex/auth.json', '{"tokens":{"access_token":"made-up-secret"}}');
  home.write(
    '.claude.json',
    '\uFEFF{"theme":"dark","primaryApiKey":"made-up-secret","oauthAccount":{"emailAddress":"a"}}',
  );
  home.installStub('security', `require('node:fs').writeFileSync(process.env.HOME + '/keychain-used', '')`);
  const added = await home.ccx(['account', 'add', 'work', '--yes'], { env: { WHO: 'work@example.invalid' } });
  await home.ccx(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
  await home.ccx(['account', 'list']);

  expect(added.stderr).toContain('"work" is signed in as work@example.invalid');
  expect(JSON.parse(home.read('.claude-work/.claude.json'))).toEqual({ theme: 'dark', projects: {} });
  expect(statSync(path.join(home.dir, '.claude-work')).mode & 0o777).toBe(0o700);
  const copies = await execa('grep', ['-Rls', 'made-up-secret', '.ccx', '.claude-work', '.codex-team'], {
    cwd: home.dir,
    reject: false,
  });
  expect([copies.stdout, home.has('keychain-used')]).toEqual(['', false]);
});

test('Claude accounts share history and list a session once; Codex accounts keep their own', async () => {
  const home = await createHomeWithAccounts('work');
  await home.ccx(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
  expect(readlinkSync(path.join(home.dir, '.claude-work/settings.json'))).toBe(
    path.join(home.claudeDir, 'settings.json'),
  );
  home
    .sample('claude', { dir: path.join(home.dir, '.claude-work') })
    .addRequest('one')
    .addReply('ok')
    .save();
  const thread = home
    .sample('codex', { dir: path.join(home.dir, '.codex-team') })
    .addRequest('two')
    .addReply('ok')
    .save();
  expect(listAccountNames(listSessionHomes(home.ctx))).toEqual(['claude:default', 'codex:default', 'codex:team']);
  expect(await home.json(['list'])).toHaveLength(2);
  expect(getSessionHome(home.ctx, { agent: 'codex', path: thread.path, cwd: home.project }).account).toBe('team');
});

test('a Codex config that fixes the database directory is not shared', async () => {
  const home = await createHomeWithAccounts();
  home.write('.codex/config.toml', '\uFEFFsqlite_home = "/somewhere"\r\n');
  await home.ccx(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
  const names = readdirSync(path.join(home.dir, '.codex-team'));
  expect(names).toContain('AGENTS.md');
  expect(names).not.toContain('config.toml');
});

test('the terminal overrides the directory, the deepest directory its parent, and the directory the choice', async () => {
  const home = await createHomeWithAccounts('work', 'client');
  const inner = path.dirname(home.write('code/shop/vendor/x', ''));
  symlinkSync(inner, path.join(home.dir, 'shortcut'));
  await home.json(['account', 'use', 'work', '--yes']);
  await home.json(['account', 'map', 'client', '--yes']);
  await home.json(['account', 'map', './vendor', 'default', '--yes']);
  const getActiveAccount = (cwd, env = {}) =>
    getActiveHome(createSystemContext({ ...home.env, ...env }, cwd), 'claude').account;
  expect(
    [`${home.project}ping`, home.project, path.join(home.dir, 'shortcut')].map((cwd) => getActiveAccount(cwd)),
  ).toEqual(['work', 'client', 'default']);
  home.git(home.project, 'worktree', 'add', '-q', path.join(home.dir, 'tree'));
  expect(getActiveAccount(path.join(home.dir, 'tree'))).toBe('client');
  expect(getActiveAccount(home.project, { CCX_ACCOUNT: 'work' })).toBe('work');
  expect(getActiveAccount(home.project, { CCX_ACCOUNT: 'codex:work' })).toBe('client');
  expect(getActiveAccount(home.project, { CLAUDE_CONFIG_DIR: path.join(home.dir, '.claude-work') })).toBe('work');
  await home.json(['account', 'map', '--remove', '--yes']);
  expect(getActiveAccount(home.project)).toBe('work');
});

test("inside an account's session, the default login is still the shell's own", async () => {
  const home = await createHomeWithAccounts();
  const own = path.dirname(home.write('.config/claude/login', 'own@example.invalid'));
  await home.ccx(['account', 'add', 'work', '--no-login', '--yes'], { env: { CLAUDE_CONFIG_DIR: own } });
  const inside = createSystemContext({
    ...home.env,
    CLAUDE_CONFIG_DIR: `${home.dir}/.claude-work`,
    CCX_ACCOUNT: 'claude:work',
  });
  expect(listAccountHomes(inside)[0]).toMatchObject({ account: 'default', env: { CLAUDE_CONFIG_DIR: own } });
  expect([getCurrentHome(inside, 'claude').account, isPinned(inside, 'claude')]).toEqual(['work', true]);
});

test('adopting names the default login without moving it, and keeps the spelling of any other directory', async () => {
  const home = await createHomeWithAccounts();
  await home.json(['account', 'add', 'personal', '--adopt', '--yes']);
  const spelled = `${path.dirname(home.write('other/login', 'other@example.invalid'))}/`;
  home.write('other/projects/kept', '');
  const { warnings } = await home.json(['account', 'add', 'old', '--adopt', '--yes'], {
    env: { CLAUDE_CONFIG_DIR: spelled },
  });
  expect(warnings[0]).toContain('keeps its own projects');
  expect((await home.run(['personal'])).env).not.toHaveProperty('CLAUDE_CONFIG_DIR');
  expect((await home.run(['old'])).env.CLAUDE_CONFIG_DIR).toBe(spelled);
  expect(listAccountNames(listSessionHomes(home.ctx))).toEqual(['claude:personal', 'claude:old', 'codex:default']);
});

test('rollback removes a directory that was never used, and keeps one that has a login', async () => {
  const home = await createHomeWithAccounts('work');
  home.write('.claude/projects/p/kept.txt', 'x');
  await home.json(['account', 'add', 'spare', '--no-login', '--yes']);
  await home.json(['rollback', '1', '--yes']);
  await home.json(['rollback', '2', '--yes']);
  expect(listAccountNames(listAccountHomes(home.ctx))).toEqual(['claude:default', 'codex:default']);
  expect(['.claude-work/login', '.claude-spare', '.claude/projects/p/kept.txt'].map(home.has)).toEqual([
    true,
    false,
    true,
  ]);
  await home.json(['rollback', '4', '--yes']);
  expect([listAccountHomes(home.ctx)[1].account, home.has('.claude-spare/projects/p/kept.txt')]).toEqual([
    'spare',
    true,
  ]);
});

test('removing an account drops what pointed at it, keeps its login, and can be undone', async () => {
  const home = await createHomeWithAccounts('work');
  await home.json(['account', 'use', 'work', '--yes']);
  await home.json(['account', 'map', 'work', '--yes']);
  await home.json(['account', 'remove', 'work', '--yes']);
  expect([(await home.run([])).on, await home.json(['account', 'map']), home.has('.claude-work/login')]).toEqual([
    'default',
    [],
    true,
  ]);
  await home.json(['rollback', '--yes']);
  expect((await home.json(['account', 'list']))[1]).toMatchObject({
    account: 'work',
    active: true,
    folders: [home.project],
  });
});

test('a failed sign-in, and signing in as the same person twice, are both reported', async () => {
  const home = await createHomeWithAccounts();
  expect(await home.ccx(['account', 'add', 'work', '--yes'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('ccx account login work'),
  });
  const { stderr } = await home.ccx(['account', 'login', 'work'], { env: { WHO: 'dev@example.invalid' } });
  expect(stderr).toContain('"work" and "default" are the same login');
  const dry = await home.ccx(['account', 'login', 'work', '--dry-run', '--json']);
  expect([dry.stderr, JSON.parse(dry.stdout).command.slice(1)]).toEqual(['', ['auth', 'login']]);
});

test('invalid input is rejected with its cause, and a corrupt file is never reset', async () => {
  const home = await createHomeWithAccounts('work');
  const cases = [
    [['add', '../up'], 2, 'cannot name an account'],
    [['add', 'codex'], 2, 'reserved'],
    [['add', 'Work'], 1, 'already has an account named "work"'],
    [['add', 'two', '--dir', '~/.claude-work'], 1, 'already the account "work"'],
    [['add', 'two', '--dir', home.dir], 1, 'overlaps'],
    [['use', 'nobody'], 1, 'default, work'],
    [['remove', 'default'], 1, 'cannot be removed'],
    [['map', 'work', 'missing'], 1, 'not a directory'],
  ];
  for (const [args, exitCode, cause] of cases) {
    expect(await home.ccx(['account', ...args, '--yes'])).toMatchObject({
      exitCode,
      stderr: expect.stringContaining(cause),
    });
  }
  const file = home.write('.ccx/ccx-data/accounts.json', '{"format":1,"claude":{"accounts":[]}}');
  expect((await home.ccx(['account', 'add', 'more', '--yes'])).stderr).toContain('claude.accounts');
  expect(home.read(file)).toContain('[]');
});

for (const shell of ['bash', 'zsh', 'fish']) {
  test.skipIf(!findProgram(createSystemContext(), shell))(
    `in ${shell}, bare claude follows account use and keeps its words`,
    async () => {
      const home = await createHomeWithAccounts('work');
      symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
      await home.json(['account', 'use', 'work', '--yes']);
      home.used('work', 90);
      const load = shell === 'fish' ? 'ccx account shell fish | source' : `eval "$(ccx account shell ${shell})"`;
      const script = `${load}\nclaude --agent reviewer --json -- 'a "b" $(c)' ''`;
      const { stdout } = await execa(shell, ['-c', script], {
        env: home.env,
        extendEnv: false,
        cwd: home.project,
        input: '',
      });
      expect(JSON.parse(stdout)).toMatchObject({
        args: ['--agent', 'reviewer', '--json', '--', 'a "b" $(c)', ''],
        env: { CLAUDE_CONFIG_DIR: path.join(home.dir, '.claude-work') },
      });
    },
  );
}
