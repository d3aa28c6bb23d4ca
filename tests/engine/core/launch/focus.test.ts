import { spawn, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  findTerminalSession,
  focusSession,
  formatFocusResult,
  locateSession,
} from '../../../../src/engine/core/launch/focus.ts';
import { buildResumeLaunch } from '../../../../src/engine/core/launch/launch.ts';
import { openInTab } from '../../../../src/engine/core/launch/tab.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { installFakeClaude } from '../../../support/fake-claude.ts';
import { createFakeIterm2 } from '../../../support/fake-iterm2.ts';
import { makeHome } from '../../../support/home.ts';
import { createSavedSession } from '../../../support/sessions.ts';
import { openTerminal } from '../../../support/tmux.ts';

const ITERM_ENV = { TERM_PROGRAM: 'iTerm.app', ITERM_SESSION_ID: 'w1t1p1:5E0C-77' };

function setUp() {
  const home = makeHome();
  const claude = installFakeClaude(home);
  const session = findSession(home.ctx, 'claude', createSavedSession(home, 'claude', 'Sort the invoices').id);
  const calls = [];

  /** Runs `argv` on a pseudo-terminal of its own, with `env` as its terminal variables. Returns the tty. */
  async function startOnTty(argv, env) {
    const { spawn: spawnPty } = await import('@lydell/node-pty');
    const child = spawnPty(argv[0], argv.slice(1), { cwd: home.project, env: { ...home.env, ...env } });
    onTestFinished(() => child.kill('SIGKILL'));
    const readTty = () => spawnSync('ps', ['-o', 'tty=', '-p', `${child.pid}`], { encoding: 'utf8' }).stdout.trim();
    await vi.waitUntil(() => !/^(\?|$)/.test(readTty()) && readTty().length > 0, 20_000);
    return child.ptsName ?? `/dev/${readTty()}`;
  }
  const waitForAgent = () => vi.waitUntil(() => claude.listStarts()[0], 20_000);

  return {
    home,
    session,
    calls,
    startOnTty,
    waitForAgent,
    async startAgent(env) {
      const tty = await startOnTty(['claude', '--resume', session.id], env);
      await waitForAgent();
      return tty;
    },
    /** A tmux server whose session "work" has the agent in the second pane of its second window. Neither is selected. */
    async startAgentInTmux() {
      const server = openTerminal(home, ['sleep', '600']);
      server.tmux('new-session', '-d', '-s', 'work', 'sleep 600', ';', 'new-window', '-d', '-t', 'work:', 'sleep 600');
      const pane = server
        .tmux('split-window', '-dP', '-F', '#{pane_id}', '-t', 'work:1', `claude --resume ${session.id}`)
        .trim();
      await waitForAgent();
      const socket = server.tmux('display-message', '-p', '#{socket_path}').trim();
      const listVisiblePanes = () =>
        server.tmux('list-clients', '-F', '#{client_tty} #{pane_id}').split('\n').filter(Boolean);
      return {
        ...server,
        pane,
        socket,
        listVisiblePanes,
        insideEnv: { TMUX: `${socket},1,0`, TMUX_PANE: '%0' },
        async attach(name, env = {}) {
          const tty = await startOnTty(['tmux', '-S', socket, 'attach', '-t', name], { TERM: 'xterm', ...env });
          await vi.waitUntil(() => listVisiblePanes().some((line) => line.startsWith(`${tty} `)), 20_000);
          return tty;
        },
      };
    },
    /** `programs` replaces programs by functions of their argv. */
    buildContext: (env = {}, programs = {}, platform = 'darwin') => ({
      ...home.ctx,
      platform,
      env: { ...home.env, SSH_CONNECTION: '', ...env },
      async run(argv, options) {
        const fake = programs[path.basename(argv[0])];
        if (!fake) return home.ctx.run(argv, options);
        calls.push(argv);
        return { ok: true, exitCode: 0, stdout: '', stderr: '', ...(await fake(argv, options)) };
      },
    }),
  };
}

test('a session whose process record has a reused pid is closed', async () => {
  const { home, session } = setUp();
  const record = { pid: process.pid, sessionId: session.id, procStart: '1' };
  home.write(`.claude/sessions/${process.pid}.json`, JSON.stringify(record));
  expect(await focusSession(home.ctx, session)).toEqual({ kind: 'closed' });
});

test('a session that is open with no tty is reported with its pid', async () => {
  const { home, session, waitForAgent } = setUp();
  const child = spawn('claude', ['--resume', session.id], { env: home.env, detached: true });
  onTestFinished(() => void child.kill());
  await waitForAgent();
  const result = await focusSession(home.ctx, session);
  expect(formatFocusResult(session, result)).toContain(`already open in Claude Code (pid ${child.pid})`);
});

