import { closeSync, openSync, readSync } from 'node:fs';

/** A longer record is skipped and counted, so that memory stays bounded. */
export const MAX_LINE_BYTES: number = 32 * 1024 * 1024;

const CHUNK_BYTES = 1024 * 1024;
/** Small, because a step's output can be 32,000 times its input. */
const COMPRESSED_STEP_BYTES = 1024;
const NEWLINE = 10;

export interface ScanRange {
  /** A line's first byte. Offsets in a `.zst` file count decompressed bytes. */
  readonly start?: number;
  readonly end?: number;
  /** Smaller when only the first few lines are needed. */
  readonly chunkBytes?: number;
}

export interface Scan {
  /** The offset after the last complete line that was visited. */
  readonly end: number;
  /** Lines over the size limit. */
  readonly oversized: number;
  /** Bytes after the last newline: a record that may still be being written. */
  readonly unterminated: Buffer;
}

/** `line` has no newline and is valid only during the call. Return false to stop. */
// biome-ignore lint/suspicious/noConfusingVoidType: most visitors return nothing
export type LineVisitor = (line: Buffer, offset: number) => boolean | void;

/** Streams the lines of a plain or `.zst` file through `visit`, without decoding them. */
export function scanLines(file: string, visit: LineVisitor, range: ScanRange = {}): Scan {
  return runSteps(scanLinesInSteps(file, visit, range));
}

/** Work that pauses after each chunk of a file, so that a caller can consume its output incrementally. */
export type Steps<Result = void> = Generator<void, Result, void>;

export function runSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

export function* scanLinesInSteps(file: string, visit: LineVisitor, range: ScanRange = {}): Steps<Scan> {
  const { start = 0, end = Number.POSITIVE_INFINITY, chunkBytes = CHUNK_BYTES } = range;
  let lineStart = start;
  // The start of a line that continues in the next chunk. The buffer is reused, since any line may contain an image.
  let partialLine = Buffer.alloc(0);
  let partialLineBytes = 0;
  let oversized = 0;
  const appendPartialLine = (segment: Buffer): void => {
    const length = partialLineBytes + segment.length;
    if (length <= MAX_LINE_BYTES) {
      if (length > partialLine.length) partialLine = Buffer.concat([partialLine], Math.min(length * 2, MAX_LINE_BYTES));
      segment.copy(partialLine, partialLineBytes);
    }
    partialLineBytes = length;
  };

  yield* readChunksInSteps(file, { start, end, chunkBytes }, (chunk) => {
    let from = 0;
    for (let to = chunk.indexOf(NEWLINE); to !== -1; to = chunk.indexOf(NEWLINE, from)) {
      const segment = chunk.subarray(from, to);
      const offset = lineStart;
      const length = partialLineBytes + segment.length;
      if (partialLineBytes) appendPartialLine(segment);
      const line = length > MAX_LINE_BYTES ? undefined : partialLineBytes ? partialLine.subarray(0, length) : segment;
      partialLineBytes = 0;
      lineStart += length + 1;
      from = to + 1;
      if (!line) oversized += 1;
      else if (visit(line, offset) === false) return false;
    }
    appendPartialLine(chunk.subarray(from));
    return true;
  });
  return {
    end: lineStart,
    oversized,
    unterminated: partialLine.subarray(0, partialLineBytes > MAX_LINE_BYTES ? 0 : partialLineBytes),
  };
}

/** Up to `length` bytes from `offset`. In a `.zst` file this decompresses from the start. */
export function readBytes(file: string, offset: number, length: number): Buffer {
  const parts: Buffer[] = [];
  const chunkBytes = file.endsWith('.zst') ? CHUNK_BYTES : length;
  readChunks(file, { start: offset, end: offset + length, chunkBytes }, (chunk) => parts.push(Buffer.from(chunk)) > 0);
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

/** Streams the bytes of a plain or `.zst` file until `onChunk` returns false. A chunk is valid only during the call. */
export function readChunks(file: string, range: Required<ScanRange>, onChunk: (chunk: Buffer) => boolean): void {
  runSteps(readChunksInSteps(file, range, onChunk));
}

export function* readChunksInSteps(
  file: string,
  range: Required<ScanRange>,
  onChunk: (chunk: Buffer) => boolean,
): Steps {
  if (!file.endsWith('.zst')) {
    for (const chunk of readRawChunks(file, range)) {
      if (!onChunk(chunk)) return;
      yield;
    }
    return;
  }
  let position = 0;
  let shouldContinue = true;
  // Required here because it builds its tables on load, which would slow the status line and hooks.
  const { Decompress } = require('fzstd') as typeof import('fzstd');
  const decompressor = new Decompress((block) => {
    const chunk = Buffer.from(block.buffer, block.byteOffset, block.length);
    const part = chunk.subarray(Math.max(0, range.start - position), Math.max(0, range.end - position));
    position += chunk.length;
    shouldContinue &&= onChunk(part) && position < range.end;
  });
  for (const chunk of readRawChunks(file, { start: 0, end: Number.POSITIVE_INFINITY, chunkBytes: 64 * 1024 })) {
    // The decompressor retains a reference to its input.
    const input = Buffer.from(chunk);
    for (let start = 0; start < input.length; start += COMPRESSED_STEP_BYTES) {
      decompressor.push(input.subarray(start, start + COMPRESSED_STEP_BYTES));
      if (!shouldContinue) return;
      yield;
    }
  }
}

// Listing reads thousands of files, and allocating a buffer for each adds garbage collection time.
let pooledBuffer: Buffer | undefined;

/** The bytes of a file as they are stored. A chunk is valid only until the next one is requested. */
export function* readRawChunks(file: string, range: Required<ScanRange>): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  const buffer =
    pooledBuffer && pooledBuffer.length >= range.chunkBytes ? pooledBuffer : Buffer.allocUnsafe(range.chunkBytes);
  pooledBuffer = undefined;
  try {
    for (let position = range.start; position < range.end;) {
      const length = readSync(descriptor, buffer, 0, Math.min(range.chunkBytes, range.end - position), position);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      position += length;
    }
  } finally {
    if (buffer.length <= CHUNK_BYTES) pooledBuffer = buffer;
    closeSync(descriptor);
  }
}
