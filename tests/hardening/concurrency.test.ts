import { expect, test } from 'vitest';
import { listLinks } from '../../src/engine/features/links/store.ts';
import { openApp } from '../ui/support/scenario.ts';
import { CRASH, createPopulatedHome } from './populated-home.ts';

test('twenty concurrent hooks, status lines and commands lose no data while the app is open', async () => {
  const home = createPopulatedHome();
  await home.link();
  const app = openApp(home, { columns: 120, rows: 40 });
  await app.waitFor('plain title');
  const others = [1, 2, 3, 4].map((number) =>
    home.sample('claude').addRequest(`Crowd ${number}`).addReply('Done.').save(),
  );
  const results = await Promise.all(
    others.flatMap(({ id }, index) => [
      home.ccx(['to', 'codex', id, '--no-open']),
      home.hook(index % 2 ? 'claude' : 'codex'),
      home.status(),
      home.ccx(['search', 'crowd']),
      home.ccx(['account', 'add', `work${index}`, '--no-login', '--yes']),
    ]),
  );
  for (const { all, command, exitCode } of results) {
    expect.soft(exitCode, `${command}\n${all}`).toBe(0);
    expect.soft(all, command).not.toMatch(CRASH);
    if (command.includes(' hook ')) expect.soft(all).toContain('additionalContext');
    if (command.includes(' search ')) expect.soft(all).toContain('Crowd 4');
  }
  expect(listLinks(home.ctx)).toHaveLength(5);
  expect(new Set((await home.ccx(['account', 'list'])).stdout.match(/work\d/g)).size).toBe(4);
  await app.waitFor('Crowd 4');
});
