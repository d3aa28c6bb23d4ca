// Codex does not record which TUI displays which thread, and a thread stays loaded for a minute after `/new` or `/quit`.
// Each signal is therefore a dated claim that a TUI displayed a thread, and a TUI's latest claim wins.
import type { Display } from '../clients.ts';
import type { PromptTtys } from '../prompt-ttys.ts';
import { hasThreadInTitle, isDefaultTitle } from './terminal-title.ts';
import type { ThreadOrigin } from './window-log.ts';

export interface TuiProcess {
  readonly pid: number;
  readonly tty: string;
  readonly startedAt: number;
  /** The id or name after `resume` in its arguments. */
  readonly resumedThread?: string;
  readonly project?: string;
  readonly title?: string;
  mayHaveInputSince(time: number): boolean;
}

export interface LoadedThread {
  readonly id: string;
  /** The TUI that holds its lock, if that runs without the daemon. */
  readonly pid?: number;
  readonly loadedAt: number;
  readonly name?: string;
  /** Unknown until its first turn. */
  readonly project?: string;
  readonly prompt?: PromptTtys;
  readonly origin?: ThreadOrigin;
  /** When a slash command was last used in any TUI of its home. */
  readonly lastCommandAt?: number;
}

interface Claim {
  readonly tui: TuiProcess;
  readonly thread: LoadedThread;
  readonly time: number;
  readonly isAmbiguous?: boolean;
}

/** A TUI loads its first thread within this time, unless it shows a dialog first. */
const STARTUP_MS = 10_000;
/** From the Enter key to the thread's lock. */
const LOAD_DELAY_MS = 1000;
/** File times come from a coarse clock. */
const CLOCK_TOLERANCE_MS = 20;

export function matchThreads(tuis: readonly TuiProcess[], threads: readonly LoadedThread[]): Display[] {
  const claims: Claim[] = [];
  const unclaimedThreads: LoadedThread[] = [];
  for (const thread of threads.toSorted((a, b) => a.loadedAt - b.loadedAt)) {
    const threadClaims = listClaims(
      tuis.filter((tui) => canDisplay(tui, thread, threads)),
      thread,
      claims,
    );
    claims.push(...threadClaims);
    if (threadClaims.length === 0) unclaimedThreads.push(thread);
  }
  return tuis.flatMap((tui): Display[] => {
    const current = selectCurrentClaims(claims.filter((claim) => claim.tui === tui));
    const titled = threads.filter((thread) => isInTitle(tui, thread) && canDisplay(tui, thread, threads));
    const displayed = new Set(current.length > 0 ? current.map(({ thread }) => thread) : titled);
    const isAmbiguous = displayed.size > 1 || current.some((claim) => claim.isAmbiguous);
    if (displayed.size > 0) return Array.from(displayed, ({ id }) => ({ pid: tui.pid, sessionId: id, isAmbiguous }));
    // It has not loaded the thread in its arguments yet, unless it has left that for a thread that was not identified.
    const isStarting =
      !unclaimedThreads.some(({ loadedAt }) => wasRunning(tui, loadedAt)) &&
      !threads.some(({ id }) => id === tui.resumedThread);
    return [{ pid: tui.pid, sessionId: isStarting ? tui.resumedThread : undefined }];
  });
}

/**
 * The threads in `displays` that seem to have replaced an earlier one in a TUI, although the log has not confirmed it.
 * A TUI that has since exited may have loaded them instead.
 */
export function listUnconfirmedThreads(
  tuis: readonly TuiProcess[],
  threads: readonly LoadedThread[],
  displays: readonly Display[],
): LoadedThread[] {
  const isReplacement = (tui: TuiProcess, thread: LoadedThread): boolean =>
    displays.some(({ pid, sessionId }) => pid === tui.pid && sessionId === thread.id) &&
    tui.resumedThread !== thread.id &&
    threads.some(({ loadedAt }) => loadedAt < thread.loadedAt && wasRunning(tui, loadedAt));
  return threads.filter((thread) => !thread.pid && !thread.origin && tuis.some((tui) => isReplacement(tui, thread)));
}

/** False if the lock belongs to another process, or the title names another thread. */
function canDisplay(tui: TuiProcess, thread: LoadedThread, threads: readonly LoadedThread[]): boolean {
  const expectedHolder = threads.some(({ pid }) => pid === tui.pid) ? tui.pid : undefined;
  return thread.pid === expectedHolder && (isInTitle(tui, thread) || !threads.some((other) => isInTitle(tui, other)));
}

