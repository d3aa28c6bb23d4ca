import { getPrefix, getSuffix } from '../platform/text.ts';

const HEAD_LENGTH = 700;
const TAIL_LENGTH = 300;

/** A request for `SessionSummary.firstRequest`. A long one retains its last lines, which follow what the user pasted. */
export function getRequestExcerpt(request: string): string {
  if (request.length <= HEAD_LENGTH + TAIL_LENGTH) return request;
  // Only complete lines follow the first, since redaction cannot recognize part of a secret.
  const head = getPrefix(request, HEAD_LENGTH).replace(/\n.*$/, '');
  return head + getSuffix(request, TAIL_LENGTH).replace(/^.*/, '');
}
