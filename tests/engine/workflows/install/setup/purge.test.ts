import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readAccountRegistry, writeAccountRegistry } from '../../../../../src/engine/core/homes/store.ts';
import { makeHome } from '../../../../support/home.ts';

function addAccount(home, directory) {
  const login = home.write(path.join(directory, '.credentials.json'), '{}');
  const registry = readAccountRegistry(home.ctx, 'claude');
  registry.accounts.set('work', path.dirname(login));
  writeAccountRegistry(home.ctx, 'claude', registry);
  return login;
}

test("--purge asks first, and leaves logins and other tools' files", async () => {
  const home = makeHome();
  await home.ccx(['setup', '--yes']);
  const login = addAccount(home, '.claude-work');
  home.write('.ccx/profiles.json', '{}');

  expect((await home.ccx(['uninstall', '--purge'])).exitCode).toBe(1);
  await home.ccx(['uninstall', '--purge', '--dry-run']);
  expect(existsSync(path.join(home.dir, '.ccx/ccx-data/bin/ccx'))).toBe(true);

  expect((await home.ccx(['uninstall', '--purge', '--yes'])).stdout).toContain('work stays signed in');
  expect(readdirSync(path.join(home.dir, '.ccx'))).toEqual(['profiles.json']);
  expect(existsSync(login)).toBe(true);
});

test("--purge refuses when a login is inside ccx's data directory", async () => {
  const home = makeHome();
  const login = addAccount(home, '.ccx/ccx-data/work');
  expect((await home.ccx(['uninstall', '--purge', '--yes'])).stderr).toContain('The login of the account work');
  expect(existsSync(login)).toBe(true);
});

test('uninstall with nothing set up changes nothing', async () => {
  const home = makeHome();
  for (const flags of [[], ['--purge']]) expect((await home.ccx(['uninstall', '--yes', ...flags])).exitCode).toBe(0);
  expect(existsSync(path.join(home.dir, '.ccx'))).toBe(false);
});
