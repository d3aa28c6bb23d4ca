import { mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { getPackageRoot } from '../../../src/engine/platform/install.ts';
import { createHomeWithAgents } from '../workflows/handoff/stub-agents.ts';

const SESSION_ID = '5f0c1a52-7d3e-4b8a-9c41-2e6d8f9a0b17';
const COMMANDS = 'list show search doctor to usage account links setup uninstall cloud menubar next'.split(' ');
let program;

// Bundles a ccx that differs only in the registry's list of agents.
beforeAll(async () => {
  program = path.join(mkdtempSync(path.join(tmpdir(), 'ccx')), 'ccx.cjs');
  symlinkSync(path.join(getPackageRoot(), 'node_modules'), path.join(path.dirname(program), 'node_modules'));
  const agentModule = JSON.stringify(path.join(getPackageRoot(), 'tests/support/notepad-agent.ts'));
  const registerNotepad = ({ path: file }) => {
    const registry = readFileSync(file, 'utf8').replace(/^(export const AGENTS\b.*)\];$/m, '$1, notepad];');
    return { contents: `import { notepad } from ${agentModule};${registry}`, loader: 'ts' };
  };
  const registrations = COMMANDS.map((name) => `require('./commands/${name}.ts').register`);
  await build({
    stdin: {
      contents: `require('./main.ts').main([${registrations}])`,
      resolveDir: path.join(getPackageRoot(), 'src/cli'),
    },
    outfile: program,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['*.tsx', 'better-sqlite3'],
    define: { CCX_DIST: JSON.stringify(path.join(getPackageRoot(), 'dist')), 'import.meta.url': '__filename' },
    plugins: [
      { name: 'notepad', setup: (builder) => builder.onLoad({ filter: /agents.registry\.ts$/ }, registerNotepad) },
    ],
  });
}, 60_000);

function createHome({ hasNotepad = true } = {}) {
  const home = createHomeWithAgents();
  const events = [
    { id: 'e1', type: 'request', via: 'typed', text: 'Round the invoice totals' },
    { id: 'e2', type: 'reply', text: 'The totals use half-even rounding now.' },
  ];
  if (hasNotepad)
    home.write(`.notepad/notes/${SESSION_ID}.json`, JSON.stringify({ id: SESSION_ID, cwd: home.project, events }));
  const options = { cwd: home.project, env: home.env, extendEnv: false, input: '', reject: false };
  const run = (...args) => execa(process.execPath, [program, ...args], options);
  const runJson = async (...args) => {
    const { stdout, stderr } = await run(...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return JSON.parse(stdout);
  };
  return { ...home, run, runJson };
}

test('list, show and search include the sessions of a read-only agent', async () => {
  const home = createHome();
  home.sample('claude').addRequest('Rename the cart').addReply('Renamed').save();
  expect((await home.runJson('list')).map(({ agent }) => agent).sort()).toEqual(['claude', 'notepad']);
  expect(await home.runJson('list', '--agent', 'np')).toMatchObject([{ id: SESSION_ID }]);
  expect((await home.run('show', SESSION_ID)).stdout).toContain('half-even rounding');
  expect(await home.runJson('search', 'half-even')).toMatchObject([{ agent: 'notepad', id: SESSION_ID }]);
});

test('doctor checks only the sessions of a read-only agent, and omits an absent one', async () => {
  const { stdout } = await createHome().run('doctor');
  expect(stdout).toMatch(/\nNotepad\n.*✓.*\b1\b.*(?:\n\n|\n?$)/);
  expect(stdout).not.toContain('not supported');
  expect((await createHome({ hasNotepad: false }).run('doctor')).stdout).not.toContain('Notepad');
});

test.for(['claude', 'codex'])('a handoff from a read-only agent creates a session in %s', async (target) => {
  const home = createHome();
  const { exitCode, stderr } = await home.run('to', target, SESSION_ID, '--no-open', '--yes');
  expect(exitCode, stderr).toBe(0);
  const [created] = await home.runJson('list', '--agent', target);
  expect(readFileSync(created.path, 'utf8')).toContain('half-even rounding');
});

test('a handoff to a read-only agent is not supported', async () => {
  const home = createHome();
  const { id } = home.sample('claude').addRequest('Rename the cart').addReply('Renamed').save();
  expect(await home.run('to', 'notepad', id)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(
      'Creating a session is not supported for Notepad. Supported agents: Claude Code, Codex.',
    ),
  });
});

test.for([
  ['usage'],
  ['account'],
  ['links'],
  ['setup', '--dry-run'],
  ['uninstall', '--dry-run'],
  ['cloud'],
  ['menubar'],
  ['next'],
])('`ccx %s` skips the capabilities that an agent lacks', async (args) => {
  const { stdout, stderr } = await createHome().run(...args);
  expect(stdout + stderr).toMatch(/\S/);
  expect(stdout + stderr).not.toMatch(/not supported|not bundled|undefined/);
});
