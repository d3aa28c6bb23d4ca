import { toSafeText } from './safe-text.ts';
import { getPrefix } from './text.ts';

const CHUNK_CHARACTERS = 1_000_000;
/** Longer than any secret. */
const CONTEXT_CHARACTERS = 20_000;
const MAX_ATTEMPT_COUNT = 20;

/**
 * Splits `text` into chunks that can be redacted separately, so that redaction never copies all of a huge text.
 * A chunk ends at a line break where possible, and never inside a secret.
 */
export function* splitForRedaction(text: string, chunkCharacters: number = CHUNK_CHARACTERS): Generator<string> {
  let start = 0;
  do {
    const end = findBoundary(text, start + chunkCharacters);
    yield text.slice(start, end);
    start = end;
  } while (start < text.length);
}

/** The first safe index from `minIndex` on, or the end of `text`. */
function findBoundary(text: string, minIndex: number): number {
  let index = minIndex;
  for (let attempt = 0; attempt < MAX_ATTEMPT_COUNT && index + CONTEXT_CHARACTERS < text.length; attempt += 1) {
    const next = text.slice(index, index + CONTEXT_CHARACTERS);
    index += next.indexOf('\n') + 1 || next.indexOf(' ') + 1 || getPrefix(next, CONTEXT_CHARACTERS / 2).length;
    const before = text.slice(Math.max(0, index - CONTEXT_CHARACTERS), index);
    const after = text.slice(index, index + CONTEXT_CHARACTERS);
    if (toSafeText(before) + toSafeText(after) === toSafeText(before + after)) return index;
    index += CONTEXT_CHARACTERS / 20;
  }
  return text.length;
}
