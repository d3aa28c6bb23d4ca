import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { planTmuxKey } from '../../../../../src/engine/workflows/install/tmux/plan.ts';
import { makeHome } from '../../../../support/home.ts';
import { openPty } from '../../../../support/pty.ts';

const OWN_CONFIG = '# Mine\nset -g mouse on\n';

function startServer(home) {
  const tmux = (...args) => execFileSync('tmux', args, { env: home.env, cwd: home.dir, encoding: 'utf8' });
  tmux('new-session', '-d', '-c', home.project, 'cat');
  onTestFinished(() => void spawnSync('tmux', ['kill-server'], { env: home.env }));
  return tmux;
}

test.each([
  ['', 'a'],
  ['bind a last-window', 'A'],
  ['bind-key -r -N "an n" \'a\' last-window\nbind -T prefix A last-pane', 'S'],
  ['bind -n a last-window\nbind -T copy-mode-vi a last-window\n# bind a last-pane\nunbind a', 'a'],
  ["if-shell true 'bind a last-window'", 'A'],
  ['source-file -q ~/.tmux/*.conf\nsource $HOME/.tmux.conf', 'A'],
])('with the config %j the key is %s', async (text, key) => {
  const home = makeHome();
  home.write('.tmux.conf', text);
  home.write('.tmux/keys.conf', 'bind a last-window\n');
  expect((await planTmuxKey(home.ctx)).steps.at(-1).summary).toContain(`"prefix ${key}"`);
});

test('with no free key the plan has the line to add, and without a config or server it is empty', async () => {
  const home = makeHome();
  expect(await planTmuxKey(home.ctx)).toEqual({ steps: [] });
  home.write('.tmux.conf', [...'aASX'].map((key) => `bind ${key} last-window\n`).join(''));
  expect((await planTmuxKey(home.ctx)).warnings).toEqual([expect.stringContaining('KEY run-shell')]);
});

test('a running server gets a key that it has free, and a rollback keeps later edits of a symlinked config', async () => {
  const home = makeHome();
  const config = home.write('dotfiles/tmux.conf', OWN_CONFIG);
  const link = path.join(path.dirname(home.write('.config/tmux/.keep', '')), 'tmux.conf');
  symlinkSync(config, link);
  const tmux = startServer(home);
  tmux('bind-key', 'a', 'last-window');
  const keysBefore = tmux('list-keys').replace(/ +/g, ' ');

  await home.ccx(['setup', '--yes']);
  expect(tmux('list-keys', '-T', 'prefix', 'A')).toContain('ccx switch --yes');
  expect((await home.ccx(['setup', '--yes'])).stdout).toContain('Nothing to change.');
  home.write(config, `${home.read(config)}set -g status off\n`);

  expect((await home.ccx(['rollback', '--yes'])).exitCode).toBe(0);
  expect([home.read(config), lstatSync(link).isSymbolicLink()]).toEqual([`${OWN_CONFIG}set -g status off\n`, true]);
  expect(tmux('list-keys').replace(/ +/g, ' ')).toBe(keysBefore);
});

test.each([['uninstall'], ['setup', '--no-tmux']])('%s removes a config that setup created', async (...args) => {
  const home = makeHome();
  await home.ccx(['setup', '--tmux', '--yes']);
  expect(home.read('.tmux.conf')).toContain('ccx switch --yes');
  await home.ccx([...args, '--yes']);
  expect(existsSync(path.join(home.dir, '.tmux.conf'))).toBe(false);
});

test("a binding of the user's own for ccx switch is enough", async () => {
  const home = makeHome();
  home.write('.tmux.conf', "bind -n M-s run-shell 'ccx switch'\n");
  expect(await planTmuxKey(home.ctx)).toEqual({ steps: [] });
});

test("the key runs ccx switch in the pane's directory, and displays its failure", async () => {
  const home = makeHome();
  home.env.CCX_HOME = path.join(home.dir, `it's #{a} "b" $c`);
  await home.ccx(['setup', '--tmux', '--yes']);
  startServer(home);
  const client = openPty(['tmux', 'attach'], { cwd: home.dir, env: home.env });
  await client.waitFor('[0]');
  client.press('\x02a');
  expect(await client.waitFor('ccx: ')).toContain('no interactive session in ~/code/shop');
});
