import { parseObject } from '../../platform/json.ts';
import { type LineVisitor, runSteps, type ScanRange, type Steps, scanLinesInSteps } from '../../platform/lines.ts';
import type { Interpreter } from './interpreter.ts';
import { type HistoryBase, type RolloutMeta, readHead } from './meta.ts';
import { findRollout } from './rollouts.ts';

/** One file's part of a thread's history. */
export interface Segment {
  readonly file: string;
  readonly meta: RolloutMeta;
  /** The position from which the next file continues. */
  readonly cut?: HistoryBase;
}

/** The files that hold a thread's history, oldest first, and whether its beginning is missing. */
export function readLineage(file: string, meta: RolloutMeta): { segments: Segment[]; broken: boolean } {
  const segments: Segment[] = [{ file, meta }];
  const seen = new Set([file]);
  for (let cut = meta.base; cut; cut = segments.at(-1)?.meta.base) {
    const previousFile = findRollout(cut.rolloutId, file);
    try {
      if (!previousFile || seen.has(previousFile)) return { segments: segments.reverse(), broken: true };
      seen.add(previousFile);
      segments.push({ file: previousFile, meta: readHead(previousFile).meta, cut });
    } catch {
      return { segments: segments.reverse(), broken: true };
    }
  }
  return { segments: segments.reverse(), broken: false };
}

/** Points the interpreter at the next file of the thread `threadId`. */
export function enterSegment(interpreter: Interpreter, { meta }: Segment, threadId: string): void {
  const { timeline } = interpreter;
  const { setting } = timeline.state;
  interpreter.meta = meta;
  timeline.inParent = meta.id !== threadId;
  timeline.open.clear();
  timeline.state.replaying = false;
  setting.cwd = meta.cwd ?? setting.cwd;
  setting.branch = meta.branch ?? setting.branch;
}

interface SegmentOptions {
  readonly shouldStop?: () => boolean;
  readonly chunkBytes?: number;
}

/** Reads an ancestor file up to `cut`, or until `shouldStop`. Uses the ordinal, since offsets may be stale. */
export function readSegment(interpreter: Interpreter, segment: Segment, options?: SegmentOptions): void {
  runSteps(readSegmentInSteps(interpreter, segment, options));
}

export function* readSegmentInSteps(
  interpreter: Interpreter,
  { file, cut }: Segment,
  { shouldStop, chunkBytes }: SegmentOptions = {},
): Steps {
  const before = cut?.endOrdinal ?? Number.POSITIVE_INFINITY;
  const visit: LineVisitor = (bytes, offset) =>
    (interpreter.readLine(file, offset, bytes, before)?.ordinal ?? -1) < before && !shouldStop?.();
  const end = cut?.endOrdinal === undefined ? cut?.endOffset : undefined;
  const skippedCount = yield* scanRecordsInSteps(file, visit, { end, chunkBytes });
  interpreter.skipped += skippedCount;
}

/**
 * `scanLines`, with a last record that lacks only its newline. Returns how many records were lost: those too long,
 * and the rest of a compressed file that is corrupt.
 */
export function scanRecords(file: string, visit: LineVisitor, range: ScanRange): number {
  return runSteps(scanRecordsInSteps(file, visit, range));
}

export function* scanRecordsInSteps(file: string, visit: LineVisitor, range: ScanRange): Steps<number> {
  let stopped = false;
  const visitTrimmedLine: LineVisitor = (bytes, offset) => {
    // Editors add carriage returns, and retagging pads with spaces.
    let end = bytes.length;
    while (end > 0 && (bytes[end - 1] === 13 || bytes[end - 1] === 32)) end -= 1;
    stopped = visit(end === bytes.length ? bytes : bytes.subarray(0, end), offset) === false;
    return !stopped;
  };
  try {
    const { end, oversized, unterminated } = yield* scanLinesInSteps(file, visitTrimmedLine, range);
    if (!stopped && unterminated.length > 0 && parseObject(unterminated.toString()))
      visitTrimmedLine(unterminated, end);
    return oversized;
  } catch (error) {
    // The decompressor's errors have numeric codes.
    if (typeof (error as { code?: unknown }).code !== 'number') throw error;
    return 1;
  }
}
