import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { formatShellCommand } from '../../src/engine/platform/shell.ts';

const CONFIG = `set -g status off
set -g remain-on-exit on
set -g escape-time 0
set -g default-shell /bin/sh
set -g default-terminal tmux-256color
`;

interface TerminalOptions {
  columns?: number;
  rows?: number;
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** Runs a command in a dedicated tmux server, which is killed after the test. The last screen remains after `argv` exits. */
export function openTerminal(home, argv: string[], { columns = 120, rows = 40, cwd, env }: TerminalOptions = {}) {
  const directory = mkdtempSync(path.join(tmpdir(), 't'));
  const config = path.join(directory, 'tmux.conf');
  writeFileSync(config, CONFIG);
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-S', path.join(directory, 's'), '-f', config, ...args], {
      env: { ...home.env, ...env },
      encoding: 'utf8',
      stdio: 'pipe',
    });
  const buildSizeArgs = (width, height) => ['-x', String(width), '-y', String(height)];
  tmux(
    'new-session',
    '-d',
    ...buildSizeArgs(columns, rows),
    '-c',
    cwd ?? home.project,
    `exec ${formatShellCommand(argv)}`,
  );
  onTestFinished(() => {
    // After SIGHUP an agent continues writing to the home while it is being removed.
    const panes = tmux('list-panes', '-a', '-F', '#{?pane_dead,,-#{pane_pid}}').split('\n').filter(Boolean);
    if (panes.length > 0) spawnSync('/bin/sh', ['-c', `kill -9 ${panes.join(' ')}`]);
    tmux('kill-server');
  });

  const createWindowDriver = (index: number) => {
    const target = ['-t', `:${index}`];
    const getScreen = () => tmux('capture-pane', '-p', ...target);
    const waitUntil = (predicate: (text: string) => boolean, description: string, timeout = 45_000) =>
      vi.waitFor(
        () => {
          const text = getScreen();
          if (!predicate(text)) throw new Error(`Timed out waiting for ${description}. Screen:\n${text}`);
          return text;
        },
        { timeout, interval: 80 },
      );
    const isMatch = (text, expected) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));
    const press = (...keys: string[]) => void tmux('send-keys', ...target, ...keys);
    // tmux parses a trailing semicolon as a command separator.
    const type = (text: string) => press('-l', '--', text.replace(/;$/, '\\;'));
    const readPaneField = (name: string) => tmux('display-message', '-p', ...target, `#{${name}}`).trim();
    const readExitStatus = () => {
      // tmux can miss SIGCHLD; the exit of any other child makes it reap again.
      if (readPaneField('pane_dead') === '1') tmux('run-shell', 'true');
      return readPaneField('pane_dead_status');
    };

    return {
      getScreen,
      /** The screen with its color codes. */
      getStyledScreen: () => tmux('capture-pane', '-p', '-e', ...target),
      /** Scrollback and screen, with wrapped lines joined. */
      history: () => tmux('capture-pane', '-p', '-J', '-S', '-', ...target),
      /** Keys by their tmux names: Enter, Escape, Tab, Down, C-c, q. */
      press,
      type,
      /** Sends a line to an agent's prompt. It is pasted, since both agents treat an Enter within a burst of keys as a newline. */
      async submit(text: string) {
        const before = getScreen();
        tmux('set-buffer', '--', text.replace(/;$/, '\\;'));
        tmux('paste-buffer', '-p', '-d', ...target);
        const suffix = text.replace(/\s/g, '').slice(-12);
        const countEchoes = (screenText) => screenText.replace(/\s/g, '').split(suffix).length;
        await waitUntil(
          (screenText) => countEchoes(screenText) > countEchoes(before) || screenText.includes('[Pasted'),
          `the echo of ${text}`,
        );
        press('Enter');
      },
      /** Resolves to the screen that showed it. */
      waitFor: (expected: string | RegExp, timeout?: number) =>
        waitUntil((text) => isMatch(text, expected), `${expected}`, timeout),
      waitUntilAbsent: (pattern: string | RegExp, timeout?: number) =>
        waitUntil((text) => !isMatch(text, pattern), `${pattern} to disappear`, timeout),
      /** Resolves to the command's exit code. */
      waitForExit: (timeout?: number) =>
        waitUntil(() => readExitStatus() !== '', 'the exit', timeout).then(() => Number(readExitStatus())),
      resize: (width: number, height: number) => void tmux('resize-window', ...target, ...buildSizeArgs(width, height)),
    };
  };

  return {
    ...createWindowDriver(0),
    /** The same driver for another window, such as one that ccx opened. */
    window: createWindowDriver,
    windows: () =>
      tmux('list-windows', '-F', '#{window_index}\t#{window_name}\t#{pane_current_path}\t#{pane_start_command}')
        .trimEnd()
        .split('\n')
        .map((line) => line.split('\t'))
        .map(([index, name, directory, command]) => ({ index: Number(index), name, cwd: directory, command })),
    tmux,
  };
}
