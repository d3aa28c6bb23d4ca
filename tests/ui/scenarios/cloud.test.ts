import path from 'node:path';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../../../src/engine/platform/install.ts';
import { createHomeWithSessions, installFakeTmux, openReadyApp } from '../support/scenario.ts';

test('C fetches cloud sessions, and enter imports and links one', async () => {
  const home = createHomeWithSessions();
  const agent = path.join(getPackageRoot(), 'dist', 'demo-agent.cjs');
  home.installStub(
    'claude',
    `require('node:fs').appendFileSync(process.env.HOME + '/asked', '.'); process.argv.splice(2, 0, 'claude'); require(${JSON.stringify(agent)})`,
  );
  home.write('asked', '');
  const tabs = installFakeTmux(home);
  const app = await openReadyApp(home, tabs);
  expect(home.read('asked')).toBe('');

  app.press('C');
  await app.waitFor(/▾ Other[\s\S]*☁ Upgrade the test runner[\s\S]*Found 1 cloud session/);
  app.press('G', 'enter');
  await app.waitFor('enter apply');
  app.press('enter');
  await app.waitFor(/✓ Move the tests[\s\S]*Opened/);
  expect(tabs.opened()).toContain('codex resume');
});

test("a signed-out account is offered the agent's own sign-in", async () => {
  const home = createHomeWithSessions();
  home.installStub(
    'claude',
    `if (process.stdin.isTTY) require('node:fs').writeFileSync(process.env.HOME + '/ran', process.argv.slice(2).join(' '));
    else require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const response = { subtype: 'success', request_id: JSON.parse(line).request_id, response: { status: 'unavailable', reason: 'not_signed_in' } };
      console.log(JSON.stringify({ type: 'control_response', response }));
    });`,
  );
  const app = await openReadyApp(home);
  app.press('C');
  await app.waitFor(/Sign in to Claude Code[\s\S]*enter apply/);
  app.press('enter');
  await app.waitFor('fetch the cloud sessions again');
  expect(home.read('ran')).toBe('auth login');
});
