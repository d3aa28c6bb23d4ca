import type { AgentId } from '../../agents/agent.ts';
import type { Event } from '../../agents/events.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { formatErrorText } from '../../platform/errors.ts';
import { ignoreErrors } from '../../platform/files.ts';
import {
  formatLastUpdateIds,
  getSessionRevision,
  readLinkCache,
  type SummarizedTurns,
  type UndeliveredCount,
  writeLinkCache,
} from './cache.ts';
import { getRequestPreviews, readDeliveryEntry } from './delivery-log.ts';
import { type OpenDirection, openDirection } from './direction.ts';
import { formatSession, isSameAgentLink, isSameSession, type Link, type SessionKey } from './link.ts';
import { t } from './messages.ts';
import { countTurns } from './progress.ts';
import {
  isCursorValid,
  readUndeliveredEvents,
  readUndeliveredSince,
  type UndeliveredEvents,
} from './undelivered-events.ts';

export interface Backlog {
  readonly events: readonly Event[];
  readonly turns: number;
  /** Previews of the delivered requests whose rewind has not been reported to the receiver. */
  readonly rewound: readonly string[];
}

interface SessionState extends SessionKey {
  /** The partner's turns that this session has not received. */
  readonly undeliveredTurns: number;
}

export interface LinkState {
  /** A link can be behind by a rewind alone, with no turns to deliver. */
  readonly status: 'in-step' | 'behind' | 'broken';
  /** In the link's order. */
  readonly sessions: readonly [SessionState, SessionState];
  /** The side whose transcript is missing. */
  readonly missing?: AgentId;
  /** The cause and a recovery hint, if it is broken. */
  readonly problem?: string;
}

/** The progress that `receiver` has not received. Throws if the link is broken. */
export function readBacklog(ctx: Context, link: Link, receiver: SessionKey): Backlog {
  return buildBacklog(readUndeliveredEvents(ctx, openDirection(ctx, link, receiver)));
}

export function buildBacklog({ events, rewound }: Pick<UndeliveredEvents, 'events' | 'rewound'>): Backlog {
  return { events, turns: countTurns(events), rewound: getRequestPreviews(rewound) };
}

/** Counts only what was written since the last call, and never throws. */
export function readLinkState(ctx: Context, link: Link): LinkState {
  const buildStates = (undeliveredCounts: readonly UndeliveredCount[]): LinkState['sessions'] => {
    const buildState = (index: 0 | 1): SessionState => {
      const { agent, id } = link.sessions[index];
      return { agent, id, undeliveredTurns: undeliveredCounts[index]?.undelivered ?? 0 };
    };
    return [buildState(0), buildState(1)];
  };
  try {
    const undeliveredCounts = link.sessions.map((receiver) =>
      countUndelivered(ctx, openDirection(ctx, link, receiver)),
    );
    const isBehind = undeliveredCounts.some(
      (undeliveredCount) => undeliveredCount.undelivered + undeliveredCount.rewound > 0,
    );
    return { status: isBehind ? 'behind' : 'in-step', sessions: buildStates(undeliveredCounts) };
  } catch (error) {
    return {
      status: 'broken',
      sessions: buildStates([]),
      missing: findMissingAgent(ctx, link),
      problem: formatErrorText(error),
    };
  }
}

export function getUndeliveredTurnCount({ sessions }: LinkState, receiver: SessionKey): number {
  return sessions.find((session) => isSameSession(session, receiver))?.undeliveredTurns ?? 0;
}

/** One sentence on what each session receives with its next prompt. */
export function describeUndeliveredTurns(state: LinkState): string {
  const [first, second] = state.sessions;
  return t.undeliveredTurns(
    formatReceiver(state, first),
    first.undeliveredTurns,
    formatReceiver(state, second),
    second.undeliveredTurns,
  );
}

/** The agent's label, with the session's id if the label would not tell the two sessions apart. */
export function formatReceiver(state: LinkState, receiver: SessionKey): string {
  return isSameAgentLink(state) ? formatSession(receiver) : getAgentLabel(receiver.agent);
}

/** The turns that one side has received only as a summary. Throws if the link is broken. */
export function readSummarizedTurns(ctx: Context, link: Link, to: SessionKey): SummarizedTurns {
  const { source, receiver, received } = openDirection(ctx, link, to);
  const lastUpdateIds = formatLastUpdateIds(received.updates);
  const cached = readLinkCache(ctx, 'summarized', receiver);
  if (cached?.source === source.id && cached.lastUpdateIds === lastUpdateIds && cached.turns) return cached.turns;
  const sourceIds = [source, ...source.predecessors].map(({ id }) => id);
  const entries = received.updates
    .flatMap((id) => readDeliveryEntry(ctx, id) ?? [])
    .filter((entry) => entry.summarizedTurnCount && sourceIds.includes(entry.source));
  const turns = {
    turnCount: entries.reduce((sum, entry) => sum + (entry.summarizedTurnCount ?? 0), 0),
    sessionIds: [...new Set(entries.flatMap((entry) => entry.summarizedSessionIds ?? entry.source))],
  };
  writeLinkCache(ctx, 'summarized', receiver, { source: source.id, lastUpdateIds, turns });
  return turns;
}

/** Reads only what the partner has written since the last call. */
export function countUndelivered(ctx: Context, direction: OpenDirection): UndeliveredCount {
  const { source, receiver, received } = direction;
  const revision = getSessionRevision(source.file);
  const cached = readLinkCache(ctx, 'count', receiver);
  const previous = isCursorValid(direction, cached) ? cached : undefined;
  if (previous?.revision === revision) return previous;

  // With nothing undelivered, readUndeliveredEvents is equally fast and also advances the hook's cursor.
  const start = previous?.undelivered ? previous : undefined;
  const { undelivered, isContinued } = readUndeliveredSince(ctx, direction, start);
  const continued = isContinued ? previous : undefined;
  const undeliveredCount: UndeliveredCount = {
    ...undelivered.end,
    source: source.id,
    lastUpdateIds: formatLastUpdateIds(received.updates),
    revision,
    undelivered: countTurns(undelivered.events, continued?.undelivered),
    rewound: continued?.rewound ?? getRequestPreviews(undelivered.rewound).length,
  };
  writeLinkCache(ctx, 'count', receiver, undeliveredCount);
  return undeliveredCount;
}

function findMissingAgent(ctx: Context, link: Link): AgentId | undefined {
  return ignoreErrors(() => link.sessions.find((session) => !findSessionEntry(ctx, session))?.agent);
}