test("an editor's panel is not taken for the terminal that started the editor", async () => {
  const { session, startAgent, buildContext, calls } = setUp();
  const tty = await startAgent({ TERM_PROGRAM: 'vscode', WARP_FOCUS_URL: 'warp://session/1' });
  expect(await focusSession(buildContext({}, { open: () => ({}) }), session)).toMatchObject({
    kind: 'unfocusable',
    tty,
  });
  expect(calls).toEqual([]);
});

describe('tmux', () => {
  test("a pane in another session is displayed in the caller's client only", async () => {
    const { session, startAgentInTmux, buildContext } = setUp();
    const server = await startAgentInTmux();
    server.tmux('new-session', '-d', '-s', 'other', 'sleep 600');
    const [callerTty, otherTty] = [await server.attach('$0'), await server.attach('other')];
    expect(await focusSession(buildContext(server.insideEnv), session)).toMatchObject({
      kind: 'focused',
      terminal: 'tmux',
    });
    expect(server.listVisiblePanes()).toEqual([`${callerTty} ${server.pane}`, `${otherTty} %4`]);
  });

  test('a pane on another socket is selected, and the iTerm2 tab of its client is raised', async () => {
    const { session, startAgentInTmux, buildContext } = setUp();
    const server = await startAgentInTmux();
    const clientTty = await server.attach('work', ITERM_ENV);
    const iterm = createFakeIterm2([[['/dev/ttys001'], [clientTty]]]);
    const ctx = buildContext({ TMUX: '/nonexistent/socket,1,0' }, { osascript: iterm.runOsascript });
    expect(await focusSession(ctx, session)).toMatchObject({ kind: 'focused' });
    expect(server.listVisiblePanes()).toEqual([`${clientTty} ${server.pane}`]);
    expect(iterm.getFocusedTty()).toBe(clientTty);
  });

  test("a session that another iTerm2 tab displays is raised there, and the caller's client is not switched", async () => {
    const { session, startAgentInTmux, buildContext } = setUp();
    const server = await startAgentInTmux();
    const ttys = [await server.attach('$0', ITERM_ENV), await server.attach('work', ITERM_ENV)];
    const iterm = createFakeIterm2([ttys.map((tty) => [tty])]);
    await focusSession(buildContext(server.insideEnv, { osascript: iterm.runOsascript }), session);
    expect(iterm.getFocusedTty()).toBe(ttys[1]);
    expect(server.listVisiblePanes()).toEqual([`${ttys[0]} %0`, `${ttys[1]} ${server.pane}`]);
  });

  test('with no client attached, the result has the command that attaches', async () => {
    const { session, startAgentInTmux, buildContext } = setUp();
    const server = await startAgentInTmux();
    const result = await focusSession(buildContext(), session);
    expect(result.kind).toBe('unfocusable');
    expect(result.hint.replaceAll('\\', '')).toContain(`tmux -S ${server.socket} attach -t ${server.pane}`);
  });

  test('findTerminalSession returns the session in TMUX_PANE', async () => {
    const { session, startAgentInTmux, buildContext } = setUp();
    const { insideEnv, pane } = await startAgentInTmux();
    expect((await findTerminalSession(buildContext({ ...insideEnv, TMUX_PANE: pane }))).id).toBe(session.id);
    expect(await findTerminalSession(buildContext(insideEnv))).toBeUndefined();
  });

  test('a new tab counts as open from before its agent has a process record until the agent exits', async () => {
    const { home, session, buildContext } = setUp();
    home.installStub('claude', `process.stdin.once('data', () => process.exit(3));`);
    const server = openTerminal(home, ['sleep', '600']);
    const ctx = buildContext({ TMUX: server.tmux('display-message', '-p', '#{socket_path},1,0').trim() }, {}, 'linux');
    await openInTab(ctx, buildResumeLaunch(ctx, session));
    expect(await locateSession(ctx, session)).toMatchObject({ terminal: 'tmux' });
    server.window(1).press('Enter');
    await server.window(1).waitFor('Press Enter to close');
    expect(await locateSession(ctx, session)).toBeUndefined();
  });
});

