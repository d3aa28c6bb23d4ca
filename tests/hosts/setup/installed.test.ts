import { existsSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../../support/tmux.ts';
import { makeHostHome } from '../support/host-home.ts';
import { expectSync, listFailedChecks, runJson, SETTINGS } from './support.ts';

// scripts/test-install.mjs sets this to the ccx that it installed.
const installed = process.env.CCX_TEST_INSTALLED;

test.runIf(installed)('an installed ccx opens the demo, sets up, hands off, syncs and leaves nothing', async () => {
  const host = await makeHostHome();
  const link = path.join(host.dir, 'bin', 'ccx');
  rmSync(link);
  symlinkSync(installed, link);
  const home = { ...host, ccx: (args) => host.run('ccx', args) };
  const before = SETTINGS.map(home.read);

  const demo = openTerminal(home, ['ccx', 'demo']);
  await demo.waitFor(/Claude Code.*Codex/);
  demo.press('q');
  expect(await demo.waitForExit()).toBe(0);

  await runJson(home, 'setup', '--yes');
  await expectSync(home);
  expect(await listFailedChecks(home)).toEqual({});
  await runJson(home, 'uninstall', '--purge', '--yes');
  expect(SETTINGS.map(home.read)).toEqual(before);
  expect(existsSync(path.join(home.dir, '.ccx'))).toBe(false);
});
