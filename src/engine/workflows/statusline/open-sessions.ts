// The open sessions for the status line. Reading them exceeds its time budget, so it caches a snapshot.

import { isSnapshotStale, type LiveSnapshot } from '../../core/sessions/live-snapshot.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, tryReadJson } from '../../platform/files.ts';
import { getCachePath } from '../../platform/paths.ts';
import { tryWriteFile } from '../../platform/write.ts';
import type { TitledSnapshot } from './read-snapshot.ts';

const POLL_INTERVAL_MS = 700;

/** The entry of `callerId` may be outdated. */
export async function readCachedSnapshot(ctx: Context, callerId: string | undefined): Promise<TitledSnapshot> {
  const file = getCachePath(ctx, 'live.json');
  const cached = tryReadJson(file) as TitledSnapshot | undefined;
  if (cached?.titles && ignoreErrors(() => isCurrent(cached, callerId))) return cached;
  const snapshot = await (await import('./read-snapshot.ts')).readTitledSnapshot(ctx, cached?.titles);
  tryWriteFile(file, JSON.stringify(snapshot));
  return snapshot;
}

function isCurrent(snapshot: LiveSnapshot, callerId: string | undefined): boolean {
  const age = Date.now() - snapshot.readAt;
  const isPollDue = snapshot.sessions.some(({ needsPolling }) => needsPolling) && age >= POLL_INTERVAL_MS;
  return !isPollDue && !isSnapshotStale(snapshot, callerId);
}
