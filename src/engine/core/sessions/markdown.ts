// A complete conversation as Markdown, for `ccx show` and for an agent that reads another session.

import { type Event, startsTurn } from '../../agents/events.ts';
import { getEventCount, getTurnStarts, iterateEvents } from '../../agents/paging.ts';
import type { Conversation } from '../../agents/reader.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import { UserError } from '../../platform/errors.ts';
import { cleanLine, formatDetails } from '../digest/markup.ts';
import { t as words } from '../digest/messages.ts';
import { renderEventChunks } from './event-markdown.ts';
import { t } from './messages.ts';
import type { Session } from './session.ts';

export interface MarkdownOptions {
  /** The number of events to skip. */
  readonly offset?: number;
  /** Characters in a page. An event is never split, so a very long one makes a longer page. */
  readonly limit?: number;
  /** Includes every tool's output and every diff without truncation. */
  readonly full?: boolean;
  /** Formats the command or tool call that returns the page at `offset`. */
  readonly nextCommand?: (offset: number) => string;
}

export interface MarkdownPage {
  readonly text: string;
  readonly offset: number;
  /** Absent on the last page. */
  readonly nextOffset?: number;
  /** Events in the conversation. */
  readonly total: number;
}

/** Below every agent's limit on command output. */
const PAGE_CHARACTERS = 24_000;

/** One page, redacted and safe to print. It ends with the command for the next page, if any. */
export function renderMarkdown(
  session: Session,
  conversation: Conversation,
  options: MarkdownOptions = {},
): MarkdownPage {
  const { offset = 0, limit = PAGE_CHARACTERS, full } = options;
  const { nextCommand = (next) => `ccx show ${session.id} --offset ${next}${full ? ' --full' : ''}` } = options;
  const total = getEventCount(conversation);
  if (offset > total) throw new UserError(t.pastEnd(offset, total), t.pastEndHint);
  const blocks = [renderMarkdownHeader(session, conversation)];
  let length = blocks[0]?.length ?? 0;
  for (const { heading, chunks } of renderMarkdownBlocks(session, conversation, options)) {
    const block = heading + [...chunks].join('');
    length += block.length + 2;
    if (length > limit && blocks.length > 1) {
      const nextOffset = offset + blocks.length - 1;
      blocks.push(`_${t.nextPage(nextOffset, total, `\`${nextCommand(nextOffset)}\``)}_`);
      return { text: blocks.join('\n\n'), offset, nextOffset, total };
    }
    blocks.push(block);
  }
  return { text: blocks.join('\n\n'), offset, total };
}

export function renderMarkdownHeader(session: Session, conversation: Conversation): string {
  const { agent, id, title, cwd, branch } = session;
  const metadata = [`${getAgentLabel(agent)} ${id}`, cwd, branch, conversation.setting.model]
    .filter(Boolean)
    .join(' · ');
  const warnings = getParseWarnings(conversation).map((warning) => `_${warning}_`);
  return [`# ${cleanLine(title, 200)}`, cleanLine(metadata, 1000), ...warnings].join('\n\n');
}

/** One block per event from `offset` on, rendered lazily. */
export function* renderMarkdownBlocks(
  { agent }: Session,
  conversation: Conversation,
  { offset = 0, full = false }: MarkdownOptions,
): Generator<{ heading: string; chunks: Iterable<string> }> {
  const turnStarts = getTurnStarts(conversation);
  // Reading starts at the first event of the turn that contains `offset`, which gives the turn's origin.
  let turn = Math.max(
    0,
    turnStarts.findLastIndex((start) => start <= offset),
  );
  let index = (turn === 0 ? 0 : (turnStarts[turn] ?? 0)) - 1;
  let turnOrigin: string | undefined;
  for (const event of iterateEvents(conversation, index + 1)) {
    index += 1;
    const origin = formatOrigin(event);
    if (startsTurn(event)) {
      turn += 1;
      turnOrigin = origin;
    }
    if (index < offset) continue;
    const hasHeading = turn > 0 && (startsTurn(event) || index === offset);
    const heading = hasHeading ? `## ${words.turn(turn)}${formatDetails([turnOrigin])}\n\n` : '';
    yield {
      heading,
      chunks: renderEventChunks(event, { agent, full, origin: origin === turnOrigin ? undefined : origin }),
    };
  }
}

/** User-facing warnings about records that could not be parsed. */
export function getParseWarnings({ events, skipped, gaps }: Conversation): string[] {
  return [events.length === 0 && t.noTurns, skipped > 0 && t.skipped(skipped), gaps > 0 && t.gaps(gaps)].filter(
    (warning) => warning !== false,
  );
}

function formatOrigin(event: Event): string | undefined {
  if (event.relayed) return `${t.inherited}, ${t.relayed}`;
  return event.inherited ? t.inherited : undefined;
}
