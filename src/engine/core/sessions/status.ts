import type { Context } from '../../platform/context.ts';
import type { OpenSessions } from './live.ts';
import type { Session, SessionStatus } from './session.ts';
import { createUnreadLookup } from './viewed.ts';

export type StatusLookup = (session: Session) => SessionStatus;

/** A turn in progress is not unread yet. */
export function createStatusLookup(ctx: Context, open: OpenSessions): StatusLookup {
  const isUnread = createUnreadLookup(ctx);
  return (session) => {
    const state = open.get(session.id)?.state ?? 'closed';
    return { state, unread: isUnread(session) && state !== 'working' };
  };
}
