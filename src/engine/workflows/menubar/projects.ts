import path from 'node:path';
import { getAgentLabel, hasCapability } from '../../agents/registry.ts';
import { t as sessionMessages } from '../../core/sessions/messages.ts';
import { isAtLimit, type Session, type SessionStatus } from '../../core/sessions/session.ts';
import type { StatusLookup } from '../../core/sessions/status.ts';
import { hasSession, type Link } from '../../features/links/link.ts';
import { type LinkState, readLinkState } from '../../features/links/link-state.ts';
import { listLinks } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';
import { formatAge } from '../../platform/format.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { truncateText } from '../../platform/text.ts';
import { type CloudItem, getCloudTarget, readCloudCache } from '../cloud/cached.ts';
import { getHandoffTarget } from '../handoff/target.ts';
import type { Item } from './format.ts';
import { t } from './messages.ts';

const MAX_PROJECTS = 12;
const MAX_SESSIONS = 10;
const MAX_TITLE = 60;
const STATUS_SYMBOLS = { 'in-step': '✓', behind: '↻', broken: '✗' } as const;

/** The projects most recently worked in, each with its newest sessions and what was last listed in the cloud. */
export function buildProjectItems(ctx: Context, sessions: readonly Session[], getStatus: StatusLookup): Item[] {
  const byProject = new Map<string, Session[]>();
  for (const session of sessions) {
    if (!byProject.get(session.project)?.push(session)) byProject.set(session.project, [session]);
  }
  const cloud = readCloudCache(ctx).items;
  const projects = [...new Set([...byProject.keys(), ...cloud.flatMap(({ project }) => project ?? [])])];
  const visibleProjects = projects.slice(0, MAX_PROJECTS);
  const findLinkState = createLinkStateLookup(ctx);
  const buildCloudRows = (project: string | undefined): Item[] =>
    buildTruncatedItems(
      cloud.filter((item) => item.project === project),
      (item) => buildCloudItem(ctx, item, ctx.now()),
    );
  const items = visibleProjects.map((project): Item => {
    const isAmbiguous = visibleProjects.some(
      (otherProject) => otherProject !== project && path.basename(otherProject) === path.basename(project),
    );
    const rows = buildTruncatedItems(byProject.get(project) ?? [], (session) =>
      buildSessionItem(ctx, session, findLinkState(session), getStatus(session)),
    );
    return {
      text: (!isAmbiguous && path.basename(project)) || abbreviateHome(ctx, project),
      children: [...rows, ...buildCloudRows(project)],
    };
  });
  const unmatchedRows = buildCloudRows(undefined);
  if (unmatchedRows.length > 0) items.push({ text: t.other, children: unmatchedRows });
  return items.length > 0
    ? [...items, ...buildOverflowItems(projects.length - MAX_PROJECTS)]
    : [{ text: t.noSessions }];
}

function buildTruncatedItems<Row>(rows: readonly Row[], buildItem: (row: Row) => Item): Item[] {
  return [...rows.slice(0, MAX_SESSIONS).map(buildItem), ...buildOverflowItems(rows.length - MAX_SESSIONS)];
}

function createLinkStateLookup(ctx: Context): (session: Session) => LinkState | undefined {
  const links = listLinks(ctx);
  const states = new Map<Link, LinkState>();
  return (session) => {
    const link = links.find((candidate) => hasSession(candidate, session));
    if (link && !states.has(link)) states.set(link, readLinkState(ctx, link));
    return link && states.get(link);
  };
}

function buildCloudItem(ctx: Context, item: CloudItem, now: number): Item {
  const { agent, id, title, status, updatedAt, localId } = item;
  const other = getAgentLabel(getCloudTarget(ctx, item));
  const details = [getAgentLabel(agent), status, updatedAt && formatAge(now - updatedAt)].filter(Boolean);
  return {
    text: `☁ ${truncateText(title, MAX_TITLE)} (${details.join(', ')})`,
    children: [{ text: localId ? t.openPartner(other) : t.handOff(other), click: ['cloud', agent, id] }],
  };
}

function buildSessionItem(
  ctx: Context,
  session: Session,
  link: LinkState | undefined,
  { state, unread }: SessionStatus,
): Item {
  const now = ctx.now();
  const { agent, id, title, updatedAt } = session;
  const other = getAgentLabel(getHandoffTarget(ctx, session));
  const details = [
    getAgentLabel(agent),
    formatAge(now - updatedAt),
    (state === 'limited' || isAtLimit(session, now)) && t.atLimit,
    state !== 'closed' && state !== 'limited' && sessionMessages.states[state],
    unread && sessionMessages.unread,
  ].filter(Boolean);
  const children: (Item | false | undefined)[] = [
    ...(link?.sessions ?? [])
      .toReversed()
      .map(
        ({ agent: receiver, undeliveredTurns }) =>
          undeliveredTurns > 0 && { text: t.waiting(undeliveredTurns, getAgentLabel(receiver)) },
      ),
    link?.problem
      ? { text: link.problem }
      : { text: link ? t.openPartner(other) : t.handOff(other), click: ['hand-off', agent, id] },
    hasCapability(agent, 'launcher') && { text: t.open(getAgentLabel(agent)), click: ['open', agent, id] },
    link && { text: t.unlink, click: ['unlink', agent, id] },
  ];
  return {
    text: `${link ? STATUS_SYMBOLS[link.status] : '○'} ${truncateText(title, MAX_TITLE)} (${details.join(', ')})`,
    children: children.flatMap((child) => child || []),
  };
}

function buildOverflowItems(hiddenCount: number): Item[] {
  return hiddenCount > 0 ? [{ text: t.more(hiddenCount), click: ['app'] }] : [];
}
