// Cached read positions. They are only an optimization: reading the full transcripts gives the same results.

import { rmSync } from 'node:fs';
import type { Event } from '../../agents/events.ts';
import type { Cursor } from '../../agents/reader.ts';
import { getLocationKey, type SessionEntry } from '../../agents/session-store.ts';
import type { Context } from '../../platform/context.ts';
import { tryReadObject } from '../../platform/files.ts';
import { hashFnv1a } from '../../platform/hash.ts';
import { version } from '../../platform/install.ts';
import { getCachePath } from '../../platform/paths.ts';
import { tryWriteFile } from '../../platform/write.ts';
import type { EventLocation, SessionKey } from './link.ts';

/** The updates that a session's transcript contains. */
export interface ReceivedUpdates {
  /** The ids of the updates on its live branch, oldest first. */
  readonly updates: readonly string[];
  /** How many of them precede a compaction that no recap has followed. */
  readonly compactedAfter?: number;
}

/** A position in the partner's conversation. */
export interface ConversationPosition {
  readonly cursor: Cursor;
  /** The number of preceding events, excluding running calls, which will be read again. */
  readonly offset: number;
  readonly cwd: string;
  readonly branch?: string;
}

/**
 * While the last received update ids equal `lastUpdateIds`, all events of `source` up to the position are delivered, except
 * `deferred`.
 */
export interface SyncCursor extends ConversationPosition {
  readonly source: string;
  readonly lastUpdateIds: string;
  readonly deferred?: DeferredMessages;
}

/** Key messages that an update left undelivered. Caching them spares later updates a read of the full transcript. */
export interface DeferredMessages {
  /** Redacted, oldest first. */
  readonly messages: readonly Event[];
  /** How many of them precede an event that was delivered. */
  readonly precedingCount: number;
  /** The offset in the partner's conversation at or before the first of them. */
  readonly offset: number;
  /** By id, those of them that belong to the partner's predecessors. */
  readonly predecessorLocations: readonly (readonly [string, EventLocation])[];
}

/** A count of what is undelivered up to the position. */
export interface UndeliveredCount extends SyncCursor {
  readonly revision: string;
  readonly undelivered: number;
  readonly rewound: number;
}

/** The turns that a session has received only as a summary. */
export interface SummarizedTurns {
  readonly turnCount: number;
  /** The sessions that have them in full, oldest first. */
  readonly sessionIds: readonly string[];
}

/** One file per key and receiving session, so that writing a count never overwrites a hook's cursor. */
interface CacheEntries {
  readonly received: ReceivedUpdates & { readonly revision: string; readonly cursor: Cursor };
  readonly acknowledged: SyncCursor;
  /** The cursor that becomes valid if the last update is delivered. */
  readonly pending: { readonly id: string; readonly turn?: string; readonly syncCursor: SyncCursor };
  readonly count: UndeliveredCount;
  readonly summarized: { readonly source: string; readonly lastUpdateIds: string; readonly turns: SummarizedTurns };
}

export function readLinkCache<Kind extends keyof CacheEntries>(
  ctx: Context,
  kind: Kind,
  receiver: SessionKey,
): CacheEntries[Kind] | undefined {
  const stored = tryReadObject(getLinkCacheFile(ctx, kind, receiver));
  return stored.check === computeChecksum(stored.value) ? (stored.value as CacheEntries[Kind]) : undefined;
}

export function writeLinkCache<Kind extends keyof CacheEntries>(
  ctx: Context,
  kind: Kind,
  receiver: SessionKey,
  value: CacheEntries[Kind],
): void {
  tryWriteFile(getLinkCacheFile(ctx, kind, receiver), JSON.stringify({ check: computeChecksum(value), value }));
}

/** Makes the next update compare full conversations, for when turns before the cached cursors have changed. */
export function invalidateCursors(ctx: Context, receiver: SessionKey): void {
  for (const kind of ['acknowledged', 'pending', 'count'] as const)
    rmSync(getLinkCacheFile(ctx, kind, receiver), { force: true });
}

/** Differs for another version of ccx, and for a corrupt `value`, which could otherwise skip turns permanently. */
function computeChecksum(value: unknown): number {
  return hashFnv1a(version + JSON.stringify(value));
}

/** Changes whenever the file does. */
export function getSessionRevision(entry: SessionEntry): string {
  return `${entry.revision}:${getLocationKey(entry)}`;
}

/** No id is sent twice, so the last two ids identify the full list. */
export function formatLastUpdateIds(updates: readonly string[]): string {
  return updates.slice(-2).join();
}

/** The file name prefix of a session's cache files. */
export function getCacheFilePrefix({ agent, id }: SessionKey): string {
  return `${agent}-${encodeURIComponent(id)}.`;
}

export function getLinkCacheFile(ctx: Context, kind: keyof CacheEntries, receiver: SessionKey): string {
  return getCachePath(ctx, 'links', `${getCacheFilePrefix(receiver)}${kind}.json`);
}
