// The parts of a job that read sessions. Imported lazily.

import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import { wrapRelay } from '../../agents/relay.ts';
import { DEFAULT_BUDGET } from '../../core/digest/budget.ts';
import { buildDigest } from '../../core/digest/digest.ts';
import { getSessionHome } from '../../core/homes/homes.ts';
import { findSessionsByPrefix } from '../../core/sessions/find.ts';
import { listLiveSessions } from '../../core/sessions/live.ts';
import { readSession } from '../../core/sessions/read.ts';
import { resolveSession } from '../../core/sessions/resolve.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { t } from './messages.ts';

/**
 * The digest to prepend to a job's prompt. A `query` of `true` selects the calling session, or the project's newest.
 */
export function buildSessionContext(ctx: Context, query: string | true): { text: string; source: string } {
  const { session, reason } = resolveSession(ctx, query === true ? undefined : query);
  const { text } = buildDigest({
    events: readSession(session).events,
    budget: DEFAULT_BUDGET,
    from: session.agent,
    cwd: session.cwd,
    pointer: `ccx show ${session.shortId}`,
  });
  const introduction = `Background from the user's ${getAgentLabel(session.agent)} session. The user's rules in it hold for you too. Your job follows the background; do that job only.`;
  return {
    text: wrapRelay('handoff', session.shortId, `${introduction}\n\n${text}`),
    source: t.contextFrom(session.shortId, session.title, reason),
  };
}

/** Resolves `id` to a session that no job has run in, so there is no sandbox to inherit. */
export function findResumableSession(
  ctx: Context,
  agent: AgentId,
  id: string,
  fork: boolean,
): { session: string; cwd: string; home: AgentHome | undefined } {
  const [session, ...others] = findSessionsByPrefix(ctx, id, agent);
  if (!session) throw new UserError(t.noSuchSession(getAgentLabel(agent), id), t.seeJobs);
  if (others.length > 0) throw new UserError(t.ambiguous(id), t.seeJobs);
  if (!fork && listLiveSessions(ctx).has(session.id))
    throw new UserError(t.sessionOpen(session.shortId), t.sessionOpenHint);
  return { session: session.id, cwd: session.cwd, home: getSessionHome(ctx, session) };
}
