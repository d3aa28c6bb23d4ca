import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';

const KEYS = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  pgdn: '\x1b[6~',
  'ctrl+c': '\x03',
  'ctrl+z': '\x1a',
};

interface PtyOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  columns?: number;
  rows?: number;
}

/** Runs a program in a pseudo-terminal and replays its output, so that assertions run against the rendered screen. */
export function openPty([program, ...args]: string[], { cwd, env, columns = 80, rows = 24 }: PtyOptions) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const child = spawn(program, args, { cwd, env: env as never, cols: columns, rows, name: 'xterm-256color' });
  const listeners = new Set<() => void>();
  let output = '';
  child.onData((data) => {
    output += data;
    terminal.write(data, () => {
      for (const check of listeners) check();
    });
  });
  const exited = new Promise<number>((resolve) => {
    child.onExit(({ exitCode }) => terminal.write('', () => resolve(exitCode)));
  });

  const getLines = () => {
    const { active } = terminal.buffer;
    const getRow = (_, index) => active.getLine(active.baseY + index)?.translateToString(true) ?? '';
    return Array.from({ length: terminal.rows }, getRow);
  };
  const getScreen = () => getLines().join('\n');
  const waitUntil = (predicate: (text: string) => unknown, description = String(predicate), timeout = 45_000) =>
    new Promise<string>((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`Timed out waiting for ${description}. Screen:\n${getScreen()}`)),
        timeout,
      );
      const check = () => {
        // A terminal does not display a partial synchronized frame.
        if (terminal.modes.synchronizedOutputMode || !predicate(getScreen())) return;
        clearTimeout(timer);
        listeners.delete(check);
        resolve(getScreen());
      };
      listeners.add(check);
      check();
    });
  const isMatch = (text, expected) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));

  return {
    terminal,
    pid: child.pid,
    exited,
    getScreen,
    waitUntil,
    /** Every byte so far, escape codes included. */
    output: () => output,
    /** Each is a key's name, or text to type. */
    press: (...keys: string[]) => child.write(keys.map((key) => KEYS[key] ?? key).join('')),
    waitFor: (expected: string | RegExp) => waitUntil((text) => isMatch(text, expected), String(expected)),
    waitUntilAbsent: (pattern: string | RegExp) =>
      waitUntil((text) => !isMatch(text, pattern), `${pattern} to disappear`),
    resize(width: number, height: number) {
      terminal.resize(width, height);
      child.resize(width, height);
    },
    async close() {
      child.kill('SIGTERM');
      await exited;
    },
  };
}
