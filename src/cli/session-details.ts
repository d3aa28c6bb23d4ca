import { type OpenSessions, readOpenSessions } from '../engine/core/sessions/live.ts';
import { type Session, type SessionDetails, type SessionJson, toSessionJson } from '../engine/core/sessions/session.ts';
import { createStatusLookup } from '../engine/core/sessions/status.ts';
import type { Context } from '../engine/platform/context.ts';
import { createPartnerLookup } from './partners.ts';

export type DetailsLookup = (session: Session) => SessionDetails;

/** Reads the links and the live states once. */
export async function readDetailsLookup(ctx: Context): Promise<DetailsLookup> {
  return createDetailsLookup(ctx, await readOpenSessions(ctx));
}

export function createDetailsLookup(ctx: Context, open: OpenSessions): DetailsLookup {
  const findPartnerId = createPartnerLookup(ctx);
  const getStatus = createStatusLookup(ctx, open);
  return (session) => {
    const { state, unread } = getStatus(session);
    return { state, unread, linkedTo: findPartnerId(session) ?? null };
  };
}

export async function readSessionJson(ctx: Context, session: Session): Promise<SessionJson> {
  return toSessionJson(session, (await readDetailsLookup(ctx))(session));
}
