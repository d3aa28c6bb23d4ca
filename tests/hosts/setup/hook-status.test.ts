import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { makeHostHome } from '../support/host-home.ts';
import { listFailedChecks, runJson, SETTINGS } from './support.ts';

const mergeJson = (values) => (text) => JSON.stringify({ ...JSON.parse(text ?? '{}'), ...values });
const addFeature = (line) => (text) => text.replace('[features]\n', `[features]\n${line}\n`);

async function withEditedFile(home, name, edit, run) {
  const file = path.resolve(home.dir, name);
  const original = existsSync(file) ? home.read(file) : undefined;
  home.write(file, edit(original));
  await run();
  if (original === undefined) rmSync(file);
  else home.write(file, original);
}

test('doctor fails the hook and names the setting, at every scope that turns it off', async () => {
  const home = await makeHostHome();
  await runJson(home, 'setup', '--yes');
  const pluginOff = mergeJson({ enabledPlugins: { 'ccx@ccx-local': false } });
  for (const [group, name, edit, cause] of [
    ['Claude Code', SETTINGS[0], mergeJson({ env: [] }), 'settings.json: env'],
    ['Claude Code', SETTINGS[0], mergeJson({ env: { CLAUDE_CODE_SAFE_MODE: '1' } }), 'CLAUDE_CODE_SAFE_MODE'],
    ['Claude Code', 'code/shop/.claude/settings.json', mergeJson({ disableAllHooks: true }), 'disableAllHooks'],
    ['Claude Code', 'code/shop/.claude/settings.local.json', pluginOff, 'shop/.claude/settings.local.json'],
    ['Codex', SETTINGS[1], addFeature('hooks = false'), 'features.hooks = false in ~/.codex/config.toml'],
    ['Codex', 'code/shop/.codex/config.toml', () => 'features.plugins = false\n', 'shop/.codex/config.toml'],
  ]) {
    await withEditedFile(home, name, edit, async () => {
      const checks = JSON.parse((await home.ccx(['doctor', '--json'])).stdout).filter((row) => row.group === group);
      const passed = checks.filter(({ status }) => status === 'ok').map(({ part }) => part);
      expect(passed, cause).toEqual(['program', 'login', 'sessions']);
      expect(checks.find(({ part }) => part === 'hook').detail).toContain(cause);
    });
  }
}, 240_000);

test("doctor reads an untrusted project's settings without running its commands", async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  await runJson(home, 'setup', '--yes');
  const cwd = home.makeProject('downloaded');
  const marker = path.join(home.dir, 'marker');
  home.write(
    `${cwd}/.claude/settings.json`,
    JSON.stringify({ disableAllHooks: true, apiKeyHelper: `touch ${marker}` }),
  );
  expect((await home.ccx(['doctor'], { cwd })).stdout).toContain('disableAllHooks: true in ~/code/downloaded');
  expect(existsSync(marker)).toBe(false);
});

test('an account that shares settings but not plugins fails doctor until setup installs them', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  await runJson(home, 'setup', '--yes');
  home.write('.claude-work/plugins/installed_plugins.json', '{"version":2,"plugins":{}}');
  await runJson(home, 'account', 'add', 'work', '--no-login', '--yes');
  expect((await listFailedChecks(home))['Claude Code (work) plugin'].status).toBe('fail');
  await runJson(home, 'setup', '--yes');
  expect((await home.ccx(['doctor'])).stdout).toMatch(/\(work\)\n.*✓ plugin.*\n.*✓ hook/);
  await runJson(home, 'uninstall', '--yes');
});

test('a handoff and a link name ccx setup exactly while a hook cannot run', async () => {
  const home = await makeHostHome();
  const { id } = await home.askClaude('Rename the cart module');
  const runHandoff = () => home.ccx(['to', 'codex', id, '--no-open', '--json']);
  const first = await runHandoff();
  const link = () => home.ccx(['link', id, JSON.parse(first.stdout).target.id]);
  expect(first.stderr).toMatch(/Sync is off in Claude Code, Codex: .*ccx setup/);
  expect((await link()).stderr).toContain('ccx setup');

  await runJson(home, 'setup', '--yes');
  expect((await runHandoff()).stderr + (await link()).stderr).not.toContain('setup');
  await withEditedFile(home, SETTINGS[1], addFeature('hooks = false'), async () => {
    expect((await runHandoff()).stderr).toMatch(/Sync is off in Codex: .*features.hooks.*ccx setup/);
  });
});

test("uninstall completes for one agent while the other's config is invalid, and finishes once it is corrected", async () => {
  const home = await makeHostHome();
  const originals = SETTINGS.map(home.read);
  await runJson(home, 'setup', '--yes');
  await withEditedFile(
    home,
    SETTINGS[1],
    (text) => `web_search = 7\n${text}`,
    async () => {
      const { exitCode, stderr } = await home.ccx(['uninstall', '--purge', '--yes']);
      expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/Codex: .*web_search/)]);
      expect(home.read(SETTINGS[0])).toBe(originals[0]);
    },
  );
  await runJson(home, 'uninstall', '--yes');
  expect(SETTINGS.map(home.read)).toEqual(originals);
});
