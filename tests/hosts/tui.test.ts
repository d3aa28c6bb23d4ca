import { expect, test } from 'vitest';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { openTerminal } from '../support/tmux.ts';
import { makeHostHome } from './support/host-home.ts';

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('h on a %s session opens the real %s in a new tmux window, with the conversation', async (from, to) => {
  const home = await makeHostHome();
  home.model.script(from, 'The culprit is the heron cache.');
  const source = await (from === 'claude' ? home.openClaude() : home.openCodex());
  await source.submit('Why is checkout slow? Never touch vendor/.');
  await source.waitFor('heron cache');

  const app = openTerminal(home, [...getSelfCommand(), 'tui'], { columns: 100, rows: 30 });
  await app.waitFor('The culprit is the heron cache.');
  app.press('h');
  await app.waitFor('enter hand off');
  app.press('Enter');
  await app.waitFor(/Opened[\s│]+in[\s│]+tmux/);

  const target = app.window(1);
  await target.waitFor('The culprit is the heron cache.');
  expect(app.windows()[1].cwd).toBe(home.project);
  expect(home.model.listRequests(to)).toEqual([]);
  home.model.script(to, 'Carrying on.');
  await target.submit('Go on');
  await target.waitFor('Carrying on.');
  expect(home.model.getLastRequest(to).text).toContain('Never touch vendor/.');
  await app.waitFor('Not yet delivered to');
});

test('the real Claude Code, opened in this terminal, takes a prompt and gives the terminal back', async () => {
  const home = await makeHostHome();
  home.model.script('claude', 'First answer.', 'Second answer.');
  const first = await home.openClaude();
  await first.submit('Say something');
  await first.waitFor('First answer.');
  await first.submit('/exit');
  await first.waitForExit();

  const app = openTerminal(home, [...getSelfCommand(), 'tui']);
  await app.waitFor('First answer.');
  app.press('o');
  await app.waitUntilAbsent('1 Sessions');
  await app.waitFor('First answer.');
  await app.submit('And once more, please');
  await app.waitFor('Second answer.');
  await app.submit('/exit');
  await app.waitFor(/1 Sessions[\s\S]*Second answer\./);
  app.press('q');
  expect(await app.waitForExit()).toBe(0);
});
