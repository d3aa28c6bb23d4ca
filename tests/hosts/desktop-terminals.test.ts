// Real terminals on a virtual X display. A tab has the focus if text that is typed on the display reaches its agent.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createSystemContext } from '../../src/engine/platform/context.ts';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { formatShellCommand } from '../../src/engine/platform/shell.ts';
import { installFakeClaude } from '../support/fake-claude.ts';
import { makeHome } from '../support/home.ts';
import { createSavedSession } from '../support/sessions.ts';

const TIMEOUT_MS = 60_000;
const ZELLIJ_DIRECTORY = path.resolve(import.meta.dirname, '../../.cache/zellij/bin');
const isInstalled = (...names) => names.every((name) => findProgram(createSystemContext(), name, [ZELLIJ_DIRECTORY]));

// The first tab runs each script that the test writes, so that ccx gets the terminal's real variables and tty.
const DRIVER = `while :; do
  if [ -e ~/command.sh ]; then mv ~/command.sh ~/running.sh; sh ~/running.sh; fi
  sleep 0.05
done`;

async function startDesktop(buildTerminalCommand, files = {}) {
  const home = makeHome({
    SHELL: '/bin/sh',
    LIBGL_ALWAYS_SOFTWARE: '1',
    NO_AT_BRIDGE: '1',
    GSETTINGS_BACKEND: 'keyfile',
  });
  Object.assign(home.env, {
    PATH: `${home.env.PATH}:${ZELLIJ_DIRECTORY}:${process.env.PATH}`,
    XDG_RUNTIME_DIR: home.dir,
  });
  for (const [name, text] of Object.entries(files)) home.write(name, text);
  const claude = installFakeClaude(home);

  const start = ([program, ...args]) => {
    const child = spawn(program, args, { cwd: home.project, env: home.env, stdio: ['ignore', 'pipe', 'ignore'] });
    onTestFinished(() => void child.kill());
    return child;
  };
  const readFirstLine = async (child) => `${await once(child.stdout, 'data')}`.trim();
  // Only the abstract socket, which is private to this network namespace. /tmp/.X11-unix has the machine's own displays.
  home.env.DISPLAY = `:${await readFirstLine(start(['Xvfb', '-displayfd', '1', '-nolisten', 'tcp', '-nolisten', 'unix']))}`;
  home.env.DBUS_SESSION_BUS_ADDRESS = await readFirstLine(start(['dbus-daemon', '--session', '--print-address']));
  await readFirstLine(start(['openbox', '--startup', 'echo ready']));
  start(buildTerminalCommand(['sh', home.write('driver.sh', DRIVER)], home));

  let commandCount = 0;
  async function runInFirstTab(argv) {
    const outputFile = path.join(home.dir, `output-${commandCount++}`);
    const command = formatShellCommand(argv);
    const script = home.write('next.sh', `${command} </dev/null >~/output 2>&1; mv ~/output ${outputFile}`);
    renameSync(script, path.join(home.dir, 'command.sh'));
    await vi.waitUntil(() => existsSync(outputFile), TIMEOUT_MS);
    return home.read(outputFile);
  }

  const resume = (id) => runInFirstTab([...getSelfCommand(), 'resume', id]);
  const ids = ['Sort the invoices', 'Rename the columns'].map(
    (request) => createSavedSession(home, 'claude', request).id,
  );
  for (const [index, id] of ids.entries()) {
    const output = await resume(id);
    await vi.waitFor(() => expect(claude.listStarts()[index]?.sessionId, output).toBe(id), TIMEOUT_MS);
  }

  let lineCount = 0;
  async function findFocusedSession() {
    const line = `line${lineCount++}`;
    execFileSync('xdotool', ['type', `${line}\r`], { env: home.env });
    return vi.waitUntil(() => claude.findReader(line), 2000).catch(() => undefined);
  }
  return { ids, resume, runInFirstTab, findFocusedSession, countStarts: () => claude.listStarts().length };
}

const GNOME_SETTINGS = {
  '.config/glib-2.0/settings/keyfile': '[org/gnome/terminal/legacy]\nshell-integration-enabled=true\n',
};
const ZELLIJ_SETTINGS = {
  '.config/zellij/config.kdl': 'show_startup_tips false\nshow_release_notes false\non_force_close "quit"\n',
};
const startKitty = (argv, ...options) => ['kitty', ...options.flatMap((option) => ['-o', option]), ...argv];
const startGnomeTerminal = (argv) => ['gnome-terminal', '--wait', '--', ...argv];

function startZellij([program, script], home) {
  const layout = `layout {
    tab { pane command="${program}" { args "${script}"; }; }
  }`;
  return ['konsole', '-e', 'zellij', '--layout', home.write('layout.kdl', layout)];
}

describe.skipIf(!isInstalled('Xvfb', 'dbus-daemon', 'openbox', 'xdotool', 'kitty', 'gnome-terminal', 'konsole'))(
  'on X11',
  () => {
    test.for([
      ['kitty with remote control', (argv) => startKitty(argv, 'allow_remote_control=yes')],
      [
        'kitty with a socket',
        (argv, home) => [
          'kitty',
          '--listen-on',
          `unix:${home.dir}/kitty`,
          '-o',
          'allow_remote_control=socket-only',
          ...argv,
        ],
      ],
      ['GNOME Terminal with its search provider', startGnomeTerminal, GNOME_SETTINGS],
      ['Konsole', (argv) => ['konsole', '-e', ...argv]],
      ['tmux', (argv, home) => ['konsole', '-e', 'tmux', '-S', `${home.dir}/tmux`, 'new-session', ...argv]],
      ['zellij', startZellij, ZELLIJ_SETTINGS],
    ])('%s opens each session once, and then gives it the keyboard', async ([name, buildCommand, files], { skip }) => {
      skip(name === 'zellij' && !isInstalled('zellij'));
      const { ids, resume, runInFirstTab, findFocusedSession, countStarts } = await startDesktop(buildCommand, files);
      // zellij 0.43 opens panes, so its agents are first left behind in another tab.
      if (name === 'zellij') await runInFirstTab(['zellij', 'action', 'new-tab']);
      for (const id of [...ids, ...ids]) {
        const output = await resume(id);
        await expect.poll(findFocusedSession, { timeout: 15_000, message: output }).toBe(id);
      }
      expect(countStarts()).toBe(2);
    });

    test.each([
      ['kitty without remote control', startKitty, 'allow_remote_control'],
      ['GNOME Terminal without its search provider', startGnomeTerminal, 'shell-integration-enabled'],
    ])('%s opens each session once, and then names its tty', async (_name, buildCommand, setting) => {
      const files = {
        '.config/glib-2.0/settings/keyfile': '[org/gnome/terminal/legacy]\nshell-integration-enabled=false\n',
      };
      const { ids, resume, countStarts } = await startDesktop((argv) => buildCommand(argv), files);
      expect(await resume(ids[0])).toMatch(new RegExp(`/dev/pts/\\d+.*${setting}`, 's'));
      expect(countStarts()).toBe(2);
    });
  },
);
