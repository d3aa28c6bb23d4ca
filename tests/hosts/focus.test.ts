import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findTerminalSession, focusSession, locateSession } from '../../src/engine/core/launch/focus.ts';
import { openTerminal } from '../support/tmux.ts';
import { makeHostHome } from './support/host-home.ts';

const CODEX_READY = /^›[\s\S]*gpt-.* · /im;

async function setUp() {
  const home = await makeHostHome();
  onTestFinished(() => home.codex(['app-server', 'daemon', 'stop']));
  const terminal = openTerminal(home, ['sleep', '600']);
  const readField = (format, window = '') => terminal.tmux('display-message', '-p', '-t', `:${window}`, format).trim();
  const buildContext = (window) => ({
    ...home.ctx,
    env: { ...home.env, TMUX: readField('#{socket_path},#{pid},0'), TMUX_PANE: readField('#{pane_id}', window) },
  });
  const listThreads = () => {
    const directory = path.join(home.codexDir, 'thread-writer-locks');
    return existsSync(directory) ? readdirSync(directory).filter((name) => /^[\da-f-]{36}\.lock$/.test(name)) : [];
  };
  /** Runs `action`, and returns the id of the thread that it loads. */
  const waitForThread = async (action) => {
    const previous = listThreads();
    await action();
    const findNewThread = () => listThreads().find((name) => !previous.includes(name));
    return (await vi.waitUntil(findNewThread, 60_000)).replace('.lock', '');
  };
  const openWindow = async (index, command, ready = CODEX_READY) => {
    terminal.tmux('new-window', '-d', '-t', `:${index}`, '-c', home.project, `exec ${command}`);
    await terminal.window(index).waitFor(ready);
  };
  const runTurn = async (index, agent, reply) => {
    home.model.script(agent, reply);
    await terminal.window(index).submit(`Reply with a word, in window ${index}`);
    // A TUI that is still loading its thread ignores Enter.
    await vi.waitFor(async () => {
      await terminal
        .window(index)
        .waitFor(reply, 3000)
        .catch((error) => {
          terminal.window(index).press('Enter');
          throw error;
        });
    }, 60_000);
  };

  return {
    home,
    terminal,
    openWindow,
    runTurn,
    openCodex: (index, args = '') => waitForThread(() => openWindow(index, `codex ${args}`)),
    startNewThread: (index) =>
      waitForThread(async () => {
        await terminal.window(index).submit('/new');
        await terminal.window(index).waitFor('Where should the new conversation run?');
        terminal.window(index).press('Enter');
        await terminal.window(index).waitUntilAbsent('Reply with a word');
        await terminal.window(index).waitFor(/for shortcuts/);
      }),
    /** The index of the window that `focusSession` selects, or the kind of its result if it selects none. */
    async focusWindow(agent, id) {
      terminal.tmux('select-window', '-t', ':0');
      const { kind } = await focusSession(buildContext(0), { agent, id });
      return kind === 'focused' ? Number(readField('#{window_index}')) : kind;
    },
    findWindowSession: async (index) => (await findTerminalSession(buildContext(index)))?.id,
  };
}

const expectSoon = (read) => expect.poll(read, { timeout: 10_000 });

test('a Claude Code session is focused in its pane until /clear replaces it', async () => {
  const { terminal, openWindow, runTurn, focusWindow, findWindowSession } = await setUp();
  await openWindow(1, 'claude', /^─+.*\n❯/m);
  await runTurn(1, 'claude', 'Walnut');
  const id = await vi.waitFor(() => findWindowSession(1), 10_000);
  expect(await focusWindow('claude', id)).toBe(1);
  expect(await findWindowSession(0)).toBeUndefined();

  await terminal.window(1).submit('/clear');
  await expectSoon(() => focusWindow('claude', id)).toBe('closed');
});

