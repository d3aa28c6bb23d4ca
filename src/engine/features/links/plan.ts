import { iterateEvents } from '../../agents/paging.ts';
import type { Conversation } from '../../agents/reader.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import type { Plan, Step } from '../../core/operations/plan.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { formatLastUpdateIds, writeLinkCache } from './cache.ts';
import {
  describeSent,
  getDeliveredEvents,
  getHandoffEntryName,
  readReceivedEntries,
  type SentEvent,
  writeDeliveryEntry,
} from './delivery-log.ts';
import {
  createLink,
  getDirection,
  isSamePair,
  isSameSession,
  type Link,
  type LinkedSession,
  type SessionKey,
} from './link.ts';
import { t } from './messages.ts';
import { filterProgressEvents, getEndPosition } from './progress.ts';
import { collectReceivedUpdates } from './received-updates.ts';
import {
  describeReplacement,
  describeUnlink,
  findReplacedLinks,
  inheritNotes,
  inheritPredecessors,
  splitPredecessorProgress,
} from './replace.ts';
import { planLinkChange } from './step-kinds.ts';
import { findLink, listLinks } from './store.ts';

type SessionAddress = Pick<Session, 'agent' | 'id' | 'path' | 'key' | 'cwd'>;

/**
 * Links two sessions in place of any link that either has. One of their transcripts may not exist yet.
 * `conversation` is the full conversation of `source`, as it was read to create `target`.
 */
export function planLinkSteps(
  ctx: Context,
  source: SessionAddress,
  target: SessionAddress,
  conversation?: Conversation,
): Step[] {
  const link = createSessionLink(source, target);
  if (listLinks(ctx).some((other) => isSamePair(other, link))) return [];
  const replacedLinks = findReplacedLinks(ctx, link);
  return planLinkChange({ add: [inheritPredecessors(ctx, link)], remove: replacedLinks }, () => {
    for (const replaced of replacedLinks) inheritNotes(ctx, replaced, link);
    if (!conversation) return;
    const inherited = replacedLinks.map((replaced) => splitPredecessorProgress(ctx, replaced, link));
    const delivered = inherited.flatMap((progress) => progress.delivered);
    const sent = describeSent(
      [...delivered, ...filterProgressEvents(conversation.events)],
      new Set(delivered.map(({ id }) => id)),
    );
    writeDeliveryEntry(ctx, getHandoffEntryName(target.id), { source: source.id, sent, withdrawn: [] });
    // So that the first prompt on either side reads no full transcript.
    const { cursor } = conversation;
    const syncCursor = {
      ...getEndPosition(conversation, source),
      source: source.id,
      lastUpdateIds: formatLastUpdateIds([]),
    };
    if (inherited.every(({ undelivered }) => undelivered.length === 0))
      writeLinkCache(ctx, 'acknowledged', target, syncCursor);
    writeLinkCache(ctx, 'received', source, {
      ...collectReceivedUpdates(iterateEvents(conversation)),
      cursor,
      revision: '',
    });
  });
}

/** Transfers the link of `source`, if it has one, to `successor`, the session that was created from `conversation`. */
export function planLinkTransferSteps(
  ctx: Context,
  source: Session,
  conversation: Conversation,
  successor: SessionAddress,
): Step[] {
  const previousLink = findLink(ctx, source);
  if (!previousLink) return [];
  const { agent, id, location } = toLinkedSession(source);
  const { source: partner, receiver: replaced } = getDirection(previousLink, source);
  const lastEventId = conversation.events.at(-1)?.id ?? '';
  const predecessors = [...replaced.predecessors, { agent, id, location, lastEventId }];
  const movedLink = createLink({ ...toLinkedSession(successor), predecessors }, partner);
  return planLinkChange({ add: [movedLink], remove: [previousLink] }, () => {
    inheritNotes(ctx, previousLink, movedLink);
    const received = readReceivedEntries(ctx, id, collectReceivedUpdates(iterateEvents(conversation)).updates);
    const partnerEvents = getDeliveredEvents(received.filter((entry) => entry.source === partner.id));
    const sent = [...getDeliveredEvents(received).keys()].map((key): SentEvent => partnerEvents.get(key) ?? [key]);
    writeDeliveryEntry(ctx, getHandoffEntryName(successor.id), { source: partner.id, sent, withdrawn: [] });
  });
}

/** Links two existing sessions, given in either order. It has no steps if they are linked already. */
export function planLink(ctx: Context, a: Session, b: Session): Plan {
  if (isSameSession(a, b)) throw new UserError(t.sameSession(a.shortId), t.sameSessionHint);
  const subagent = [a, b].find((session) => session.kind === 'subagent');
  if (subagent) throw new UserError(t.subagent(subagent.shortId), t.subagentHint);
  const link = createSessionLink(a, b);
  const warnings = describeReplacement(ctx, link);
  if (a.project !== b.project)
    warnings.push(t.otherProject(abbreviateHome(ctx, a.project), abbreviateHome(ctx, b.project)));
  const formatTitle = (session: SessionKey): string =>
    `${getAgentLabel(session.agent)} "${(isSameSession(session, a) ? a : b).title}"`;
  const summary = t.link(formatTitle(link.sessions[0]), formatTitle(link.sessions[1]));
  return { kind: 'link', summary, steps: planLinkSteps(ctx, a, b), warnings };
}

/** Needs neither transcript, so a broken link can be removed. */
export function planUnlink(ctx: Context, session: SessionKey & { readonly title?: string }): Plan {
  const link = requireLink(ctx, session);
  const summary = t.endLink(session.title ? `"${session.title}"` : session.id);
  return {
    kind: 'unlink',
    summary,
    steps: planLinkChange({ add: [], remove: [link] }),
    warnings: describeUnlink(ctx, link),
  };
}

export function requireLink(ctx: Context, session: SessionKey): Link {
  const link = findLink(ctx, session);
  if (!link) throw new UserError(t.notLinked(session.id), t.seeLinks);
  return link;
}

export function createSessionLink(first: SessionAddress, second: SessionAddress): Link {
  return createLink(toLinkedSession(first), toLinkedSession(second));
}

function toLinkedSession({ agent, id, path, key, cwd }: SessionAddress): LinkedSession {
  return { agent, id, location: { path, ...(key && { key }) }, cwd, predecessors: [] };
}
