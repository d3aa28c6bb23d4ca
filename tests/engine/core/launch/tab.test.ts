import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { formatLaunchCommand } from '../../../../src/engine/core/launch/launch.ts';
import { openInTab } from '../../../../src/engine/core/launch/tab.ts';
import { DESKTOP_VARIABLES, TAB_VARIABLES } from '../../../../src/engine/core/launch/terminals.ts';
import { makeHome } from '../../../support/home.ts';
import { openTerminal } from '../../../support/tmux.ts';

const HOSTILE = `-a 'b' "c" $(touch pwned) \`touch pwned\` #{x};\n!\\`;

/** `respond` returns what the terminal does with a command: 'run' its script, 'fail', or 'ignore' it with exit code 0. */
function setUp(env, platform = 'linux', respond = (_argv) => 'run') {
  const home = makeHome({ SHELL: '/bin/sh', SSH_CONNECTION: '', ...env, CLAUDECODE: '1', SOME_API_KEY: 'made-up-key' });
  const cwd = path.join(home.dir, HOSTILE);
  mkdirSync(cwd);
  const agent = home.installStub(
    'agent',
    `const run = { cwd: process.cwd(), args: process.argv.slice(2), env: process.env };
    require('node:fs').appendFileSync(process.env.HOME + '/runs.jsonl', JSON.stringify(run) + '\\n');`,
  );
  const tabsDirectory = path.join(home.dir, '.ccx/ccx-cache/tabs');
  const calls = [];
  const scripts = [];
  const run = async (argv) => {
    calls.push(argv);
    const script = /\S+\.sh$/.exec(argv.at(-1))[0];
    scripts.push({ path: script, text: readFileSync(script, 'utf8') });
    const response = respond(argv);
    if (response === 'run') spawnSync('/bin/sh', [script], { cwd: home.dir, env: home.env });
    return { ok: response !== 'fail', stdout: '', stderr: response === 'fail' ? 'execution error (-1743)' : '' };
  };
  const launch = { argv: [agent, HOSTILE], cwd, env: { CLAUDECODE: undefined, CODEX_HOME: cwd }, title: HOSTILE };
  const readRuns = () =>
    existsSync(path.join(home.dir, 'runs.jsonl'))
      ? home
          .read('runs.jsonl')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  return { home, ctx: { ...home.ctx, platform, run }, launch, calls, scripts, tabsDirectory, readRuns };
}

