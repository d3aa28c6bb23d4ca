import type { Event } from '../../agents/events.ts';
import { iterateEvents } from '../../agents/paging.ts';
import { loadCapability } from '../../agents/registry.ts';
import { RECAP_ID_PREFIX } from '../../agents/relay.ts';
import type { SessionEntry } from '../../agents/session-store.ts';
import { convertPullToRelay } from '../../core/digest/ccx-calls.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { getSessionRevision, type ReceivedUpdates, readLinkCache, writeLinkCache } from './cache.ts';
import type { LocatedSession, SessionKey } from './link.ts';

const UPDATE_ID = /^([ur])-[a-z\d]+$/;
const NO_UPDATES: ReceivedUpdates = { updates: [] };

export function createUpdateId(ctx: Context, withRecap: boolean): string {
  return `${withRecap ? RECAP_ID_PREFIX : 'u-'}${ctx.now().toString(36)}${Math.random().toString(36).slice(2, 8)}`;
}

/** Reads only what the transcript has gained since the last call. */
export function readReceivedUpdates(ctx: Context, receiver: SessionKey, file: SessionEntry): ReceivedUpdates {
  const previous = readLinkCache(ctx, 'received', receiver);
  const revision = getSessionRevision(file);
  if (previous?.revision === revision) return previous;
  const conversation = loadCapability(receiver.agent, 'sessions').readConversation(file, { after: previous?.cursor });
  const { continued, cursor } = conversation;
  const received = collectReceivedUpdates(iterateEvents(conversation), continued ? previous : NO_UPDATES);
  writeLinkCache(ctx, 'received', receiver, { ...received, revision, cursor });
  return received;
}

/**
 * The updates in the model's context, which ends at `lastMessage`. An agent may record Esc or a rewind only with the next
 * prompt, so the updates of prompts after that message are still on the transcript's live branch.
 */
export function readCurrentUpdates(
  ctx: Context,
  receiver: SessionKey,
  file: SessionEntry,
  lastMessage?: string,
): ReceivedUpdates {
  const received = readReceivedUpdates(ctx, receiver, file);
  if (lastMessage === undefined || received.updates.length === 0) return received;
  const removedIds = new Set(loadCapability(receiver.agent, 'sessions').findLaterPrompts?.(file, lastMessage));
  if (removedIds.size === 0) return received;
  return collectReceivedUpdates(
    iterateUntil(iterateEvents(loadCapability(receiver.agent, 'sessions').readConversation(file)), removedIds),
  );
}

function* iterateUntil(events: Iterable<Event>, endIds: ReadonlySet<string>): Generator<Event> {
  for (const event of events) {
    if (endIds.has(event.id)) return;
    yield event;
  }
}

/** Empty for a session that has no transcript. */
export function readSessionUpdates(ctx: Context, session: LocatedSession): ReceivedUpdates {
  const file = findSessionEntry(ctx, session);
  return file ? readReceivedUpdates(ctx, session, file) : NO_UPDATES;
}

/**
 * The updates that the session's model has responded to, for a session that is being replaced. The others were never
 * read: they came with the session's start, or with a prompt that failed or was interrupted.
 */
export function readAcknowledgedUpdates(ctx: Context, session: LocatedSession): ReceivedUpdates {
  const file = findSessionEntry(ctx, session);
  if (!file) return NO_UPDATES;
  const { updates } = readReceivedUpdates(ctx, session, file);
  if (updates.length === 0) return NO_UPDATES;
  const unacknowledgedIds = new Set<string>();
  for (const event of loadCapability(session.agent, 'sessions').readConversation(file).events.map(convertPullToRelay)) {
    if (event.type === 'relay') unacknowledgedIds.add(event.relayId);
    else if (isModelOutput(event)) unacknowledgedIds.clear();
  }
  return { updates: updates.filter((id) => !unacknowledgedIds.has(id)) };
}

function isModelOutput(event: Event): boolean {
  if (event.type === 'command') return event.by === 'agent';
  return ['reply', 'reasoning', 'edit', 'tool', 'tasks', 'plan', 'subagent', 'summary'].includes(event.type);
}

export function collectReceivedUpdates(
  events: Iterable<Event>,
  previous: ReceivedUpdates = NO_UPDATES,
): ReceivedUpdates {
  const updates = new Set(previous.updates);
  let { compactedAfter } = previous;
  for (const event of Iterator.from(events).map(convertPullToRelay)) {
    const id = event.type === 'relay' ? event.relayId : '';
    const kind = UPDATE_ID.exec(id)?.[1];
    if (kind) {
      updates.add(id);
      if (kind === 'r') compactedAfter = undefined;
    } else if (event.type === 'summary' && !event.relayed) compactedAfter = updates.size;
  }
  return { updates: [...updates], compactedAfter };
}
