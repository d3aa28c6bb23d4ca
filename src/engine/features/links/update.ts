import type { HookCall } from '../../agents/hook.ts';
import { loadCapability } from '../../agents/registry.ts';
import { findSession } from '../../core/sessions/find.ts';
import type { Context } from '../../platform/context.ts';
import { readCheckout } from '../../platform/project.ts';
import { formatLastUpdateIds, getSessionRevision, readLinkCache, writeLinkCache } from './cache.ts';
import { describeDeferred, describeDelivery } from './deferral.ts';
import { readDeliveryEntry, writeDeliveryEntry } from './delivery-log.ts';
import { type OpenDirection, openDirection } from './direction.ts';
import { formatUpdate, type Update } from './format-update.ts';
import { omitForwardedPrompts } from './forwarded-prompts.ts';
import type { Link, SessionKey } from './link.ts';
import { readUndeliveredNotes, recordNotesSent } from './notes.ts';
import { countTurns } from './progress.ts';
import { createUpdateId } from './received-updates.ts';
import { isCursorValid, readRecap, readUndeliveredEvents, type UndeliveredEvents } from './undelivered-events.ts';

/** The fields of the hook call that affect an update. */
export type UpdateOptions = Partial<
  Pick<HookCall, 'transcript' | 'cwd' | 'compacted' | 'unattended' | 'turn' | 'lastMessage'>
>;

/**
 * The next update for `to`, if any. Nothing is marked as delivered: until the receiver's transcript
 * contains the update's id, the same turns are sent again.
 */
export function createUpdate(
  ctx: Context,
  link: Link,
  to: SessionKey,
  options: UpdateOptions = {},
): Update | undefined {
  const direction = openDirection(ctx, link, to, options.transcript, options.lastMessage);
  const { source, receiver, received } = direction;
  const isQueued = isLastUpdateQueued(ctx, direction, options.turn);
  if (isQueued && !options.compacted) return undefined;
  const recap = readRecap(ctx, direction, options.compacted ?? false);
  const notes = isQueued ? [] : readUndeliveredNotes(ctx, receiver.id, received);
  if (recap.length + notes.length === 0 && isInSync(ctx, direction)) return undefined;
  const allUndelivered = readUndeliveredEvents(ctx, direction);
  const undelivered: UndeliveredEvents = isQueued
    ? { ...allUndelivered, events: [], rewound: [] }
    : { ...allUndelivered, events: omitForwardedPrompts(ctx, receiver.id, allUndelivered.events) };
  const cachedCount = {
    ...undelivered.end,
    source: source.id,
    revision: getSessionRevision(source.file),
    undelivered: 0,
    rewound: 0,
  };
  if (undelivered.events.length + undelivered.rewound.length + recap.length + notes.length === 0) {
    if (!isQueued)
      writeLinkCache(ctx, 'count', receiver, { ...cachedCount, lastUpdateIds: formatLastUpdateIds(received.updates) });
    return undefined;
  }

  const id = createUpdateId(ctx, recap.length > 0);
  const stop = options.unattended === true && undelivered.events.length > 0;
  const cwd = options.cwd ?? findSession(ctx, receiver.agent, receiver.id)?.cwd ?? receiver.cwd;
  const isSameTree = readCheckout(undelivered.end.cwd).root === readCheckout(cwd).root;
  const currentSource = isSameTree ? undefined : findSession({ ...ctx, cwd }, source.agent, source.id);
  const previousId = received.updates.at(-1);
  const readDeferralCount = (): number => (previousId ? (readDeliveryEntry(ctx, previousId)?.deferralCount ?? 0) : 0);
  const update = formatUpdate({
    id,
    from: source.agent,
    to: receiver.agent,
    source: source.id,
    cwd,
    sourceCwd: currentSource?.cwd ?? undelivered.end.cwd,
    undelivered,
    recap,
    notes,
    stop,
    readDeferralCount,
  });
  // Written first: an update that arrived without its entry would be sent again.
  writeDeliveryEntry(ctx, id, {
    source: source.id,
    ...describeDelivery(undelivered, update.deferred),
    summarizedTurnCount: update.summarizedTurnCount || undefined,
    summarizedSessionIds: update.summarizedTurnCount ? update.summarizedSessionIds : undefined,
    deferralCount: update.deferred.size > 0 ? readDeferralCount() + 1 : undefined,
  });
  recordNotesSent(ctx, receiver.id, notes, id);
  if (!isQueued) {
    const lastUpdateIds = formatLastUpdateIds([...received.updates, id]);
    const syncCursor = {
      ...undelivered.end,
      source: source.id,
      lastUpdateIds,
      deferred: describeDeferred(undelivered, update.deferred),
    };
    writeLinkCache(ctx, 'pending', receiver, { id, turn: options.turn, syncCursor });
    writeLinkCache(ctx, 'count', receiver, {
      ...cachedCount,
      lastUpdateIds,
      undelivered: countTurns([...update.deferred]),
    });
  }
  return update;
}

/** Avoids reading an unchanged partner transcript, which may require decompression. */
function isInSync(ctx: Context, direction: OpenDirection): boolean {
  const cachedCount = readLinkCache(ctx, 'count', direction.receiver);
  return (
    isCursorValid(direction, cachedCount) &&
    cachedCount.revision === getSessionRevision(direction.source.file) &&
    cachedCount.undelivered + cachedCount.rewound === 0
  );
}

/** A message typed during a turn is queued with its update, and neither is on disk until the agent dequeues it. */
function isLastUpdateQueued(ctx: Context, { receiver, received }: OpenDirection, turn: string | undefined): boolean {
  const pendingUpdate = turn ? readLinkCache(ctx, 'pending', receiver) : undefined;
  if (!turn || pendingUpdate?.turn !== turn || received.updates.includes(pendingUpdate.id)) return false;
  return loadCapability(receiver.agent, 'sessions').hasTurnStarted?.(receiver.file, turn) ?? false;
}
