import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  globSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../../../src/engine/platform/install.ts';
import { makeHostHome } from '../support/host-home.ts';
import { signInToClaude, signInToCodex } from '../support/logins.ts';
import { expectSync, listFailedChecks, runJson, SETTINGS } from './support.ts';

test('setup makes sync work, approves only the ccx hook, and is idempotent', async () => {
  const home = await makeHostHome();
  const theirs = { type: 'command', command: `touch ${home.dir}/their-hook-ran` };
  home.write('.codex/hooks.json', JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [theirs] }] } }));
  const before = SETTINGS.map(home.read);

  expect((await runJson(home, 'setup', '--dry-run')).steps).toHaveLength(4);
  expect(SETTINGS.map(home.read)).toEqual(before);
  expect(existsSync(path.join(home.dir, '.ccx'))).toBe(false);

  await runJson(home, 'setup', '--yes');
  expect(Object.keys(await listFailedChecks(home))).toEqual(['Claude Code activity', 'Codex activity']);
  expect(home.model.requests).toEqual([]);
  await expectSync(home);
  expect(existsSync(path.join(home.dir, 'their-hook-ran'))).toBe(false);
  expect(await listFailedChecks(home)).toEqual({});
  expect((await runJson(home, 'setup', '--yes')).steps).toEqual([]);

  home.write(
    '.codex/config.toml',
    home.read('.codex/config.toml').replace(/^trusted_hash = .*/m, 'trusted_hash = "sha256:0"'),
  );
  expect((await listFailedChecks(home))['Codex hook']).toMatchObject({ status: 'fail', fix: 'Run: ccx setup' });
  expect((await runJson(home, 'setup', '--yes')).steps).toEqual(['Approve the hook of ccx@ccx-local in Codex']);
  expect(await listFailedChecks(home)).toEqual({});
});

test.each(['uninstall', 'rollback'])(
  '%s gives back the settings byte for byte, with mode and symlinks',
  async (undo) => {
    const home = await makeHostHome();
    const own = '"statusLine": {"type": "command", "command": "echo mine"}';
    const texts = [
      `\ufeff{\r\n\t"zeta": [1,2],\r\n\t${own},\r\n\t"enabledPlugins": {"other@place": false},\r\n\t"env": {}\r\n}`,
      `\ufeff# Mine\n${home.read(SETTINGS[1])}\n[hooks.state."/elsewhere:stop:0:0"] # theirs\ntrusted_hash = "sha256:1"\n# End`.replaceAll(
        '\n',
        '\r\n',
      ),
    ];
    const links = SETTINGS.map((name, index) => {
      const link = path.join(home.dir, name);
      rmSync(link);
      symlinkSync(home.write(`dotfiles/${path.basename(name)}`, texts[index]), link);
      chmodSync(link, 0o664);
      return link;
    });
    const expectPreserved = () => {
      for (const link of links)
        expect([lstatSync(link).isSymbolicLink(), statSync(link).mode & 0o777]).toEqual([true, 0o664]);
    };

    await runJson(home, 'setup', '--yes');
    expectPreserved();
    expect(home.read(SETTINGS[0])).toMatch(/^\ufeff\{\r\n\t"zeta": \[1,2\],\r\n\t"statusLine": .*--wrap 'echo mine'/);
    for (const text of SETTINGS.map(home.read)) expect(text).not.toMatch(/(?<!\r)\n/);

    await runJson(home, undo, '--yes');
    expect(SETTINGS.map(home.read)).toEqual(texts);
    expectPreserved();
    for (const agent of ['.claude', '.codex'])
      expect(readdirSync(path.join(home.dir, agent, 'plugins', 'cache'))).toEqual([]);
  },
);

test.each([
  [0, '{\n  "permissions": {},\n  // mine\n  "model": "opus"\n}', 'settings.json:3'],
  [0, '{"permissions": ', 'settings.json:1'],
  [1, 'model = "a"\n[oops\n', 'config.toml:2'],
])(
  'settings that do not parse are left untouched, and the other agent is set up (%#)',
  async (index, text, location) => {
    const home = await makeHostHome();
    home.write(SETTINGS[index], text);
    const { exitCode, stderr } = await home.ccx(['setup', '--yes']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(location)]);
    expect(home.read(SETTINGS[index])).toBe(text);
    expect(home.read(SETTINGS[1 - index])).toContain('ccx@ccx-local');
    expect(Object.values(await listFailedChecks(home)).map(({ detail }) => detail)).toContainEqual(
      expect.stringContaining(location),
    );
  },
);

test('works on agents that were never started, and an uninstall can be rolled back', async () => {
  const home = await makeHostHome();
  for (const name of ['.claude', '.claude.json', '.codex']) rmSync(path.join(home.dir, name), { recursive: true });
  await runJson(home, 'setup', '--yes');
  await runJson(home, 'uninstall', '--yes');
  expect(SETTINGS.filter((name) => existsSync(path.join(home.dir, name)))).toEqual([]);
  await runJson(home, 'rollback', '--yes');
  expect((await runJson(home, 'setup', '--yes')).steps).toEqual([]);
});

test('a setup that is killed midway is reverted by the next command', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  // The agents are set up concurrently, and the status line is Claude Code's last step.
  home.installStub(
    'codex',
    `const readSettings = () => process.getBuiltinModule('fs').readFileSync(process.env.HOME + '/${SETTINGS[0]}', 'utf8');
    if (process.argv[2] === 'plugin') setInterval(() => {
      if (!/ccx.* statusline/.test(readSettings())) return;
      process.kill(process.ppid, 'SIGKILL');
      process.exit();
    }, 20)`,
  );
  const before = SETTINGS.map(home.read);
  expect((await home.ccx(['setup', '--yes'])).signal).toBe('SIGKILL');
  expect(home.read(SETTINGS[0])).toContain('ccx@ccx-local');
  expect((await home.ccx(['log'])).stderr).toContain('ccx reverted it');
  expect(SETTINGS.map(home.read)).toEqual(before);
});

