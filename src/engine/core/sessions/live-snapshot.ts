// Decides from file times whether a previous reading of the open sessions is current. Loads no agent capability.
import { statSync } from 'node:fs';
import type { AgentHome } from '../../agents/agent.ts';
import type { AgentSession } from '../../agents/live.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { isAlive } from '../../platform/programs.ts';

export interface OpenSession extends AgentSession {
  /** The agent and account that it is open in. */
  readonly home: AgentHome;
}

/** Plain JSON. */
export interface LiveSnapshot {
  /** When the reading started, by the system clock, which is also that of file times. */
  readonly readAt: number;
  readonly sessions: readonly OpenSession[];
  /** The directories that change when a session opens or closes. */
  readonly watchPaths: readonly string[];
}

/** Bounds the effect of a change that no watched file shows, such as a new account or a limit's reset. */
const MAX_AGE_MS = 30_000;
/** File times come from a coarser clock than `Date.now()`. */
export const FILE_CLOCK_LAG_MS = 50;

/** Whether a session other than `ignoredId` may have changed, except for those that have `needsPolling`. */
export function isSnapshotStale({ readAt, sessions, watchPaths }: LiveSnapshot, ignoredId?: string): boolean {
  const hasChanged = (file: string | undefined): boolean => file !== undefined && isChangedSince(file, readAt);
  return (
    Math.abs(Date.now() - readAt) > MAX_AGE_MS ||
    watchPaths.some(hasChanged) ||
    sessions.some(
      ({ id, pid, daemonPid, path, statePath }) =>
        id !== ignoredId && (hasChanged(path) || hasChanged(statePath) || !isAlive(pid ?? daemonPid ?? process.pid)),
    )
  );
}

/** Uses `stat`, since macOS sends no directory event for an append to a file that stays open. */
export function isChangedSince(file: string, time: number): boolean {
  const changedAt = ignoreErrors(() => statSync(file, { throwIfNoEntry: false }))?.ctimeMs ?? 0;
  return changedAt >= time - FILE_CLOCK_LAG_MS;
}
