import { statSync } from 'node:fs';
import { ignoreMissing } from './files.ts';
import { type JsonObject, parseObject } from './json.ts';
import { MAX_LINE_BYTES, readRawChunks } from './lines.ts';

const INITIAL_CHUNK_BYTES = 16 * 1024;
const MAX_CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

/** The records of a plain JSONL file that contain `marker`, in reverse order, from about its last `maxBytes`. */
export function* readRecordsFromEnd(file: string, marker: string, maxBytes: number): Generator<JsonObject> {
  const size = file.endsWith('.zst') ? 0 : (ignoreMissing(() => statSync(file))?.size ?? 0);
  for (let end = size, chunkBytes = INITIAL_CHUNK_BYTES; end > 0 && size - end < maxBytes;) {
    const start = Math.max(0, end - chunkBytes);
    let firstLineEnd = 0;
    for (const chunk of readRawChunks(file, { start, end, chunkBytes })) {
      firstLineEnd = start === 0 ? 0 : chunk.indexOf(NEWLINE) + 1 || chunk.length;
      yield* parseMatchingLines(chunk.subarray(firstLineEnd), marker);
      break;
    }
    // The first line may be incomplete, so the next chunk ends with it, unless it is over the size limit.
    const isOneLine = start + firstLineEnd === end;
    const isOversized = isOneLine && chunkBytes > MAX_LINE_BYTES;
    end = isOversized ? start : start + firstLineEnd;
    chunkBytes = isOneLine && !isOversized ? chunkBytes * 2 : Math.min(chunkBytes * 2, MAX_CHUNK_BYTES);
  }
}

function* parseMatchingLines(lines: Buffer, marker: string): Generator<JsonObject> {
  for (let matchOffset = lines.lastIndexOf(marker); matchOffset !== -1;) {
    const from = lines.lastIndexOf(NEWLINE, matchOffset) + 1;
    const to = lines.indexOf(NEWLINE, matchOffset);
    const record = parseObject(lines.toString('utf8', from, to === -1 ? lines.length : to).trim());
    if (record) yield record;
    matchOffset = from === 0 ? -1 : lines.lastIndexOf(marker, from - 1);
  }
}
