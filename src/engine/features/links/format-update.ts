// The text of an update: the introduction and notes, then digests in the remaining budget.

import path from 'node:path';
import type { AgentId } from '../../agents/agent.ts';
import { type Event, splitTurns, sumOmissions } from '../../agents/events.ts';
import { getAgent, getAgentLabel } from '../../agents/registry.ts';
import { wrapRelay } from '../../agents/relay.ts';
import { buildDigest, joinParagraphs } from '../../core/digest/digest.ts';
import { BACKFILL_MARK, cleanLine, DEFERRED_MARK, formatLabeledQuote } from '../../core/digest/markup.ts';
import { measureEvent } from '../../core/digest/selection.ts';
import { type Checkout, readCheckout } from '../../platform/project.ts';
import { planBatch } from './batch.ts';
import { getRequestPreviews } from './delivery-log.ts';
import { t as lifecycleMessages } from './lifecycle-messages.ts';
import { locateEvents } from './lineage.ts';
import type { EventLocation } from './link.ts';
import { t } from './messages.ts';
import type { Note } from './notes.ts';
import { countTurns } from './progress.ts';
import { buildSection, getSectionBudget } from './sections.ts';
import type { UndeliveredEvents } from './undelivered-events.ts';

export interface UpdateInput {
  readonly id: string;
  readonly from: AgentId;
  readonly to: AgentId;
  readonly source: string;
  /** The receiver's working directory. */
  readonly cwd: string;
  /** The current path of `undelivered.end.cwd`, which differs once the project has moved. */
  readonly sourceCwd: string;
  readonly undelivered: UndeliveredEvents;
  readonly recap: readonly Event[];
  readonly notes: readonly Note[];
  /** The receiver resumed automatically and must stop. */
  readonly stop: boolean;
  /** The number of consecutive previous updates that deferred messages. */
  readonly readDeferralCount: () => number;
}

export interface Update {
  /** For the model, within the host's limit. */
  readonly text: string;
  /** One line for the user. */
  readonly notice: string;
}

export interface FormattedUpdate extends Update {
  /** The key messages that stay undelivered, oldest first. */
  readonly deferred: ReadonlySet<Event>;
  readonly summarizedTurnCount: number;
  readonly summarizedSessionIds: readonly string[];
}

const MAX_REWOUND_PREVIEWS = 5;
/** An agent without a hook receives updates only through the `pull` tool. */
const DEFAULT_CONTEXT_LIMIT = { limit: 10_000, measure: Buffer.byteLength };
const MAX_POINTER_SESSIONS = 6;
const MAX_NAME_LENGTH = 200;
const RECAP_SHARE = 0.4;
/** Headings and notes are sized with this count, since the real counts depend on what fits beside them. */
const MAX_TURN_COUNT = 999_999;

