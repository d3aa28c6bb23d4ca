import { getAgentLabel } from '../../agents/registry.ts';
import type { SessionEntry } from '../../agents/session-store.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import type { ReceivedUpdates } from './cache.ts';
import {
  getDirection,
  getPartner,
  type Link,
  type LinkedSession,
  type SessionKey,
  type SyncDirection,
} from './link.ts';
import { t } from './messages.ts';
import { readCurrentUpdates, readSessionUpdates } from './received-updates.ts';

interface OpenSession extends LinkedSession {
  readonly file: SessionEntry;
}

/** One direction of a link, as it is on the disk now. */
export interface OpenDirection extends SyncDirection {
  readonly source: OpenSession;
  readonly receiver: OpenSession;
  readonly received: ReceivedUpdates;
}

/** Throws if the link is broken. `transcript` is the path that the receiver's agent reports. */
export function openDirection(
  ctx: Context,
  link: Link,
  to: SessionKey,
  transcript?: string,
  lastMessage?: string,
): OpenDirection {
  const direction = getDirection(link, to);
  const source = findOpenSession(ctx, direction.source) ?? throwBrokenLink(link, direction.source);
  const receiver = findOpenSession(ctx, direction.receiver, transcript);
  if (receiver) return { source, receiver, received: readCurrentUpdates(ctx, receiver, receiver.file, lastMessage) };

  // A session that has just replaced another gets its transcript only after its first hook call.
  const predecessor = direction.receiver.predecessors.at(-1);
  if (!transcript || !predecessor) return throwBrokenLink(link, to);
  const received = predecessor.isForked ? readSessionUpdates(ctx, predecessor) : { updates: [] };
  return {
    source,
    receiver: { ...direction.receiver, file: { path: transcript, revision: '', updatedAt: 0, byteCount: 0 } },
    received,
  };
}

function throwBrokenLink(link: Link, missing: SessionKey): never {
  throw new UserError(t.broken(getAgentLabel(missing.agent), missing.id), t.brokenHint(getPartner(link, missing).id));
}

function findOpenSession(ctx: Context, session: LinkedSession, transcript?: string): OpenSession | undefined {
  const file =
    (transcript && findSessionEntry(ctx, { ...session, location: { path: transcript } })) ||
    findSessionEntry(ctx, session);
  return file && { ...session, file };
}
