import { expect, test } from 'vitest';
import { buildFullProgram } from '../../scripts/write-reference.ts';
import { makeHome } from '../support/home.ts';

const listCommands = (command) => [command, ...command.commands.flatMap(listCommands)];

test('the help groups every command by task, and fits 80 columns', async () => {
  const program = await buildFullProgram();
  expect(program.commands.filter((command) => !command.helpGroup()).map((command) => command.name())).toEqual([]);
  const lines = listCommands(program).flatMap((command) =>
    command
      .configureOutput({ getOutHelpWidth: () => 80 })
      .helpInformation()
      .split('\n'),
  );
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect((await makeHome().ccx(['--help'])).stdout).toMatch(/Hand off and sync:\n {2}to /);
});

test.each([
  [['lst'], 'ccx'],
  [['list', '--bogus'], 'ccx list'],
  [['jobs', 'apply'], 'ccx jobs apply'],
  [['delegate', 'codex', 'no sandbox'], 'ccx delegate'],
])('bad usage of %j points to the help', async (args, command) => {
  const { exitCode, stderr } = await makeHome().ccx(args);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/^ccx: /);
  expect(stderr.trimEnd().split('\n').at(-1)).toBe(`See: ${command} --help`);
});

test('a dry run reports an empty plan', async () => {
  expect((await makeHome().ccx(['account', 'use', 'default', '--agent', 'claude', '--dry-run'])).stdout).toContain(
    'Nothing to change.',
  );
});

test('the hint for a project with no session names no flag that the command lacks', async () => {
  const { stderr } = await makeHome().ccx(['diff']);
  expect(stderr).toContain('ccx list --all');
  expect(stderr).not.toContain('--latest');
});

test("the parser's headings and errors are translated into Chinese", async () => {
  const home = makeHome({ CCX_LANG: 'zh' });
  expect((await home.ccx(['list', '--help'])).stdout).not.toMatch(/Usage|Options|display|choices|default/);
  const mistakes = [
    ['lst'],
    ['list', '--bogus'],
    ['list', '--kind', 'x'],
    ['list', '--days'],
    ['log', 'x'],
    ['link'],
    ['import', 'x'],
    ['completion', 'x'],
    ['export', '--markdown', '--json'],
  ];
  for (const { exitCode, stderr } of await Promise.all(mistakes.map((args) => home.ccx(args)))) {
    expect(exitCode).toBe(2);
    expect(stderr).not.toMatch(/option|argument|command|choices|mean/);
  }
});
