import { redact } from './redact.ts';
import { sanitize, toSingleLine, truncateText } from './text.ts';

/** Makes untrusted `text` safe to store or display. Sanitizes first, since a control character in a key prevents a match. */
export function toSafeText(text: string): string {
  return redact(sanitize(text));
}

/** `toSafeText` on one line, truncated to `length` after redaction. */
export function toSafeLine(text: string, length = 200): string {
  return truncateText(toSingleLine(toSafeText(text)), length);
}
