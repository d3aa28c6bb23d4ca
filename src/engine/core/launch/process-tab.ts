// From a process to the terminal tab that it runs in.
import type { Context } from '../../platform/context.ts';
import { listProcessAncestors, type ProcessTree } from '../../platform/process-tree.ts';
import type { Terminal } from './terminals/terminal.ts';
import { DESKTOP_VARIABLES, detectTerminals, TAB_VARIABLES, TERMINALS } from './terminals.ts';

export interface ProcessTab {
  /** With the tab's terminal variables in place of the caller's. */
  readonly ctx: Context;
  /** The terminals that may have the tab, most likely first. */
  readonly terminals: readonly Terminal[];
  readonly tty: string;
  readonly pids: readonly number[];
}

/** Undefined if the process has no tty. */
export async function findProcessTab(ctx: Context, tree: ProcessTree, pid: number): Promise<ProcessTab | undefined> {
  const entry = tree.get(pid);
  if (!entry?.tty) return undefined;
  const variables = await entry.readEnvironment();
  const env = { ...ctx.env };
  for (const name of TAB_VARIABLES) env[name] = variables[name];
  for (const name of DESKTOP_VARIABLES) env[name] = variables[name] ?? env[name];

  const owner = findOwner(tree, pid);
  // The variables may be hidden. tmux finds a pane by its tty, so trying the caller's server is safe.
  if (owner?.terminal.variables.includes('TMUX')) env.TMUX ??= ctx.env.TMUX;
  const tty = owner?.tty ?? entry.tty;
  // An editor that was started from a terminal passes that terminal's variables on to its own panel.
  const detected = detectTerminals(env).filter(
    ({ program, multiplexer }) => multiplexer || !env.TERM_PROGRAM || env.TERM_PROGRAM === program,
  );
  return {
    ctx: { ...ctx, env },
    terminals: [...new Set([...(owner ? [owner.terminal] : []), ...detected.slice(0, 1)])],
    tty,
    pids: [...tree.values()].filter((other) => other.tty === tty).map((other) => other.pid),
  };
}

/** The nearest ancestor that is a terminal, and its tty. That differs from the process's under a wrapper such as `script`. */
function findOwner(tree: ProcessTree, pid: number): { terminal: Terminal; tty: string } | undefined {
  const ancestors = listProcessAncestors(tree, pid);
  for (const [index, parent] of ancestors.slice(1).entries()) {
    const tty = ancestors[index]?.tty;
    if (!tty || tty === parent.tty) continue;
    const [program = ''] = parent.readArguments();
    const terminal = TERMINALS.find(({ executable }) => executable?.test(program));
    if (terminal) return { terminal, tty };
  }
  return undefined;
}
