import { expect, test } from 'vitest';
import { findTabTerminal } from '../../src/engine/core/launch/tab.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

const PRINT_ARGUMENTS = `#!${process.execPath}\nconsole.log('wrapper ' + JSON.stringify(process.argv.slice(2)))\n`;

function createHome(settings = '') {
  const home = createHomeWithAgents();
  home.sample('codex', { title: 'Sort invoices' }).addRequest('Sort the invoices').addReply('Sorted.').save();
  home.write('.ccx/config.toml', `[launch]\n${settings}\n`);
  return home;
}

test.each([
  ['~/my tools/wrapper', 'my tools/wrapper'],
  ['wrapper', 'bin/wrapper'],
])('starts the program %s with each argument after -- unchanged', async (value, file) => {
  const home = createHome(`claude_program = "${value}"`);
  home.write(file, PRINT_ARGUMENTS, 0o755);
  const args = ['--append-system-prompt', `$(touch x) "a" 'b'\n*`, '', '--', '--json'];
  const { stdout } = await home.ccx(['to', 'claude', 'Sort', '--here', '--note', '--', '--', ...args]);
  expect(JSON.parse(/^wrapper (.*)/m.exec(stdout)[1]).slice(2)).toEqual(args);
});

test('a configured program that is missing is named, by a handoff and by doctor', async () => {
  const home = createHome('claude_program = "claude --verbose"');
  const message = 'launch.claude_program is "claude --verbose", which is not an executable file.';
  expect(await home.ccx(['to', 'claude'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect((await home.ccx(['doctor'])).stdout).toContain(message);
});

test('launch.go is the default of --go, and --no-go outranks it', async () => {
  const home = createHome('go = true');
  expect((await home.json(['to', 'claude', '--new'])).command.at(-1)).toMatch(/recap/i);
  expect((await home.json(['to', 'claude', '--new', '--no-go'])).command[1]).toBe('--resume');
});

test.each([
  ['iterm2', 'iTerm2'],
  ['gnome-terminal', 'GNOME Terminal'],
  ['auto', 'tmux'],
])('launch.terminal = "%s" opens tabs in %s from inside tmux', (value, name) => {
  const { ctx } = createHome(`terminal = "${value}"`);
  expect(findTabTerminal({ ...ctx, env: { ...ctx.env, TMUX: '/socket,1,0' } }).name).toBe(name);
});

test('--print refuses arguments for the receiver', async () => {
  const { exitCode, stderr } = await createHome().ccx(['to', 'claude', '--print', '--', '--model', 'opus']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--print starts no program')]);
});
