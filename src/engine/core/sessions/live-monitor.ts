import type { Context } from '../../platform/context.ts';
import { readLiveSnapshot } from './live.ts';
import { isSnapshotStale, type LiveSnapshot } from './live-snapshot.ts';

const CHECK_INTERVAL_MS = 200;
/** After `BURST_MS` without a change. */
const IDLE_CHECK_INTERVAL_MS = 400;
/** A prompt follows its call closely, so states are polled at every check for this long after a change. */
const BURST_MS = 2000;
const POLL_INTERVAL_MS = 700;

/**
 * Calls `onSnapshot` with the open sessions at once, and again whenever they may have changed. While nothing changes,
 * it only runs `stat` on their files. Returns a function that stops it. It does not keep the process running.
 */
export function monitorOpenSessions(
  ctx: Context,
  onSnapshot: (snapshot: LiveSnapshot, previous: LiveSnapshot | undefined) => void,
): () => void {
  let snapshot: LiveSnapshot | undefined;
  let changedAt = 0;
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;

  const isReadDue = (): boolean => {
    const now = Date.now();
    if (!snapshot || isSnapshotStale(snapshot)) changedAt = now;
    else if (!snapshot.sessions.some(({ needsPolling }) => needsPolling)) return false;
    return now - changedAt < BURST_MS || now - (snapshot?.readAt ?? 0) >= POLL_INTERVAL_MS;
  };
  const checkSessions = async (): Promise<void> => {
    const previous = snapshot;
    // An invalid account registry is reported by whatever lists the sessions.
    if (isReadDue())
      snapshot = await readLiveSnapshot(ctx).catch(() => ({ readAt: Date.now(), sessions: [], watchPaths: [] }));
    if (isStopped) return;
    timer = setTimeout(
      checkSessions,
      Date.now() - changedAt < BURST_MS ? CHECK_INTERVAL_MS : IDLE_CHECK_INTERVAL_MS,
    ).unref();
    if (snapshot && snapshot !== previous) onSnapshot(snapshot, previous);
  };

  void checkSessions();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

/** A string that changes when a session opens, closes or changes state. */
export function formatStates({ sessions }: Pick<LiveSnapshot, 'sessions'>): string {
  return sessions
    .map(({ id, state }) => `${id}:${state}`)
    .sort()
    .join();
}
