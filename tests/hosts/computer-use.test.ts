import path from 'node:path';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../../src/engine/platform/install.ts';
import { isAlive } from '../../src/engine/platform/programs.ts';
import { installRuntime } from '../engine/features/computer-use/fake-runtime.ts';
import { dismissDialog } from './support/dialog.ts';
import { makeHostHome } from './support/host-home.ts';

const TOOL = 'mcp__plugin_ccx_computer-use__js';

test("the runtime's approval reaches the user in Claude Code, and the runtime is notified that the turn ended", async () => {
  const home = await makeHostHome();
  const received = installRuntime(home);
  const terminal = await home.openClaude([
    '--plugin-dir',
    path.join(getPackageRoot(), 'plugin'),
    '--allowedTools',
    TOOL,
  ]);
  await terminal.submit('Hello.');
  await terminal.waitFor('Mock reply');
  expect(received()).toEqual([]);

  home.model.script('claude', { tool: { name: TOOL, input: { code: 'ask' } } }, 'Notes is open.');
  await terminal.submit('Open Notes.');
  await terminal.waitFor('Allow Notes?');
  await dismissDialog(terminal, 'Left', '❯ Decline');
  await dismissDialog(terminal, 'Enter', 'Allow Notes?');
  await terminal.waitFor('Notes is open.');
  expect(home.model.getLastRequest('claude').latest).toContain('approval: accept');
  await expect.poll(() => received().at(-1).params?.name, { timeout: 20_000 }).toBe('turn_ended');
  await terminal.submit('/exit');
  await terminal.waitForExit();
  await expect.poll(() => isAlive(received()[0].pid), { timeout: 20_000 }).toBe(false);
});
