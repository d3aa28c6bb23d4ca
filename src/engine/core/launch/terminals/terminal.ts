import type { Context, Environment } from '../../../platform/context.ts';
import { findProgram } from '../../../platform/programs.ts';
import type { RunResult } from '../../../platform/run.ts';

/** A terminal is given only a script's path and a plain title: each has its own rules for quoting the rest. */
interface NewTab {
  readonly script: string;
  /** Letters, digits and spaces. */
  readonly title: string;
}

export interface OpenTab {
  readonly tty: string;
  /** The processes on `tty`. */
  readonly pids: readonly number[];
  /** What the open command printed, if ccx opened the tab. */
  readonly tabId?: string;
  /** The variables of the terminal that the user is in. */
  readonly callerEnv: Environment;
  /** For a multiplexer: focuses the tab in which its client `pid` runs. */
  focusClient(pid: number): Promise<FocusOutcome>;
}

export interface FocusOutcome {
  /** `requested`: the terminal accepted the request, but does not confirm that the tab is now in front. */
  readonly kind: 'focused' | 'requested' | 'unfocusable';
  /** One sentence on how the user can reach the tab, or let ccx focus it. */
  readonly hint?: string;
}

/** In each method, `ctx.env` has the terminal variables of the tab in question. */
export interface Terminal {
  /** The value of the config key that selects it. */
  readonly id: string;
  readonly name: string;
  /** It is detected if any of these is set. */
  readonly variables: readonly string[];
  /** The other variables that its commands read. */
  readonly extraVariables?: readonly string[];
  /** Its `TERM_PROGRAM`. */
  readonly program?: string;
  /** Matches the executable of the process that owns its ttys. */
  readonly executable?: RegExp;
  readonly multiplexer?: boolean;
  /** `focus` needs only the tty, so it can be tried for a process whose terminal is unknown. */
  readonly focusesByTty?: boolean;
  /** The script is typed into the user's own shell, which has read their profile. */
  readonly typed?: boolean;
  /** Its open command lasts as long as the new window, so it is not awaited. */
  readonly blocking?: boolean;
  /** Commands to try until one has started the script. */
  open(ctx: Context, tab: NewTab): (readonly string[])[];
  /** Undefined if the terminal does not have the tab. */
  focus?(ctx: Context, tab: OpenTab): Promise<FocusOutcome | undefined>;
  /** Whether the user is looking at `tab`. False if that is unknown. */
  isInFront?(ctx: Context, tab: Pick<OpenTab, 'tty'>): Promise<boolean>;
  /** The title that the program in `tab` has set. */
  readTitle?(ctx: Context, tab: Pick<OpenTab, 'tty' | 'pids'>): Promise<string | undefined>;
  /** For a command that a key binding runs with no tty: the tty of the tab that the user is in. */
  findCurrentTty?(ctx: Context): Promise<string | undefined>;
}

/** A timer or a menu bar plugin has only the system's PATH. */
const PROGRAM_DIRECTORIES = ['/opt/homebrew/bin', '/usr/local/bin'];
const QUERY_TIMEOUT_MS = 5000;

/** The path of `name` on PATH, in `directories` or in Homebrew's; else `name`, so that running it gives the error. */
export function resolveProgram(ctx: Context, name: string, directories: readonly string[] = []): string {
  return findProgram(ctx, name, [...directories, ...(ctx.platform === 'darwin' ? PROGRAM_DIRECTORIES : [])]) ?? name;
}

export function runCommand(
  ctx: Context,
  argv: readonly string[],
  timeoutMs: number = QUERY_TIMEOUT_MS,
): Promise<RunResult> {
  return ctx.run(argv, { env: ctx.env, timeoutMs });
}