export function formatUpdate(input: UpdateInput): FormattedUpdate {
  const { id, from, to, source, cwd, sourceCwd, undelivered, recap, stop, readDeferralCount } = input;
  const agent = getAgentLabel(from);
  const { limit, measure } = getAgent(to).hook ?? DEFAULT_CONTEXT_LIMIT;
  const [sourceCheckout, receiverCheckout] = [readCheckout(sourceCwd), readCheckout(cwd)];
  const locateInSource = (events: readonly Event[]): EventLocation[] =>
    locateEvents(events, undelivered.predecessorLocations, { sessionId: source, offset: undelivered.offset });
  const startPointer = formatPointer([{ sessionId: source, offset: 0 }]);
  const pointer = formatPointer(locateInSource(undelivered.events)) || startPointer;
  const introduction = joinParagraphs([
    `${t.update.intro(agent)} ${t.update.pointer(pointer)}`,
    formatDirectoryNote(
      agent,
      { ...sourceCheckout, branch: sourceCheckout.branch ?? undelivered.end.branch },
      receiverCheckout,
    ),
  ]);
  const prefix = joinParagraphs([
    stop ? t.update.stop(agent) : '',
    introduction,
    formatRewindNote(agent, getRequestPreviews(undelivered.rewound)),
    ...input.notes.map(({ text }) => text),
  ]);
  const recapHeading = recap.length ? t.update.recap(agent) : '';
  const formatHeadings = (precedingTurnCount: number, newTurnCount: number): [string, string] => [
    precedingTurnCount ? `## ${BACKFILL_MARK} ${t.update.precedingTurns(agent, precedingTurnCount)}` : '',
    newTurnCount ? t.update.newTurns(agent, newTurnCount) : '',
  ];
  /** The space for digests beside `notes`, with one digest under each of `headings`. */
  const getFreeSize = (notes: readonly string[], headings: readonly string[]): number =>
    limit -
    measure(
      wrapRelay('update', id, joinParagraphs([...notes, ...headings.map((heading) => heading && `${heading}\n\n`)])),
    );
  const getUndeliveredBudget = (notes: string, headings: readonly string[]): number =>
    Math.floor(getFreeSize([prefix, notes], [recapHeading, ...headings]) * (recap.length ? 1 - RECAP_SHARE : 1));

  const [precedingEvents, newEvents] = [
    undelivered.events.slice(0, undelivered.precedingCount),
    undelivered.events.slice(undelivered.precedingCount),
  ];
  const messages = undelivered.events.filter((event) => undelivered.keyMessageIds.has(event.id));
  const messageSizes = new Map<Event, number>();
  const measureMessage = (message: Event): number =>
    messageSizes.getOrInsertComputed(message, () => measureEvent(message, agent, measure));
  const longestHeadings = formatHeadings(precedingEvents.length && MAX_TURN_COUNT, newEvents.length && MAX_TURN_COUNT);
  const longestNotes = formatBatchNotes(MAX_TURN_COUNT, MAX_TURN_COUNT);
  const omitted = sumOmissions(undelivered.events);
  const batch = planBatch({
    messages,
    hasOmissions: omitted.eventCount > 0,
    stepCount: undelivered.events.length - messages.length,
    measureMessage,
    singleCapacity: getUndeliveredBudget('', longestHeadings),
    firstCapacity: getUndeliveredBudget(longestNotes, longestHeadings),
    laterCapacity: getFreeSize([introduction, longestNotes], formatHeadings(MAX_TURN_COUNT, 0)),
    readDeferralCount,
  });
  const preceding = buildSection(precedingEvents, batch, measureMessage);
  const latest = buildSection(newEvents, batch, measureMessage);
  const deferredTurnCount = countTurns([...batch.deferred]);
  const summarizedTurnCount =
    omitted.turnCount +
    splitTurns(messages).filter((turn) => turn.some((message) => batch.summarized.has(message))).length;
  const notes = formatBatchNotes(deferredTurnCount, summarizedTurnCount);
  const headings = formatHeadings(preceding.turnCount, latest.turnCount);

  const requiredIds = new Set([...batch.complete].map((message) => message.id));
  // The events have the paths from before a move.
  const base =
    sourceCheckout.root === receiverCheckout.root
      ? path.resolve(undelivered.end.cwd, path.relative(sourceCwd, cwd))
      : undelivered.end.cwd;
  const formatDigest = (events: readonly Event[], budget: number, sectionPointer: string): string =>
    events.length
      ? buildDigest({ events, budget, measure, requiredIds, from, cwd: base, pointer: sectionPointer, kind: 'update' })
          .text
      : '';
  const undeliveredBudget = getUndeliveredBudget(notes, headings);
  const precedingText = formatDigest(preceding.events, getSectionBudget(preceding, latest, undeliveredBudget), pointer);
  const latestText = formatDigest(latest.events, undeliveredBudget - measure(precedingText), pointer);
  const recapSize = getFreeSize([prefix, notes], [recapHeading, ...headings]) - measure(precedingText + latestText);
  const recapText = formatDigest(recap, recapSize, startPointer);
  const body = [prefix, notes, recapHeading, recapText, headings[0], precedingText, headings[1], latestText];

  const noticeParts = [
    stop && t.notice.stop(agent),
    latest.turnCount > 0 && t.notice.newTurns(agent, latest.turnCount),
    preceding.turnCount > 0 && t.notice.precedingTurns(agent, preceding.turnCount),
    summarizedTurnCount > 0 && t.notice.summarized(summarizedTurnCount),
    input.notes.length > 0 && lifecycleMessages.noteAdded(input.notes.length),
    undelivered.rewound.length > 0 && t.notice.rewound(agent),
    recap.length > 0 && t.notice.recap(agent),
    deferredTurnCount > 0 && t.notice.deferred(deferredTurnCount),
  ].filter((part) => part !== false);
  const text = wrapRelay('update', id, joinParagraphs(body));
  const summarizedEvents = undelivered.events.filter((event) => batch.summarized.has(event) || event.omittedBefore);
  return {
    text,
    notice: t.notice.line(noticeParts, pointer),
    deferred: batch.deferred,
    summarizedTurnCount,
    summarizedSessionIds: locateInSource(summarizedEvents).map(({ sessionId }) => sessionId),
  };
}

/** One command per session. Past the maximum, `ccx links` names the older sessions whose turns were summarized. */
function formatPointer(locations: readonly EventLocation[]): string {
  const commands = locations
    .slice(-MAX_POINTER_SESSIONS)
    .map(({ sessionId, offset }) => `ccx show ${cleanLine(sessionId, MAX_NAME_LENGTH)} --offset ${offset}`);
  return [...(locations.length > commands.length ? ['ccx links'] : []), ...commands].join('; ');
}

function formatBatchNotes(deferredTurnCount: number, summarizedTurnCount: number): string {
  return joinParagraphs([
    summarizedTurnCount ? t.update.summarized(summarizedTurnCount) : '',
    deferredTurnCount ? `${DEFERRED_MARK} ${t.update.deferred(deferredTurnCount)}` : '',
  ]);
}

function formatDirectoryNote(agent: string, sourceCheckout: Checkout, receiverCheckout: Checkout): string {
  if (sourceCheckout.directory === receiverCheckout.directory) return '';
  const formatCheckout = ({ directory, branch }: Checkout): string => {
    const displayPath = cleanLine(directory, MAX_NAME_LENGTH);
    return branch ? t.update.onBranch(displayPath, cleanLine(branch, MAX_NAME_LENGTH)) : displayPath;
  };
  const locationText = t.update.directories(agent, formatCheckout(sourceCheckout), formatCheckout(receiverCheckout));
  return sourceCheckout.root === receiverCheckout.root ? locationText : `${locationText} ${t.update.separateCheckouts}`;
}

function formatRewindNote(agent: string, requestPreviews: readonly string[]): string {
  if (requestPreviews.length === 0) return '';
  const lines = requestPreviews.slice(0, MAX_REWOUND_PREVIEWS).map((prefix) => `- ${prefix}`);
  if (requestPreviews.length > MAX_REWOUND_PREVIEWS)
    lines.push(t.update.more(requestPreviews.length - MAX_REWOUND_PREVIEWS));
  return formatLabeledQuote('ccx', [], [t.update.rewound(agent, requestPreviews.length), ...lines].join('\n'));
}
