import type { Session } from '../engine/core/sessions/session.ts';
import { getPartner } from '../engine/features/links/link.ts';
import { listLinks } from '../engine/features/links/store.ts';
import type { Context } from '../engine/platform/context.ts';
import { describeError } from '../engine/platform/errors.ts';
import { printDiagnostic } from './output.ts';

export type PartnerLookup = (session: Session) => string | undefined;

/** Reads the links once. An invalid links file is reported, and sessions are still listed. */
export function createPartnerLookup(ctx: Context): PartnerLookup {
  try {
    const pairs = listLinks(ctx).flatMap((link) =>
      link.sessions.map((session) => [session.agent + session.id, getPartner(link, session).id] as const),
    );
    const byKey = new Map(pairs);
    return ({ agent, id }) => (byKey.size > 0 ? byKey.get(agent + id) : undefined);
  } catch (error) {
    printDiagnostic(describeError(error).cause);
    return () => undefined;
  }
}
