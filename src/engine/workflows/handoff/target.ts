import type { AgentId } from '../../agents/agent.ts';
import { getDefaultTarget } from '../../agents/registry.ts';
import { findSession } from '../../core/sessions/find.ts';
import type { Session } from '../../core/sessions/session.ts';
import { getPartner, type SessionKey } from '../../features/links/link.ts';
import { findLink } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';

/** The agent that receives `source` when the user names none: its partner's, else the registry's default. */
export function getHandoffTarget(ctx: Context, source: SessionKey): AgentId {
  const link = findLink(ctx, source);
  return link ? getPartner(link, source).agent : getDefaultTarget(ctx, source.agent);
}

/** The partner of `source`, unless it has none or that one is missing or archived. */
export function findPartnerSession(ctx: Context, source: SessionKey): Session | undefined {
  const link = findLink(ctx, source);
  const key = link && getPartner(link, source);
  const partner = key && findSession(ctx, key.agent, key.id);
  return partner?.archived ? undefined : partner;
}
