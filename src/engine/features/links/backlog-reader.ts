// For a long-running process that displays undelivered turns while the transcripts grow.

import type { AgentId } from '../../agents/agent.ts';
import { DEFAULT_BUDGET } from '../../core/digest/budget.ts';
import { buildDigest } from '../../core/digest/digest.ts';
import type { Context } from '../../platform/context.ts';
import { estimateTokens } from '../../platform/text.ts';
import { formatLastUpdateIds, getSessionRevision, type SyncCursor } from './cache.ts';
import { type OpenDirection, openDirection } from './direction.ts';
import { isSameSession, type Link, type SessionKey } from './link.ts';
import { type Backlog, buildBacklog } from './link-state.ts';
import { isCursorValid, readUndeliveredSince, type UndeliveredEvents } from './undelivered-events.ts';

/** More events than this never fit one digest, so older ones would not change its size. */
const MAX_ESTIMATED_EVENT_COUNT = 1000;

export type BacklogReader = (link: Link, receiver: SessionKey) => Backlog;

interface Snapshot extends Pick<UndeliveredEvents, 'events' | 'rewound'> {
  readonly receiverId: string;
  readonly revision: string;
  readonly syncCursor: SyncCursor;
}

/** Like `readBacklog`, but it retains the last link's events and reads only what the transcripts have gained since. */
export function createBacklogReader(ctx: Context): BacklogReader {
  // By the receiver's index in its link, so that at most two are in memory.
  const snapshots: Snapshot[] = [];
  return (link, receiver) => {
    const index = link.sessions.findIndex((session) => isSameSession(session, receiver));
    snapshots[index] = readSnapshot(ctx, openDirection(ctx, link, receiver), snapshots[index]);
    return buildBacklog(snapshots[index]);
  };
}

/** The tokens in a digest of `events`, in time that does not grow with their number. */
export function estimateBacklogTokens(events: Backlog['events'], from: AgentId, cwd: string): number {
  const newestEvents = events.slice(-MAX_ESTIMATED_EVENT_COUNT);
  return estimateTokens(
    buildDigest({ events: newestEvents, budget: DEFAULT_BUDGET, from, cwd, pointer: '', kind: 'update' }).text,
  );
}

function readSnapshot(ctx: Context, direction: OpenDirection, lastSnapshot: Snapshot | undefined): Snapshot {
  const { source, receiver, received } = direction;
  const revision = getSessionRevision(source.file);
  const previous =
    lastSnapshot?.receiverId === receiver.id && isCursorValid(direction, lastSnapshot.syncCursor)
      ? lastSnapshot
      : undefined;
  if (previous?.revision === revision) return previous;
  const { undelivered: pending, isContinued } = readUndeliveredSince(ctx, direction, previous?.syncCursor);
  const continued = isContinued ? previous : undefined;
  // A call that was running is read again with its result, and keeps its position.
  const eventsById = new Map([...(continued?.events ?? []), ...pending.events].map((event) => [event.id, event]));
  return {
    receiverId: receiver.id,
    revision,
    syncCursor: { ...pending.end, source: source.id, lastUpdateIds: formatLastUpdateIds(received.updates) },
    events: [...eventsById.values()],
    rewound: (continued ?? pending).rewound,
  };
}