/** `previousClaims` are those on the threads that were loaded before `thread`. */
function listClaims(tuis: readonly TuiProcess[], thread: LoadedThread, previousClaims: readonly Claim[]): Claim[] {
  const { id, name, pid, loadedAt, prompt } = thread;
  const resumers = tuis.filter(({ resumedThread }) => resumedThread && [id, name].includes(resumedThread));
  const claims: Claim[] = resumers.map((tui) => ({ tui, thread, time: tui.startedAt }));
  const candidates = tuis.filter((tui) => tui.pid === pid || isPlausible(tui, thread, previousClaims));
  const typists = candidates.filter((tui) => prompt?.ttys.includes(tui.tty) && wasRunning(tui, prompt.promptedAt));
  const [typist] = typists;
  // A queued prompt is not typed, so the user may have been typing in another TUI at the time.
  if (prompt && typist && typists.length === 1 && resumers.every((resumer) => resumer === typist))
    claims.push({ tui: typist, thread, time: prompt.promptedAt });

  const knownLoaders = pid ? candidates : claims.map(({ tui }) => tui).filter((tui) => wasRunning(tui, loadedAt));
  const loaders = knownLoaders.length > 0 ? knownLoaders : inferLoaders(candidates, thread, previousClaims);
  const isAmbiguous = knownLoaders.length === 0 && loaders.length > 1;
  return [...claims, ...loaders.map((tui) => ({ tui, thread, time: loadedAt, isAmbiguous }))];
}

/** A thread is loaded by a TUI that is starting, or by one in which the user has typed `/new` or `/resume`. */
function inferLoaders(tuis: readonly TuiProcess[], thread: LoadedThread, claims: readonly Claim[]): TuiProcess[] {
  const isStarting = (tui: TuiProcess): boolean => thread.loadedAt - tui.startedAt < STARTUP_MS;
  const hadInput = (tui: TuiProcess): boolean => tui.mayHaveInputSince(thread.loadedAt - LOAD_DELAY_MS);
  const candidates = tuis.filter((tui) => wasRunning(tui, thread.loadedAt) && (isStarting(tui) || hadInput(tui)));
  const unassigned = candidates.filter((tui) => !findPreviousThread(tui, claims));
  const groups = [
    candidates.filter((tui) => thread.origin && findPreviousThread(tui, claims)?.origin),
    unassigned.filter((tui) => isInTitle(tui, thread)),
    unassigned.filter((tui) => isStarting(tui) && !tui.resumedThread),
    unassigned.filter((tui) => !isStarting(tui)),
    candidates.filter(hadInput),
  ];
  return groups.find((group) => group.length > 0) ?? [];
}

/** False if the daemon's log, the directory or the title shows that `tui` did not load `thread`. */
function isPlausible(tui: TuiProcess, thread: LoadedThread, claims: readonly Claim[]): boolean {
  const previous = findPreviousThread(tui, claims);
  if (thread.origin?.isStartup && (previous || tui.resumedThread)) return false;
  if (thread.origin && previous?.origin) return thread.origin.connection === previous.origin.connection;
  // The log is in use, but not flushed yet.
  if (previous?.origin && (thread.lastCommandAt ?? 0) < previous.loadedAt) return false;
  if (isInTitle(tui, thread)) return true;
  if (tui.project && thread.project && tui.project !== thread.project) return false;
  return !(thread.name && tui.title && tui.project && isDefaultTitle(tui.title, tui.project));
}

/** The last thread that `tui` certainly loaded. */
function findPreviousThread(tui: TuiProcess, claims: readonly Claim[]): LoadedThread | undefined {
  return claims.findLast((claim) => claim.tui === tui && !claim.isAmbiguous && claim.time === claim.thread.loadedAt)
    ?.thread;
}

/** The latest certain claim, and the ambiguous ones after it. */
function selectCurrentClaims(claims: readonly Claim[]): Claim[] {
  const sorted = claims.toSorted((a, b) => a.time - b.time);
  const lastCertainIndex = sorted.findLastIndex(({ isAmbiguous }) => !isAmbiguous);
  return sorted.slice(Math.max(0, lastCertainIndex));
}

function isInTitle({ title }: TuiProcess, thread: LoadedThread): boolean {
  return title !== undefined && hasThreadInTitle(title, thread);
}

function wasRunning(tui: TuiProcess, time: number): boolean {
  return tui.startedAt <= time + CLOCK_TOLERANCE_MS;
}
