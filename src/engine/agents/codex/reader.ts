import { hashFnv1a } from '../../platform/hash.ts';
import { type LineVisitor, runSteps, type Steps } from '../../platform/lines.ts';
import { collectEvents } from '../paging.ts';
import type { Conversation, Cursor, ReadOptions } from '../reader.ts';
import { Interpreter } from './interpreter.ts';
import { HEAD_BYTES } from './line.ts';
import { enterSegment, readLineage, readSegmentInSteps, scanRecordsInSteps } from './lineage.ts';
import { type RolloutHead, readHead } from './meta.ts';
import { type Pass, replayEvents } from './replay.ts';
import { parseRolloutPath, resolveExistingPath } from './rollouts.ts';
import { type OpenCall, type ReadState, Timeline } from './timeline.ts';

/** The last record read. Offsets count from the end of the `session_meta` lines, so retagging changes none. */
interface Anchor {
  readonly offset: number;
  readonly length: number;
  readonly print: number;
}

type Position = {
  readonly version: typeof VERSION;
  readonly rollout: string;
  readonly anchor?: Anchor;
  readonly state: ReadState;
  readonly open: readonly (readonly [string, OpenCall])[];
};

const VERSION = 'codex-1';
// A provider switch edits, appends and removes these, so a cursor never anchors on them.
const RETAGGED_RECORD_TYPES = new Set(['session_meta', 'thread_settings_applied', 'turn_context']);
const SMALL_CHUNK_BYTES = 128 * 1024;

interface ScanResult {
  readonly anchor: Anchor | undefined;
  readonly found: boolean;
}

export function readCodex(path: string, { after, maxBytes }: ReadOptions = {}): Conversation {
  const file = resolveExistingPath(path);
  const head = readHead(file);
  return (after && readAfterCursor(file, head, after, maxBytes)) ?? readAll(file, head, maxBytes);
}

function readAll(file: string, head: RolloutHead, maxBytes: number | undefined): Conversation {
  const { segments, broken } = readLineage(file, head.meta);
  function* readSegments(interpreter: Interpreter): Steps<ScanResult> {
    for (const segment of segments) {
      enterSegment(interpreter, segment, head.meta.id);
      if (segment.cut) yield* readSegmentInSteps(interpreter, segment);
    }
    return yield* readCurrent(interpreter, file, head);
  }
  const startPass = (): Pass<ScanResult> => {
    const interpreter = new Interpreter(Timeline.begin(segments[0]?.meta.id ?? '', maxBytes), head.meta);
    return { interpreter, steps: readSegments(interpreter) };
  };
  const { interpreter, steps } = startPass();
  const { anchor } = runSteps(steps);
  const list = collectPass(interpreter, startPass, maxBytes);
  return buildConversation(interpreter, file, head, anchor, { ...list, continued: false, gaps: Number(broken) });
}

/** Undefined if the records before the cursor `after` were rewritten or rolled back. */
function readAfterCursor(
  file: string,
  head: RolloutHead,
  after: Cursor,
  maxBytes: number | undefined,
): Conversation | undefined {
  if (after.version !== VERSION || after.rollout !== getRolloutKey(file, head) || !after.anchor) return undefined;
  const startPass = (): Pass<ScanResult> => {
    const position = structuredClone(after) as Position;
    const timeline = new Timeline(position.state, maxBytes);
    for (const [id, call] of position.open) timeline.open.set(id, { ...call, offset: call.offset + head.bodyStart });
    const interpreter = new Interpreter(timeline, head.meta);
    return { interpreter, steps: readCurrent(interpreter, file, head, position.anchor) };
  };
  const { interpreter, steps } = startPass();
  const { anchor, found } = runSteps(steps);
  if (!found || interpreter.rewoundPastStart) return undefined;
  const list = collectPass(interpreter, startPass, maxBytes);
  return buildConversation(interpreter, file, head, anchor, { ...list, continued: true, gaps: 0 });
}

function collectPass(
  { timeline }: Interpreter,
  startPass: () => Pass<unknown>,
  maxBytes: number | undefined,
): ReturnType<typeof collectEvents> {
  const read = replayEvents.bind(undefined, timeline, startPass);
  return collectEvents(read(0), read, maxBytes);
}

function* readCurrent(
  interpreter: Interpreter,
  file: string,
  { bodyStart }: RolloutHead,
  from?: Anchor,
): Steps<ScanResult> {
  let found = !from;
  let last: { offset: number; length: number; head: string } | undefined;
  const decodeHead = (bytes: Buffer): string => bytes.toString('latin1', 0, HEAD_BYTES);
  const visit: LineVisitor = (bytes, offset) => {
    if (!found) {
      found = bytes.length === from?.length && hashFnv1a(decodeHead(bytes)) === from.print;
      return found;
    }
    const line = interpreter.readLine(file, offset, bytes);
    if (!line || RETAGGED_RECORD_TYPES.has(line.type)) return true;
    last = { offset: offset - bodyStart, length: bytes.length, head: line.head || decodeHead(bytes) };
    return true;
  };
  const range = from ? { start: bodyStart + from.offset, chunkBytes: SMALL_CHUNK_BYTES } : {};
  const skippedCount = yield* scanRecordsInSteps(file, visit, range);
  interpreter.skipped += skippedCount;
  return { found, anchor: last ? { offset: last.offset, length: last.length, print: hashFnv1a(last.head) } : from };
}

function buildConversation(
  interpreter: Interpreter,
  file: string,
  head: RolloutHead,
  anchor: Anchor | undefined,
  read: Omit<Conversation, 'cursor' | 'setting' | 'skipped'>,
): Conversation {
  interpreter.applyTokenCounts();
  const { state, open } = interpreter.timeline;
  const cursor: Position = {
    version: VERSION,
    rollout: getRolloutKey(file, head),
    anchor,
    state,
    open: [...open].map(([id, { events: _, ...call }]) => [id, { ...call, offset: call.offset - head.bodyStart }]),
  };
  return { ...read, cursor, setting: { ...state.setting }, skipped: interpreter.skipped };
}

function getRolloutKey(file: string, { meta }: RolloutHead): string {
  return parseRolloutPath(file)?.rolloutId ?? meta.id;
}
