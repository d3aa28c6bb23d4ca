// The limits on how much of a conversation is held in memory.
import { limitHeapGrowth } from '../platform/memory.ts';
import { redact } from '../platform/redact.ts';
import { getPrefix, getSuffix } from '../platform/text.ts';

/** Estimated bytes. Two linked conversations and a digest of one must fit in 512 MB, garbage included. */
export const MAX_RESIDENT_BYTES: number = 96 * 1024 * 1024;
const RECORD_BYTES = 500;

/** Longer than either agent's context. */
export const MAX_TEXT_CHARACTERS = 2_000_000;
/** Longer than any secret, so that no partial secret remains at a truncation point. */
const REDACTION_MARGIN = 20_000;

/** The fields of an event or a call that can be of any length. */
interface TextFields {
  readonly type: string;
  readonly text?: string;
  readonly command?: string;
  readonly detail?: string;
}

export function getTextLength({ text, command, detail }: TextFields): number {
  return (text ?? command ?? detail ?? '').length;
}

/** The heap size of one record or event whose text has `characterCount` characters. */
export function estimateBytes(characterCount: number): number {
  return RECORD_BYTES + 2 * characterCount;
}

/** Applies `truncateOversizedText` to the fields of `part`, in place. */
export function truncateTextFields(part: TextFields): void {
  if (getTextLength(part) <= MAX_TEXT_CHARACTERS) return;
  for (const key of ['text', 'command', 'detail'] as const) {
    const text = part[key];
    if (text) Object.assign(part, { [key]: truncateOversizedText(text) });
  }
}

/** Removes the middle of a `text` longer than `MAX_TEXT_CHARACTERS`, unless `isFull`. */
export function truncateOversizedText(text: string, isFull = false): string {
  if (isFull || text.length <= MAX_TEXT_CHARACTERS) return text;
  limitHeapGrowth();
  const half = MAX_TEXT_CHARACTERS / 2;
  const [start, end] = [redact(getPrefix(text, half)), redact(getSuffix(text, half))];
  // `join` copies, whereas a slice would retain all of `text` in memory.
  return [getPrefix(start, start.length - REDACTION_MARGIN), '[…]', getSuffix(end, end.length - REDACTION_MARGIN)].join(
    '\n',
  );
}
