// Moves a link to the session that `/clear`, `/new` or a fork started.

import type { AgentId } from '../../agents/agent.ts';
import type { HookCall } from '../../agents/hook.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import type { Predecessor } from '../../agents/session-store.ts';
import { runOperation } from '../../core/operations/apply.ts';
import { assertNoUnfinishedOperation } from '../../core/operations/assert-finished.ts';
import type { Plan } from '../../core/operations/plan.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { getHandoffEntryName, readDeliveryEntry, type SentEvent, writeDeliveryEntry } from './delivery-log.ts';
import { findEndedSession, isHandled, markHandled, recordEndedSession } from './hook-state.ts';
import { t } from './lifecycle-messages.ts';
import { CLEARED_SOURCE, findMovedLink, readReceivedKeys } from './lineage.ts';
import { createLink, formatSession, getDirection, getPartner, type SessionKey } from './link.ts';
import { buildPredecessors, inheritNotes } from './replace.ts';
import { planLinkChange } from './step-kinds.ts';
import { findLink, listLinks } from './store.ts';

/** For a hook call in an unlinked session. Returns a notice if the session has gained, lost or not inherited a link. */
export async function followSuccession(ctx: Context, agent: AgentId, call: HookCall): Promise<string | undefined> {
  const predecessor = await findPredecessor(ctx, agent, call);
  const notice = predecessor && (await inheritLink(ctx, agent, call, predecessor));
  if (call.processId) recordEndedSession(ctx, agent, call.processId);
  if (call.mayBeSuccessor && !isHandled(ctx, agent, call.session)) markHandled(ctx, agent, call.session);
  return notice ?? describeMovedLink(ctx, agent, call.session);
}

async function findPredecessor(ctx: Context, agent: AgentId, call: HookCall): Promise<Predecessor | undefined> {
  if (call.transition) {
    const id = call.processId && findEndedSession(ctx, agent, call.processId);
    return id ? { id, isFork: call.transition === 'fork', isReplaced: true } : undefined;
  }
  if (!call.mayBeSuccessor || isHandled(ctx, agent, call.session)) return undefined;
  const sessions = listLinks(ctx).flatMap((link) => link.sessions);
  const candidates = sessions.flatMap((session) => {
    const entry = session.agent === agent && findSessionEntry(ctx, session);
    return entry ? { id: session.id, entry, cwd: session.cwd } : [];
  });
  return loadCapability(agent, 'sessions').findPredecessor?.(ctx, call, candidates);
}

async function inheritLink(
  ctx: Context,
  agent: AgentId,
  call: HookCall,
  predecessor: Predecessor,
): Promise<string | undefined> {
  const link = findLink(ctx, { agent, id: predecessor.id });
  if (!link) return undefined;
  const partner = getPartner(link, { agent, id: predecessor.id });
  if (predecessor.isReplaced) {
    await assertNoUnfinishedOperation(ctx);
    if (await runOperation(ctx, () => planMove(ctx, agent, call, predecessor))) {
      return t.linkMovedHere(formatSession(partner), call.session);
    }
  }
  return t.linkNotMoved(formatSession(partner), predecessor.id, formatLinkCommand(call.session, partner));
}

export function planMove(ctx: Context, agent: AgentId, call: HookCall, { id, isFork }: Predecessor): Plan {
  const plan = { kind: 'link', summary: t.moveLink(getAgentLabel(agent), id, call.session) } as const;
  const link = findLink(ctx, { agent, id });
  if (!link || !call.transcript) return { ...plan, steps: [] };
  const { source: partner, receiver: replaced } = getDirection(link, { agent, id });
  const predecessors = buildPredecessors(ctx, link, replaced, isFork);
  const cwd = call.cwd ?? replaced.cwd;
  const movedLink = createLink(
    { agent, id: call.session, location: { path: call.transcript }, cwd, predecessors },
    partner,
  );
  const steps = planLinkChange({ add: [movedLink], remove: [link] }, () => {
    // A fork's transcript has its parent's updates, so it lacks only the entry that is named after the parent.
    const entry = isFork
      ? readDeliveryEntry(ctx, getHandoffEntryName(id))
      : {
          source: CLEARED_SOURCE,
          sent: [...readReceivedKeys(ctx, replaced)].map((key): SentEvent => [key]),
          withdrawn: [],
        };
    if (entry) writeDeliveryEntry(ctx, getHandoffEntryName(call.session), { ...entry, replaces: id });
    inheritNotes(ctx, link, movedLink);
  });
  return { ...plan, steps };
}

/** Shown once in a session that is resumed after another has replaced it. */
function describeMovedLink(ctx: Context, agent: AgentId, sessionId: string): string | undefined {
  const moved = findMovedLink(ctx, { agent, id: sessionId });
  if (!moved) return undefined;
  const { partner, successor } = moved;
  const key = `${sessionId}>${successor.id}`;
  if (isHandled(ctx, agent, key)) return undefined;
  markHandled(ctx, agent, key);
  return t.linkMovedAway(formatSession(partner), successor.id, formatLinkCommand(sessionId, partner));
}

function formatLinkCommand(sessionId: string, partner: SessionKey): string {
  return `ccx link ${sessionId} ${partner.id}`;
}