/** Makes each reading of the monotonic clock two seconds later than the last, so that timeouts expire at once. */
function accelerateClock() {
  let now = 0;
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => {
    now += 2000;
    return now;
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([
  ['tmux', { TMUX: 'x', TERM_PROGRAM: 'iTerm.app' }, 'darwin', 'tmux new-window'],
  ['zellij', { ZELLIJ: '0' }, 'linux', 'zellij action new-tab'],
  ['iTerm2', { TERM_PROGRAM: 'iTerm.app' }, 'darwin', 'create tab with default profile command'],
  ['Terminal', { TERM_PROGRAM: 'Apple_Terminal', ITERM_SESSION_ID: 'stale' }, 'darwin', 'do script'],
  ['Terminal', { TERM_PROGRAM: 'WarpTerminal' }, 'darwin', 'do script'],
  ['Ghostty', { TERM_PROGRAM: 'ghostty' }, 'darwin', 'new tab in front window'],
  ['Ghostty', { GHOSTTY_RESOURCES_DIR: '/x' }, 'linux', 'ghostty +new-window'],
  ['WezTerm', { TERM_PROGRAM: 'WezTerm' }, 'linux', 'wezterm cli spawn'],
  ['kitty', { KITTY_WINDOW_ID: '1' }, 'linux', ' @ launch --no-response --type=tab'],
  ['GNOME Terminal', { GNOME_TERMINAL_SCREEN: 'x' }, 'linux', 'gnome-terminal --tab'],
  [
    'Windows Terminal',
    { WT_SESSION: 'x', WSL_DISTRO_NAME: 'Debian' },
    'linux',
    'wt.exe -w 0 new-tab wsl.exe -d Debian',
  ],
])('%s is given a script that starts the agent with every argument intact', async (name, env, platform, words) => {
  const { home, ctx, launch, calls, scripts, readRuns } = setUp(env, platform);
  expect(await openInTab(ctx, launch)).toBe(name);
  expect(calls[0].join(' ')).toContain(words);
  expect(calls[0].join(' ')).not.toMatch(/\$\(|#\{|`/);
  expect(scripts[0].text).not.toContain('made-up-key');
  expect(readRuns()).toMatchObject([{ cwd: launch.cwd, args: [HOSTILE], env: { CODEX_HOME: launch.cwd } }]);
  expect(readRuns()[0].env.CLAUDECODE).toBeUndefined();
  expect(existsSync(scripts[0].path) || existsSync(path.join(home.dir, 'pwned'))).toBe(false);
});

test('a tab of a macOS application gets the variables that the profile exports', async () => {
  const { home, ctx, launch, readRuns } = setUp({ TERM_PROGRAM: 'iTerm.app' }, 'darwin');
  home.write('.profile', 'export PROVIDER_REGION=north\n');
  await openInTab(ctx, launch);
  expect(readRuns()[0].env.PROVIDER_REGION).toBe('north');
});

test('a profile that never returns to the script is reported, and no second tab opens', async () => {
  accelerateClock();
  const { home, ctx, launch, calls } = setUp({ TERM_PROGRAM: 'iTerm.app' }, 'darwin');
  home.write('.profile', 'exec true\n');
  const warnings = [];
  await openInTab({ ...ctx, warn: (message) => warnings.push(message) }, launch);
  expect(warnings).toEqual([expect.stringContaining('has not started the agent yet')]);
  expect(calls).toHaveLength(1);
});

test('Konsole is not awaited, since its command lasts as long as the window', async () => {
  const { home, ctx, launch, readRuns } = setUp({ KONSOLE_VERSION: '1' });
  home.installStub(
    'konsole',
    `require('node:child_process').spawnSync('/bin/sh', [process.argv.at(-1)]); setTimeout(() => {}, 3000);`,
  );
  expect(await openInTab(ctx, launch)).toBe('Konsole');
  await vi.waitFor(() => expect(readRuns()).toHaveLength(1), 10_000);
});

test('kitty without remote control opens a window instead', async () => {
  const { ctx, launch, calls } = setUp({ KITTY_WINDOW_ID: '1' }, 'linux', (argv) =>
    argv[1] === '@' ? 'ignore' : 'run',
  );
  expect(await openInTab(ctx, launch)).toBe('kitty');
  expect(calls[1].slice(0, 2)).toEqual(['kitty', '--detach']);
});

test.each([
  ['WEZTERM_EXECUTABLE_DIR', 'opt/wez', (directory) => ({ WEZTERM_EXECUTABLE_DIR: directory })],
  ['its application bundle', 'Applications/WezTerm.app/Contents/MacOS', () => ({})],
])('wezterm is found in %s when it is not on PATH', async (_name, directory, buildVariables) => {
  const { home, ctx, launch, calls } = setUp({ TERM_PROGRAM: 'WezTerm' }, 'darwin');
  const program = home.write(`${directory}/wezterm`, '', 0o755);
  await openInTab({ ...ctx, env: { ...ctx.env, ...buildVariables(path.dirname(program)) } }, launch);
  expect(calls[0][0]).toBe(program);
});

test('launch.terminal overrides the detected terminal', async () => {
  const { home, ctx, launch, calls } = setUp({ TMUX: 'x' });
  home.write('.ccx/config.toml', '[launch]\nterminal = "kitty"\n');
  expect(await openInTab(ctx, launch)).toBe('kitty');
  expect(calls.map((argv) => argv[1])).toEqual(['--detach']);
});

test('a failure names each terminal and its cause, and leaves no file', async () => {
  const { ctx, launch, tabsDirectory } = setUp({ TERM_PROGRAM: 'iTerm.app' }, 'darwin', () => 'fail');
  const causes = [];
  expect(await openInTab(ctx, launch, (cause) => causes.push(cause))).toBeUndefined();
  expect(causes[0]).toMatch(/iTerm2 failed to open a tab.*Automation.*Terminal failed/);
  expect(readdirSync(tabsDirectory)).toEqual([]);
});

test('a terminal that exits 0 without running the script is reported as failed', async () => {
  accelerateClock();
  const { ctx, launch } = setUp({ TERM_PROGRAM: 'WezTerm' }, 'linux', () => 'ignore');
  const causes = [];
  expect(await openInTab(ctx, launch, (cause) => causes.push(cause))).toBeUndefined();
  expect(causes).toEqual([expect.stringMatching(/^WezTerm .* did not start within 10 s/)]);
});

test('after a timeout the next terminal is tried, and the first script can no longer start the agent', async () => {
  accelerateClock();
  const respond = (argv) => (argv[0].endsWith('tmux') ? 'ignore' : 'run');
  const { home, ctx, launch, scripts, readRuns } = setUp({ TMUX: 'x', WEZTERM_PANE: '2' }, 'linux', respond);
  expect(await openInTab(ctx, launch)).toBe('WezTerm');
  // A shell that had already read the script when it was cancelled.
  spawnSync('/bin/sh', ['-c', scripts[0].text], { env: home.env });
  expect(readRuns()).toHaveLength(1);
});

test('a command that fails after its script has started counts as opened', async () => {
  const { home, ctx, launch, readRuns } = setUp({ ZELLIJ: '0', WEZTERM_PANE: '2' });
  const run = async (argv) => ({ ...(await ctx.run(argv)), ok: false, stderr: 'connection reset' });
  expect(await openInTab({ ...home.ctx, run }, launch)).toBe('zellij');
  expect(readRuns()).toHaveLength(1);
});

test('opening a tab deletes the old records of closed tabs, and keeps those of running ones', async () => {
  const { home, ctx, launch, tabsDirectory } = setUp({ TMUX: 'x' });
  const child = spawn('sleep', ['60']);
  onTestFinished(() => void child.kill());
  // The pid of "reused" is running, but started after its record was written.
  const records = { closed: 'pid=0\n', reused: `pid=${child.pid}\n`, running: `pid=${child.pid}\n` };
  for (const [name, text] of Object.entries(records)) {
    const time = new Date(Date.now() - (name === 'running' ? 0 : 400_000));
    utimesSync(home.write(path.join(tabsDirectory, `${name}.tab`), text), time, time);
  }
  await openInTab(ctx, launch);
  expect(readdirSync(tabsDirectory).filter((name) => name.length < 20)).toEqual(['running.tab']);
});

test('the error of an agent that exits at once stays on the screen until Enter', async () => {
  const home = makeHome();
  const agent = home.installStub(
    'agent',
    `process.stdin.setRawMode(true); console.error('Invalid model name'); process.kill(process.pid, 'SIGKILL');`,
  );
  const terminal = openTerminal(home, ['sleep', '60']);
  const env = { ...home.env, TMUX: terminal.tmux('display-message', '-p', '#{socket_path},0,0').trim() };
  const launch = { argv: [agent], cwd: home.project, env: {}, title: 'agent' };
  expect(await openInTab({ ...home.ctx, env }, launch)).toBe('tmux');
  await terminal.window(1).waitFor('Press Enter to close');
  expect(terminal.window(1).history()).toContain('Invalid model name');
  terminal.window(1).press('Enter');
  expect(await terminal.window(1).waitForExit()).toBe(0);
});

test('with no supported terminal, the printed line starts the same program', async () => {
  const { home, ctx, launch, calls, readRuns } = setUp({});
  expect(await openInTab(ctx, launch)).toBeUndefined();
  expect(calls).toEqual([]);
  execFileSync('/bin/sh', ['-c', formatLaunchCommand(launch)], { env: home.env });
  expect(readRuns()).toMatchObject([{ cwd: launch.cwd, args: [HOSTILE], env: { CODEX_HOME: launch.cwd } }]);
});

test('Codex passes every terminal variable on to the MCP server', () => {
  const { mcpServers } = JSON.parse(
    readFileSync(new URL('../../../../plugin/codex/mcp.json', import.meta.url), 'utf8'),
  );
  expect(mcpServers.ccx.env_vars).toEqual(expect.arrayContaining([...TAB_VARIABLES, ...DESKTOP_VARIABLES]));
});
