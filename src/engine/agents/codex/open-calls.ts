// Updates the events of calls that await their result.
import type { Deferred, Outcome } from '../events.ts';
import { truncateOversizedText } from '../memory-limits.ts';
import { MAX_TRACKED_CALLS, readCall } from './call-start.ts';
import { createDeferredText, Line } from './line.ts';
import { type CallResult, getOutputText } from './results.ts';
import { parseScriptResult } from './scripts.ts';
import { readSpan } from './spans.ts';
import { type Content, type MutableEvent, type OpenCall, type OutputChunk, Timeline } from './timeline.ts';

/** A command that is polled more often retains the output of its latest polls. */
const MAX_CHUNKS = 12;

export function finalizeCall(
  timeline: Timeline,
  line: Line,
  id: string,
  callResult: CallResult,
  output: Deferred,
): void {
  for (const event of getCallEvents(timeline, line, id)) {
    if ('outcome' in event) (event as { outcome: Outcome }).outcome = callResult.outcome;
    if ('output' in event) event.output = output;
    if (event.type === 'command' && callResult.exitCode !== undefined) event.exitCode = callResult.exitCode;
  }
  if (callResult.outcome !== 'running') timeline.open.delete(id);
}

/** `finalizeCall` for an output record, which holds only what was printed since the previous one. */
export function appendOutput(
  timeline: Timeline,
  line: Line,
  id: string,
  callResult: CallResult,
  scriptPart?: OutputChunk['scriptPart'],
): void {
  const call = timeline.open.get(id);
  if (!call) return;
  const chunk = { distance: line.offset - call.offset, length: line.bytes.length, at: line.at, scriptPart };
  call.chunks = [...(call.chunks ?? []).slice(1 - MAX_CHUNKS), chunk];
  call.process ??= callResult.process;
  finalizeCall(timeline, line, id, callResult, createChunkReader(line.file, call.offset, call.chunks));
}

/** A call's events. Those of a call from before the cursor are rebuilt with the same ids. */
export function getCallEvents(timeline: Timeline, line: Line, id: string): MutableEvent[] {
  const call = timeline.open.get(id);
  if (!call || call.events) return call?.events ?? [];
  const replayTimeline = new Timeline({ ...timeline.state, turn: call.turn, count: call.count });
  const record = readCallRecord(line.file, call);
  if (record) readCall(replayTimeline, record);
  call.events = replayTimeline.open.get(id)?.events?.filter((event) => 'outcome' in event) ?? [];
  timeline.events.push(...call.events);
  return call.events;
}

export function readCallRecord(file: string, { offset, length }: OpenCall): Line | undefined {
  return Line.split(file, offset, readSpan(file, offset, length), () => {})[0];
}

/** In place, because `placeholder` may have moved from `Timeline.events` to a batch. */
export function replaceEvent(placeholder: MutableEvent, line: Line, content: Content | undefined): void {
  const { id, inherited, relayed } = placeholder;
  for (const key of Object.keys(placeholder)) Reflect.deleteProperty(placeholder, key);
  Object.assign(placeholder, content, { id, at: line.at }, inherited && { inherited }, relayed && { relayed });
}

export function recordClosedCall({ state }: Timeline, id: string): void {
  state.closed = [...state.closed.slice(1 - MAX_TRACKED_CALLS), id];
}

// A separate function, so that an event's closure retains no parsed record.
function createChunkReader(file: string, callOffset: number, chunks: readonly OutputChunk[]): Deferred {
  const readChunk = ({ distance, length, at, scriptPart }: OutputChunk): string =>
    createDeferredText(file, callOffset + distance, length, at, (payload) =>
      scriptPart ? parseScriptResult(payload, ...scriptPart).text : getOutputText(payload),
    )(true);
  return (isFull) => truncateOversizedText(chunks.map(readChunk).join(''), isFull);
}
