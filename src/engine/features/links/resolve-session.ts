import { findSession } from '../../core/sessions/find.ts';
import { resolveSession } from '../../core/sessions/resolve.ts';
import type { Context } from '../../platform/context.ts';
import { resolveLinkHolder } from './lineage.ts';
import type { SessionKey } from './link.ts';
import { listLinks } from './store.ts';

const MIN_PREFIX_LENGTH = 4;

/** `resolveSession`, but an id also names a linked session whose transcript is missing. */
export function resolveLinkedSession(ctx: Context, query: string | undefined): SessionKey {
  if (query === undefined) return resolveLinkHolder(ctx, resolveSession(ctx, query).session);
  const prefix = query.trim().toLowerCase();
  const linkedSessions = listLinks(ctx).flatMap((link) => link.sessions);
  const [match, ...others] = linkedSessions.filter(
    ({ id }) => prefix.length >= MIN_PREFIX_LENGTH && id.startsWith(prefix),
  );
  if (!match || others.length > 0) return resolveSession(ctx, query).session;
  return findSession(ctx, match.agent, match.id) ?? match;
}
