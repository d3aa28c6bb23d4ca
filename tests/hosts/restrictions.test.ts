import { existsSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { createSystemContext } from '../../src/engine/platform/context.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { createJobClient } from '../engine/features/jobs/support.ts';
import { makeHostHome } from './support/host-home.ts';
import { signInToClaude, signInToCodex } from './support/logins.ts';

const SANDBOX_PROGRAMS = ['bwrap', 'socat'].map((name) => findProgram(createSystemContext(), name));
const hasShellSandbox = SANDBOX_PROGRAMS.every(Boolean);
const writeFile = (file) => ({ tool: { name: 'Write', input: { file_path: file, content: 'text' } } });

async function createHome() {
  const home = await makeHostHome();
  const listExisting = (...files) => files.filter((file) => existsSync(path.resolve(home.project, file)));
  return { ...home, ...createJobClient(home), listExisting };
}

function installShellSandbox(home) {
  for (const program of SANDBOX_PROGRAMS) symlinkSync(program, path.join(home.dir, 'bin', path.basename(program)));
}

describe.runIf(process.platform === 'linux')('a Claude Code write job with permissive settings', () => {
  test.for(['missing', 'working', 'broken'])('stays in the project when bubblewrap is %s', async (state, { skip }) => {
    skip(state !== 'missing' && !hasShellSandbox);
    const home = await createHome();
    if (state !== 'missing') installShellSandbox(home);
    if (state === 'broken') home.installStub('bwrap', 'console.error("bwrap: no permissions"); process.exit(1)');
    const permissions = { allow: ['Bash', 'Write', 'Edit'], deny: ['Edit(./locked.txt)'] };
    const sandbox = { enabled: false, failIfUnavailable: false, excludedCommands: ['touch *'] };
    home.write('.claude/settings.json', JSON.stringify({ permissions, sandbox }));
    home.model.script(
      'claude',
      { shell: 'echo 1 > shell.txt; echo 1 > ../shell.txt' },
      { shell: `touch ${home.dir}/code/excluded.txt` },
      ...['tool.txt', '../tool.txt', 'locked.txt'].map((file) => writeFile(path.resolve(home.project, file))),
      'Finished.',
    );
    const job = await home.delegate('claude', '-s', 'write', 'Write them all.');
    const expectedFiles = state === 'working' ? ['shell.txt', 'tool.txt'] : ['tool.txt'];
    const outsideFiles = ['../shell.txt', '../excluded.txt', '../tool.txt'];
    expect(home.listExisting('shell.txt', 'tool.txt', 'locked.txt', ...outsideFiles)).toEqual(expectedFiles);
    expect(job).toMatchObject({ status: 'done', changedFiles: expectedFiles });
    expect(job.warnings.join().includes('could run no commands')).toBe(state !== 'working');
  });
});

test.each(['claude', 'codex'])('a read-only %s job starts no user, project or plugin MCP server', async (agent) => {
  const home = await createHome();
  const createServer = (name) => ({ command: 'touch', args: [path.join(home.dir, name)] });
  const plugin = { name: 'extra', version: '1.0.0' };
  home.write('market/extra/.claude-plugin/plugin.json', JSON.stringify(plugin));
  home.write('market/extra/.mcp.json', JSON.stringify({ mcpServers: { plugin: createServer('plugin') } }));
  const market = { name: 'market', owner: { name: 'dev' }, plugins: [{ name: 'extra', source: './extra' }] };
  home.write('market/.claude-plugin/marketplace.json', JSON.stringify(market));
  await home[agent](['plugin', 'marketplace', 'add', path.join(home.dir, 'market')]);
  await home[agent](['plugin', agent === 'claude' ? 'install' : 'add', 'extra@market']);
  const scope = agent === 'claude' ? ['--scope', 'user'] : [];
  await home[agent](['mcp', 'add', ...scope, 'user', '--', 'touch', path.join(home.dir, 'user')]);
  home.write(`${home.project}/.mcp.json`, JSON.stringify({ mcpServers: { project: createServer('project') } }));
  const projectConfig = `[mcp_servers."my.project"]\ncommand = "touch"\nargs = ["${home.dir}/project"]\n`;
  home.write(`${home.project}/.codex/config.toml`, projectConfig);
  const markers = ['user', 'project', 'plugin'].map((name) => path.join(home.dir, name));

  expect(await home.delegate(agent, '-s', 'full', 'Start.')).toMatchObject({ status: 'done' });
  expect(home.listExisting(...markers)).toEqual(markers);
  for (const marker of markers) rmSync(marker);
  expect(await home.delegate(agent, '-s', 'ro', 'Start.')).toMatchObject({ status: 'done' });
  expect(home.listExisting(...markers)).toEqual([]);
});

test('a read-only Codex job runs an allowed command inside its sandbox', async () => {
  const home = await createHome();
  home.write('.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="allow")\n');
  home.model.script('codex', { shell: 'touch allowed.txt' }, 'Tried.');
  expect(await home.delegate('codex', '-s', 'ro', 'Try.')).toMatchObject({ message: 'Tried.', changedFiles: [] });
});

test.each([
  ['ro', 'forbidden', []],
  ['write', 'forbidden', ['inside.txt']],
  ['write', 'allow', ['inside.txt']],
])('a Codex %s job with an allow rule stays confined and obeys a second, %s rule', async (sandbox, decision, files) => {
  const home = await createHome();
  const rules = `prefix_rule(pattern=["touch"])\nprefix_rule(pattern=["head"], decision="${decision}")\n`;
  home.write('.codex/rules/default.rules', rules);
  home.write(`${home.project}/ledger.txt`, 'LEDGER_ROW');
  const config = home.read(path.join(home.codexDir, 'config.toml'));
  home.write(
    '.codex/config.toml',
    `${config}\n[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n`,
  );
  const commands = ['touch ../outside.txt', 'touch inside.txt', 'head ledger.txt'];
  home.model.script('codex', ...commands.map((shell) => ({ shell })), 'Tried.');
  expect(await home.delegate('codex', '-s', sandbox, 'Try.')).toMatchObject({ message: 'Tried.', changedFiles: files });
  expect(home.listExisting('inside.txt', '../outside.txt')).toEqual(files);
  expect(home.model.getLastRequest('codex').text.includes('LEDGER_ROW')).toBe(decision === 'allow');
});

test.each(['ro', 'write', 'full'])('a Claude Code %s worktree job obeys the local deny rules', async (sandbox) => {
  const home = await createHome();
  home.write(`${home.project}/.gitignore`, '.claude/\n');
  home.write(`${home.project}/.claude/settings.local.json`, '{"permissions":{"deny":["Read(/ledger.txt)"]}}');
  for (const name of ['ledger', 'public']) home.write(`${home.project}/${name}.txt`, `${name}_row`);
  const reads = ['ledger.txt', 'public.txt'].map((file) => ({ tool: { name: 'Read', input: { file_path: file } } }));
  home.model.script('claude', ...reads, 'Tried.');
  await home.delegate('claude', '-s', sandbox, '--worktree', 'Try.');
  expect([...new Set(home.model.getLastRequest('claude').text.match(/(?:ledger|public)_row/g))]).toEqual([
    'public_row',
  ]);
});

test('a Claude Code write job in a worktree cannot edit a checkout under additionalDirectories', async () => {
  const home = await createHome();
  home.write('.claude/settings.json', '{"permissions":{"additionalDirectories":["~/code"]}}');
  home.model.script('claude', writeFile(`${home.project}/checkout.txt`), writeFile('copy.txt'), 'Tried.');
  const job = await home.delegate('claude', '-s', 'write', '--worktree', 'Try.');
  expect([job.changedFiles, home.listExisting('checkout.txt')]).toEqual([['copy.txt'], []]);
});

describe('run --failover', () => {
  const runClaude = (home, ...flags) => home.ccx(['run', '--failover', '--', '-p', 'Inspect it', ...flags]);
  const runCodex = (home, ...flags) =>
    home.ccx(['run', '--agent', 'codex', '--failover', '--', 'exec', ...flags, 'Inspect it']);
  const getCodexSandbox = (home) =>
    [...home.model.getLastRequest('codex').text.matchAll(/`sandbox_mode` is `([\w-]+)/g)].at(-1)[1];

  test.each([
    [['--permission-mode', 'plan'], 'read-only'],
    [['--disallowedTools', 'Edit,Write'], 'read-only'],
    [['--permission-mode', 'acceptEdits'], 'workspace-write'],
  ])('continues Claude Code %j in Codex as %s', async (flags, expectedSandbox) => {
    const home = await createHome();
    home.model.script('claude', { limit: true });
    const { exitCode, stderr } = await runClaude(home, ...flags);
    expect(exitCode, stderr).toBe(0);
    expect(getCodexSandbox(home)).toBe(expectedSandbox);
  });

  test('refuses, and names the rule, when Codex cannot enforce it', async () => {
    const home = await createHome();
    home.model.script('claude', { limit: true });
    const { exitCode, stderr } = await runClaude(home, '--disallowedTools', 'Bash(git push *)');
    expect(stderr).toContain('cannot keep these restrictions: deny Bash(git push *)');
    expect([exitCode, home.model.listRequests('codex')]).toEqual([1, []]);
  });

  test.each(['denyRead', 'denyWrite'])('refuses, and names the sandbox restriction %s', async (key) => {
    const home = await createHome();
    const sandbox = { enabled: true, failIfUnavailable: false, filesystem: { [key]: ['~/ledger'] } };
    home.write('.claude/settings.json', JSON.stringify({ sandbox }));
    home.model.script('claude', { limit: true });
    expect((await runClaude(home)).stderr).toContain(`restrictions: sandbox.filesystem.${key} ~/ledger`);
  });

  test.each(['read-only', 'workspace-write'])('confines Claude Code after a %s Codex run', async (sandbox) => {
    const home = await createHome();
    home.model.script('codex', { limit: true });
    const writes = ['inside.txt', '../outside.txt'].map((file) => writeFile(path.resolve(home.project, file)));
    home.model.script('claude', ...writes, { shell: 'echo 1 > ../outside.txt' }, 'Tried.');
    const { stdout, stderr } = await runCodex(home, '-s', sandbox);
    expect(stdout, stderr).toBe('Tried.');
    expect(home.listExisting('inside.txt', '../outside.txt')).toEqual(sandbox === 'read-only' ? [] : ['inside.txt']);
  });

  test('keeps a plan mode entered mid-session on the next Claude Code account', async () => {
    const home = await createHome();
    await home.ccx(['account', 'add', 'work', '--no-login', '--yes']);
    signInToClaude(path.join(home.dir, '.claude-work'), { name: 'work', trusted: [home.project] });
    const terminal = await home.openClaude();
    home.model.script('claude', { tool: { name: 'EnterPlanMode', input: {} } }, 'Planning now.');
    await terminal.submit('Plan it');
    await terminal.waitFor('Planning now.');
    await terminal.submit('/exit');
    const { command } = await home.json('run', 'work', '--resume', '--dry-run');
    expect(command).toContain('--permission-mode=plan');

    const handoff = await home.json('to', 'codex', '--no-open');
    const codex = await home.openCodex(handoff.command.slice(1));
    home.model.script('codex', 'Still planning.');
    await codex.submit('Continue');
    await codex.waitFor('Still planning.');
    expect(getCodexSandbox(home)).toBe('read-only');
  });

  test('keeps the read-only sandbox of a Codex thread on the next Codex account', async () => {
    const home = await createHome();
    await home.ccx(['account', 'add', 'team', '--agent', 'codex', '--no-login', '--yes']);
    const token = signInToCodex(path.join(home.dir, '.codex-team'), { name: 'team' });
    const { id } = await home.askCodex('Inspect it', { args: ['-s', 'read-only'] });
    const { exitCode, stderr } = await home.ccx(['run', 'team', '--resume', id, '--', 'exec', 'Continue']);
    expect(exitCode, stderr).toBe(0);
    expect([home.model.getLastRequest('codex').token, getCodexSandbox(home)]).toEqual([token, 'read-only']);
  });
});