describe('iTerm2', () => {
  test('the session, its tab and its window are selected', async () => {
    const { session, startAgent, buildContext } = setUp();
    const tty = await startAgent(ITERM_ENV);
    const iterm = createFakeIterm2([[['/dev/ttys001']], [['/dev/ttys002'], ['/dev/ttys003', tty]]]);
    const result = await focusSession(buildContext({}, { osascript: iterm.runOsascript }), session);
    expect(result).toMatchObject({ kind: 'focused', terminal: 'iTerm2', tty });
    expect(iterm.getFocusedTty()).toBe(tty);
  });

  test("a process with no terminal variables is found by its tty in the caller's iTerm2", async () => {
    const { session, startAgent, buildContext } = setUp();
    const tty = await startAgent({});
    const iterm = createFakeIterm2([[['/dev/ttys001'], [tty]]]);
    const result = await focusSession(buildContext(ITERM_ENV, { osascript: iterm.runOsascript }), session);
    expect([result.kind, iterm.getFocusedTty()]).toEqual(['focused', tty]);
  });

  test('without Automation consent the reveal URL is opened, and the focus is only reported as requested', async () => {
    const { session, startAgent, buildContext, calls } = setUp();
    const iterm = createFakeIterm2([[[await startAgent(ITERM_ENV)]]], { isPermitted: false });
    const result = await focusSession(buildContext({}, { osascript: iterm.runOsascript, open: () => ({}) }), session);
    expect(result.kind).toBe('requested');
    expect(calls.at(-1)).toEqual(['open', 'iterm2:reveal?sessionid=w1t1p1:5E0C-77']);
  });

  test('a stale ITERM_SESSION_ID does not start the application', async () => {
    const { session, startAgent, buildContext } = setUp();
    const tty = await startAgent(ITERM_ENV);
    const iterm = createFakeIterm2([], { isRunning: false });
    const result = await focusSession(buildContext({}, { osascript: iterm.runOsascript }), session);
    expect(result).toMatchObject({ kind: 'unfocusable', tty });
    expect(iterm.state.isRunning).toBe(false);
  });

  test.each([
    ['tab', [[['/dev/ttys001']]]],
    ['window', []],
  ])('a launch is the command of a new %s, from the menu bar too', async (container, layout) => {
    const { home, buildContext } = setUp();
    home.write('Applications/iTerm.app/Contents/Info.plist', '');
    const iterm = createFakeIterm2(layout, { isRunning: layout.length > 0 });
    const osascript = (argv) => {
      const result = iterm.runOsascript(argv);
      // iTerm2 splits the command into words and executes it, with no shell and no profile.
      const [program, ...args] = iterm.state.commands[0].command.split(' ');
      spawnSync(program, args, { env: { HOME: home.dir, PATH: '/nonexistent' } });
      return result;
    };
    const launch = { argv: ['mkdir', 'started'], cwd: home.dir, env: {}, title: 'agent' };
    expect(await openInTab(buildContext({ SHELL: '/bin/sh' }, { osascript }), launch)).toBe('iTerm2');
    expect(iterm.state).toMatchObject({ isActive: true, commands: [{ container }] });
    expect(() => rmSync(path.join(home.dir, 'started'), { recursive: true })).not.toThrow();
  });
});

test('WezTerm activates the pane that has the tty, on the socket of that pane', async () => {
  const { session, startAgent, buildContext, calls } = setUp();
  const tty = await startAgent({ TERM_PROGRAM: 'WezTerm', WEZTERM_PANE: '7', WEZTERM_UNIX_SOCKET: '/run/gui-2' });
  const panes = [
    { pane_id: 3, tty_name: '/dev/ttys009' },
    { pane_id: 7, tty_name: tty },
  ];
  const wezterm = (_argv, { env }) => ({
    stdout: env.WEZTERM_UNIX_SOCKET === '/run/gui-2' ? JSON.stringify(panes) : '[]',
  });
  const ctx = buildContext({ WEZTERM_UNIX_SOCKET: '/run/gui-1' }, { wezterm, open: () => ({}) });
  expect(await focusSession(ctx, session)).toMatchObject({ kind: 'requested', terminal: 'WezTerm' });
  expect(calls.slice(1).map((argv) => argv.slice(1).join(' '))).toEqual([
    'cli activate-pane --pane-id 7',
    '-b com.github.wez.wezterm',
  ]);
});

test("Warp is sent the tab's own focus URL", async () => {
  const { session, startAgent, buildContext, calls } = setUp();
  await startAgent({ TERM_PROGRAM: 'WarpTerminal', WARP_FOCUS_URL: 'warppreview://session/9f' });
  expect((await focusSession(buildContext({}, { open: () => ({}) }), session)).kind).toBe('requested');
  expect(calls).toEqual([['open', 'warppreview://session/9f']]);
});

test.each([
  ['Apple_Terminal', 'com.apple.Terminal'],
  ['ghostty', 'com.mitchellh.ghostty'],
])('%s is asked for the tty, and a denied Apple event names the setting', async (program, bundleId) => {
  const { session, startAgent, buildContext, calls } = setUp();
  const tty = await startAgent({ TERM_PROGRAM: program });
  const osascript = (argv) => ({ stdout: argv.at(-1) === tty ? 'focused\n' : '\n' });
  expect((await focusSession(buildContext({}, { osascript }), session)).kind).toBe('focused');
  expect(calls[0]).toContain(`tell application id "${bundleId}"`);

  const denied = await focusSession(buildContext({}, { osascript: () => ({ ok: false, stderr: '(-1743)' }) }), session);
  expect(formatFocusResult(session, denied)).toMatch(new RegExp(`${tty}.*Automation`));
});
