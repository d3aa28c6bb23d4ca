import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadCapability } from '../../src/engine/agents/registry.ts';
import { createSystemContext } from '../../src/engine/platform/context.ts';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { makeHome } from '../support/home.ts';
import { openTerminal } from '../support/tmux.ts';

const CLAUDE_ID = 'aaaa1111-0000-4000-8000-000000000000';

function createHomeWithSessions() {
  const home = makeHome();
  symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
  const title = 'Fix: "login" $(touch ran) `touch ran`';
  loadCapability(
    'claude',
    'fixtures',
  )({ dir: home.claudeDir, cwd: home.project, id: CLAUDE_ID, title })
    .addRequest('Go')
    .addReply('Done')
    .save();
  loadCapability(
    'codex',
    'fixtures',
  )({ dir: home.codexDir, cwd: home.project })
    .addRequest('Other')
    .addReply('Done')
    .save();
  home.write('.codex/config.toml', '[model_providers.alpha]\nname = "Alpha"\nbase_url = "http://127.0.0.1:1/v1"\n');
  return home;
}

test.each([
  [['ro'], ['rollback']],
  [
    ['to', ''],
    ['claude', 'codex'],
  ],
  [['to', 'codex', ''], ['aaaa1111']],
  [['to', 'codex', '--budget', '8', '--new', 'a'], ['aaaa1111']],
  [['to', 'codex', '--account', ''], ['default']],
  [['list', '--agent', '=', 'co'], ['codex']],
  [['update', '--auto', 'n'], ['notify']],
  [['update', '--sch'], []],
  [['completion', 'z'], ['zsh']],
  [['provider', 'switch', 'al'], ['alpha']],
  [['run', 'de'], ['default']],
  [['import', ''], []],
])('%j completes to %j', async (words, expected) => {
  const { stdout } = await createHomeWithSessions().ccx(['completion', '--words', '--', ...words]);
  expect(stdout.match(/^[^\t\n]+/gm) ?? []).toEqual(expected);
});

describe.each([
  ['bash', ['--norc'], 'eval "$(ccx completion bash)"'],
  ['zsh', ['-f'], 'autoload -Uz compinit; compinit -u; eval "$(ccx completion zsh)"'],
  ['fish', ['--no-config'], 'ccx completion fish | source'],
])('in %s', (shell, flags, load) => {
  const available = [shell, 'tmux'].every((program) => findProgram(createSystemContext(), program));

  test.runIf(available)('Tab completes commands, sessions, flags and files, and runs no title', async () => {
    const home = createHomeWithSessions();
    const terminal = openTerminal(home, [shell, ...flags]);
    terminal.type(`${load}; echo ready-$HOME\n`);
    await terminal.waitFor(`ready-${home.dir}`);
    for (const [typed, completed] of [
      ['ccx to code', 'ccx to codex'],
      ['', 'ccx to codex aaaa1111'],
      ['--no-o', 'ccx to codex aaaa1111 --no-open'],
      ['\x15ccx import REA', 'ccx import README.md'],
    ]) {
      terminal.type(`${typed}\t`);
      await terminal.waitFor(completed);
    }
    expect(existsSync(path.join(home.project, 'ran'))).toBe(false);
  });
});

test('an unknown shell is bad usage', async () => {
  expect(await makeHome().ccx(['completion', 'csh'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('zsh, bash, fish'),
  });
});
