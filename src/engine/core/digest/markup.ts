// The digest's Markdown. Untrusted text is always quoted or fenced, so it cannot be parsed as a label or heading.
import type { Outcome } from '../../agents/events.ts';
import { findSecrets } from '../../platform/redact.ts';
import { sanitize, toSingleLine, truncateText } from '../../platform/text.ts';

export const OUTCOME_MARKS: Readonly<Record<Outcome, string>> = {
  ok: '✓',
  failed: '✗',
  running: '…',
  interrupted: '■',
};
export const EDIT_MARK = '✎';
export const OTHER_MARK = '·';
/** Prefixes a message written by ccx in a session that it created. */
export const HANDOFF_MARK = '⇄';
/** Starts the note by which an update announces that earlier turns follow in later updates. */
export const DEFERRED_MARK = '⋯';
/** Starts the heading of turns that precede those of a previous update. */
export const BACKFILL_MARK = '↶';

/** Tags that an agent or ccx interprets. */
const RESERVED_TAG = /<(?=\/?(?:ccx-|system-reminder))/gi;

/** Sanitizes and redacts untrusted `text`. The kind of each removed secret is appended to `secrets`. */
export function cleanText(text: string, secrets: string[] = []): string {
  const redaction = findSecrets(sanitize(text));
  for (const kind of redaction.secretKinds) secrets.push(kind);
  return redaction.text.replace(RESERVED_TAG, '‹');
}

export function cleanLine(text: string, length: number, secrets?: string[]): string {
  return truncateText(toSingleLine(cleanText(text, secrets)), length);
}

export function formatLabeledQuote(label: string, details: readonly (string | undefined)[], text: string): string {
  return `**${label}${formatDetails(details)}:**\n${text.replace(/^/gm, '> ')}`;
}

export function formatDetails(details: readonly (string | false | undefined)[]): string {
  const nonEmptyDetails = details.filter(Boolean);
  return nonEmptyDetails.length ? ` (${nonEmptyDetails.join(', ')})` : '';
}

export function formatCodeBlock(text: string, language = 'text'): string {
  const fence = buildFence(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function formatInlineCode(line: string): string {
  const ticks = buildFence(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``;
}

function buildFence(text: string, minLength: number): string {
  return '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((maxLength, run) => Math.max(maxLength, run.length + 1), minLength),
  );
}
