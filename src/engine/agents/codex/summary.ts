import { existsSync } from 'node:fs';
import { asString } from '../../platform/json.ts';
import { readRawChunks } from '../../platform/lines.ts';
import { isInside } from '../../platform/paths.ts';
import type { Event } from '../events.ts';
import type { ReadFileSummary } from '../file-store.ts';
import { getRequestExcerpt } from '../request-excerpt.ts';
import type { SessionEntry, SessionSummary } from '../session-store.ts';
import { Interpreter } from './interpreter.ts';
import { findLastActivity, findTurnContext } from './last-turn.ts';
import { enterSegment, readLineage, readSegment, scanRecords } from './lineage.ts';
import { HEAD_CHUNK_BYTES, type RolloutMeta, readHead } from './meta.ts';
import { isArchived, isCompressed } from './rollouts.ts';
import { Timeline } from './timeline.ts';

const TAIL_BYTES = 32 * 1024;
// Without its opening quote, since a search is slow if its first byte is frequent.
const LIMIT_MARKER = '_limit_exceeded"';

export const readCodexSummary: ReadFileSummary = (file, previous) => {
  const start = previous?.summary.firstRequest === undefined ? summarizeStart(file.path) : previous.summary;
  if (!start) return undefined;
  const unreadBytes = start === previous?.summary ? file.byteCount - previous.byteCount + TAIL_BYTES : file.byteCount;
  // A thread resumed in another directory runs there, and only its turn contexts record that.
  const cwd = asString(findTurnContext(file.path, unreadBytes)?.cwd) ?? start.cwd;
  const resumeCwd =
    cwd !== start.resumeCwd && isInside(cwd, start.resumeCwd) && !existsSync(cwd) ? start.resumeCwd : cwd;
  const activity = findLastActivity(file.path, unreadBytes);
  const archived = isArchived(file.path) || undefined;
  return { ...start, cwd, resumeCwd, ...activity, limitResetsAt: readLimitReset(file), archived };
};

function summarizeStart(file: string): SessionSummary | undefined {
  const { meta } = readHead(file);
  if (!meta.id) return undefined;
  const { timeline, request } = readFirstRequest(file, meta);
  const cwd = meta.cwd ?? timeline.state.setting.cwd ?? '';
  const { id, kind, parentId, branch, commit, desktop, startedAt } = meta;
  const firstRequest = request === undefined ? undefined : getRequestExcerpt(request);
  const details = { branch, commit, desktop: desktop || undefined };
  return { id, kind, parentId, firstRequest, resumeCwd: cwd, cwd, lastTurnAt: startedAt, ...details };
}

/** Reads as far as the first request. A subagent's is its task, not its parent's request. */
function readFirstRequest(file: string, meta: RolloutMeta): { timeline: Timeline; request: string | undefined } {
  const timeline = Timeline.begin(meta.id);
  const interpreter = new Interpreter(timeline, meta);
  const { events, state } = timeline;
  const getRequestText = (event: Event): string =>
    event.type === 'request' || event.type === 'goal' || event.type === 'message' || event.type === 'plan'
      ? event.text.trim()
      : '';
  const isFirstRequest = (event: Event): boolean =>
    getRequestText(event) !== '' && !(meta.kind === 'subagent' && event.inherited);
  let checkedCount = 0;
  const shouldStop = (): boolean => {
    if (state.unconfirmed) return false;
    const newEvents = events.slice(Math.max(0, checkedCount - 1));
    checkedCount = events.length;
    return newEvents.some(isFirstRequest);
  };
  for (const segment of readLineage(file, meta).segments) {
    enterSegment(interpreter, segment, meta.id);
    readSegment(interpreter, segment, { shouldStop, chunkBytes: HEAD_CHUNK_BYTES });
    if (events.some(isFirstRequest)) break;
  }
  const first = events.find(isFirstRequest) ?? events.find(getRequestText);
  const hasTurns = events.some(({ type }) => type === 'request' || type === 'reply' || type === 'relay');
  return { timeline, request: first ? getRequestText(first) : hasTurns ? '' : undefined };
}

/** Undefined unless the thread ends at a usage limit. Only old threads are compressed. */
export function readLimitReset(file: SessionEntry): number | undefined {
  if (!hasLimitMarker(file)) return undefined;

  const interpreter = new Interpreter(Timeline.begin(''), readHead(file.path).meta);
  const start = Math.max(0, file.byteCount - TAIL_BYTES);
  scanRecords(file.path, (bytes, offset) => void interpreter.readLine(file.path, offset, bytes), { start });
  const last = interpreter.timeline.events.findLast(({ type }) => type !== 'goal' && type !== 'relay');
  const atLimit = last?.type === 'stop' && last.reason === 'limit';
  return atLimit ? (last.resetsAt ?? 0) : undefined;
}

function hasLimitMarker({ path: file, byteCount }: SessionEntry): boolean {
  const range = { start: Math.max(0, byteCount - TAIL_BYTES), end: byteCount, chunkBytes: TAIL_BYTES };
  return !isCompressed(file) && readRawChunks(file, range).some((chunk) => chunk.includes(LIMIT_MARKER));
}