test('without the daemon, a Codex thread is focused until /new, although its lock is still held', async () => {
  const { openCodex, startNewThread, runTurn, focusWindow, findWindowSession } = await setUp();
  const first = await openCodex(1, '--no-daemon');
  await runTurn(1, 'codex', 'Walnut');
  expect(await focusWindow('codex', first)).toBe(1);
  expect(await findWindowSession(1)).toBe(first);

  const second = await startNewThread(1);
  await expectSoon(() => focusWindow('codex', first)).toBe('closed');
  expect(await focusWindow('codex', second)).toBe(1);
});

test.each([
  ['the default title', ''],
  ['no title', '[tui]\nterminal_title = []\n'],
])(
  'with the daemon and %s, each thread in one directory is focused only where it is displayed',
  async (_name, config) => {
    const { home, terminal, openWindow, openCodex, startNewThread, runTurn, focusWindow, findWindowSession } =
      await setUp();
    home.write('.codex/config.toml', `${home.read('.codex/config.toml')}\n${config}`);
    await home.ccx(['setup', '--yes']);
    const first = await openCodex(1);
    await runTurn(1, 'codex', 'Walnut');
    const second = await openCodex(2);
    await runTurn(2, 'codex', 'Almond');
    expect([await focusWindow('codex', first), await focusWindow('codex', second)]).toEqual([1, 2]);
    expect([await findWindowSession(1), await findWindowSession(2)]).toEqual([first, second]);

    // The daemon keeps the thread of a killed TUI loaded.
    terminal.tmux('kill-window', '-t', ':2');
    await expectSoon(() => locateSession(home.ctx, { agent: 'codex', id: second })).toBeUndefined();
    expect(await focusWindow('codex', second)).toBe('closed');
    expect(await focusWindow('codex', first)).toBe(1);

    await openWindow(3, `codex resume ${second}`);
    expect(await focusWindow('codex', second)).toBe(3);
    const third = await startNewThread(3);
    await runTurn(3, 'codex', 'Pecan');
    expect(await focusWindow('codex', third)).toBe(3);
    expect(await focusWindow('codex', first)).toBe(1);
    expect(await locateSession(home.ctx, { agent: 'codex', id: second })).toBeUndefined();
  },
);

test("the thread of a TUI that exits before the log is flushed does not replace another TUI's thread", async () => {
  const { terminal, openCodex, runTurn, focusWindow } = await setUp();
  const first = await openCodex(1);
  await runTurn(1, 'codex', 'Walnut');
  const second = await openCodex(2);
  // Input in the first TUI and a slash command in any TUI are also the signs of /new.
  terminal.window(1).type('draft');
  await terminal.window(2).submit('/status');
  await terminal.window(2).waitFor('Session status');
  const tty = terminal.tmux('display-message', '-p', '-t', ':2', '#{pane_tty}').trim().replace('/dev/', '');
  terminal.tmux('kill-window', '-t', ':2');
  await expectSoon(() => spawnSync('pgrep', ['-t', tty]).status).toBe(1);
  expect([await focusWindow('codex', first), await focusWindow('codex', second)]).toEqual([1, 'closed']);
});

test("a handoff from Codex opens in the calling thread's tmux server, not in the one that started the daemon", async () => {
  const { home, terminal, openCodex } = await setUp();
  await home.ccx(['setup', '--yes']);
  await openCodex(1);
  const caller = openTerminal(home, ['codex']);
  await caller.waitFor('for shortcuts');
  const call = Promise.withResolvers();
  home.model.script(
    'codex',
    { tool: { namespace: 'mcp__ccx', name: 'hand_off', input: {} }, after: call.promise },
    'Handed off',
  );
  await caller.submit('Pass this task on');
  await caller.waitFor(/esc to interrupt/i);
  // The other TUI has the more recent input when the tool is called.
  terminal.window(1).type('draft');
  await terminal.window(1).waitFor('draft');
  call.resolve();
  await caller.waitFor('Handed off');
  expect(caller.windows().map(({ name }) => name.split(' ')[0])).toEqual([expect.any(String), 'claude']);
  expect(terminal.windows()).toHaveLength(2);
});
