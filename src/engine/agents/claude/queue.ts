import { asString, type JsonObject } from '../../platform/json.ts';
import type { ByteRange, Entry, Part } from './entry.ts';
import { parsePromptParts } from './prompts.ts';
import { getEventMetadata } from './records.ts';

interface QueuedMessage {
  readonly text: string;
  /** Emptied when another record turns out to hold the message. */
  parts: readonly Part[];
  readonly ranges: ByteRange[];
  absorbed: boolean;
}

/** Bounds the queue when dequeue records are missing from the transcript. */
const MAX_QUEUED = 50;
/** A slash command, or the notice that Claude Code queues when a background task starts. */
const NOT_A_MESSAGE = /^\/[\w:-]+(?:\s|$)|^\{"task_id":/;

/** Finds messages typed mid-turn that some versions record only as operations on their queue. */
export class MessageQueue {
  private queued: QueuedMessage[] = [];

  /** The records that an incremental read must replay to restore this queue. */
  get ranges(): ByteRange[] {
    return this.queued.flatMap(({ ranges }) => ranges);
  }

  applyOperation(record: JsonObject, range: ByteRange): void {
    const text = asString(record.content);
    if (record.operation === 'enqueue') {
      const metadata = getEventMetadata(record, `queued-${asString(record.timestamp) ?? range.offset}`);
      const parts = text && !NOT_A_MESSAGE.test(text) ? parsePromptParts(text, metadata, 'mid-turn') : [];
      this.queued = [...this.queued.slice(-MAX_QUEUED), { text: text ?? '', parts, ranges: [range], absorbed: false }];
      return;
    }
    const dequeued = this.queued.find((message) => !message.absorbed && (text === undefined || message.text === text));
    if (dequeued && record.operation === 'remove' && (record.reason ?? 'absorbed_mid_turn') === 'absorbed_mid_turn') {
      dequeued.absorbed = true;
      dequeued.ranges.push(range);
    } else
      this.queued = this.queued.filter(
        (message) => message.absorbed || (message !== dequeued && record.operation !== 'popAll'),
      );
  }

  /** The messages delivered to the model before `entry` that no other record contains. */
  deliver(entry: Entry): Part[] {
    if (this.queued.length === 0) return [];
    if (entry.messageId === undefined) {
      const entryText = getFirstPartText(entry.parts);
      const recorded = entryText
        ? this.queued.find((message) => getFirstPartText(message.parts) === entryText)
        : undefined;
      if (recorded) {
        recorded.parts = [];
        recorded.ranges.push(entry);
      }
      return [];
    }
    const unrecorded = this.queued.filter((message) => message.absorbed).flatMap((message) => message.parts);
    this.queued = this.queued.filter((message) => !message.absorbed);
    return unrecorded;
  }
}

function getFirstPartText([part]: readonly Part[]): string | undefined {
  if (part && 'text' in part) return part.text;
  return part && 'detail' in part ? part.detail : undefined;
}