test('an agent whose plugin command fails is named, and the other agent is set up', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  home.installStub('codex', `console.error('error: unrecognized subcommand'); process.exit(2)`);
  const before = SETTINGS.map(home.read);
  const { exitCode, stderr } = await home.ccx(['setup', '--yes']);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('unrecognized subcommand')]);
  expect(home.read(SETTINGS[0])).toContain('ccx@ccx-local');
  await runJson(home, 'rollback', '--yes');
  expect(SETTINGS.map(home.read)).toEqual(before);
});

test('keeps a plugin from the marketplace, adds no second copy, and leaves it on uninstall', async () => {
  const home = await makeHostHome();
  await runJson(home, 'setup', '--yes');
  for (const [agent, install] of [
    ['claude', 'install'],
    ['codex', 'add'],
  ]) {
    await home[agent](['plugin', 'marketplace', 'add', getPackageRoot()]);
    expect((await home[agent](['plugin', install, 'ccx@ccx'])).exitCode).toBe(0);
  }
  expect((await listFailedChecks(home))['Codex plugin'].detail).toContain('installed twice');

  await runJson(home, 'setup', '--yes');
  expect(SETTINGS.map(home.read).join()).not.toContain('ccx-local');
  await expectSync(home);
  expect(await listFailedChecks(home)).toEqual({});
  expect((await runJson(home, 'setup', '--yes')).steps).toEqual([]);

  await runJson(home, 'uninstall', '--yes');
  for (const text of SETTINGS.map(home.read)) expect(text).toContain('ccx@ccx');
  expect(home.read(SETTINGS[1])).not.toContain('trusted_hash');
});

test('finishes automatically when the second agent is installed, but not in a dry run', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  expect((await runJson(home, 'setup', '--yes', '--no-statusline')).warnings.join()).toContain(
    'Codex is not installed',
  );
  home.install('codex');
  const { id } = await home.askClaude('Hello');
  await runJson(home, 'to', 'codex', id, '--dry-run');
  expect(home.read(SETTINGS[1])).not.toContain('ccx-local');
  await expectSync(home);
  expect(home.read(SETTINGS[0])).not.toContain('statusLine');
});

test('sync survives a ccx that moved and was upgraded, under a data directory with special characters in its name', async () => {
  const home = await makeHostHome();
  const old = path.join(home.dir, `old $(one) 'x'`);
  mkdirSync(old);
  for (const name of ['bin', 'dist', 'plugin', '.claude-plugin', '.agents']) {
    cpSync(path.join(getPackageRoot(), name), path.join(old, name), { recursive: true });
  }
  symlinkSync(path.join(getPackageRoot(), 'node_modules'), path.join(old, 'node_modules'));
  home.write(path.join(old, 'plugin/codex/skills/retired/SKILL.md'), '---\nname: retired\ndescription: Old\n---\n');
  home.env.CCX_HOME = path.join(home.dir, `my "data" $HOME's`);
  const installed = await home.run('node', [path.join(old, 'bin/ccx.cjs'), 'setup', '--yes']);
  expect(installed.exitCode, installed.stderr).toBe(0);
  renameSync(old, path.join(home.dir, 'gone'));

  await home.askCodex('Before ccx has noticed');
  expect((await listFailedChecks(home))['Codex activity']).toBeUndefined();
  await expectSync(home);
  expect(await listFailedChecks(home)).toEqual({});
});

test('an account that is added after setup runs the hook too', async () => {
  const home = await makeHostHome();
  await runJson(home, 'setup', '--yes');
  for (const agent of ['claude', 'codex'])
    await runJson(home, 'account', 'add', 'work', '--agent', agent, '--no-login', '--yes');
  const [claudeDir, codexDir] = ['.claude-work', '.codex-work'].map((name) => path.join(home.dir, name));
  signInToClaude(claudeDir, { name: 'work' });
  signInToCodex(codexDir, { name: 'work' });
  await home.askClaude('Hello', { env: { CLAUDE_CONFIG_DIR: claudeDir } });
  await home.askCodex('Hello', { env: { CODEX_HOME: codexDir } });
  expect(await listFailedChecks(home)).toEqual({});
  expect((await runJson(home, 'setup', '--yes')).steps).toEqual([]);
});

test('rolling back an upgrade restores the launcher and the plugin that each agent runs, and can be redone', async () => {
  const home = await makeHostHome();
  await runJson(home, 'setup', '--yes');
  const files = globSync(['.ccx/ccx-data/bin/ccx', '{.ccx,.codex}/**/ccx.sh'], { cwd: home.dir });
  const readFiles = () => files.map((file) => home.read(file));
  const upgraded = readFiles();
  for (const file of files) appendFileSync(path.join(home.dir, file), '# previous release\n');
  const previous = readFiles();
  await runJson(home, 'setup', '--yes');
  expect(readFiles()).toEqual(upgraded);
  expect((await runJson(home, 'rollback', '--yes')).warnings).toEqual([]);
  expect(readFiles()).toEqual(previous);
  await runJson(home, 'rollback', '3', '--yes');
  expect(readFiles()).toEqual(upgraded);
});
