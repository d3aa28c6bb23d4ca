import { asNumber, asObject, asString, isObject, type JsonObject, parseObject } from '../../platform/json.ts';
import { parseTime } from '../../platform/time.ts';
import type { Deferred } from '../events.ts';
import { truncateOversizedText } from '../memory-limits.ts';
import { readSpan } from './spans.ts';

/** Enough for the envelope, the ids and the first words of an output. */
export const HEAD_BYTES = 420;

const ENVELOPE =
  /^\{"timestamp":"([^"]*)",(?:"ordinal":(\d+),)?"type":"(?:(event_msg|response_item)","payload":\{"type":"(\w+)"|(?!event_msg|response_item)(\w+)")/;
const RECORD_START = Buffer.from('{"timestamp":"');
const CLOSING_BRACE = 125;

/** One record of a rollout in any layout. Its type is read from the first bytes, and the rest parsed only on demand. */
export class Line {
  /** "event_msg", "response_item", or '' for a record that is its own type. */
  family = '';
  type = '';
  timestamp = '';
  ordinal: number | undefined;
  /** The first bytes as Latin-1. Empty if the record does not match `ENVELOPE`, and so is already parsed. */
  head = '';
  /** Parsing it failed. */
  isCorrupt = false;
  #payload: JsonObject | undefined;
  readonly file: string;
  readonly offset: number;
  /** Valid only while the line is being visited. */
  readonly bytes: Buffer;

  constructor(file: string, offset: number, bytes: Buffer) {
    this.file = file;
    this.offset = offset;
    this.bytes = bytes;
  }

  /** The records in one line of a file: one, or those recovered from a corrupt line, which calls `onCorrupt`. */
  static split(file: string, offset: number, bytes: Buffer, onCorrupt: () => void): Line[] {
    const line = new Line(file, offset, bytes);
    const looksComplete = bytes[bytes.length - 1] === CLOSING_BRACE && bytes.indexOf(RECORD_START, 1) === -1;
    if ((looksComplete && line.#parseHead()) || line.#parse()) return [line];
    if (!bytes.some((byte) => byte > 32 || byte === 0)) return [];
    onCorrupt();
    const recovered: Line[] = [];
    for (let start = bytes.indexOf(RECORD_START); start !== -1;) {
      const next = bytes.indexOf(RECORD_START, start + 1);
      const chunk = bytes.subarray(start, next === -1 ? undefined : next);
      const part = new Line(file, offset + start, chunk.subarray(0, chunk.lastIndexOf(CLOSING_BRACE) + 1));
      if (part.#parse()) recovered.push(part);
      start = next;
    }
    return recovered;
  }

  get at(): number | undefined {
    return parseTime(this.timestamp);
  }

  get payload(): JsonObject {
    this.#payload ??= this.#parsePayload(this.bytes.toString());
    return this.#payload;
  }

  /** The payload without the large fields from key `from` up to key `upTo`. A bare key cannot occur inside a string. */
  parsePayloadWithout(from: string, upTo: string): JsonObject {
    const start = this.#payload ? -1 : this.bytes.indexOf(`"${from}":`);
    const end = start === -1 ? -1 : this.bytes.lastIndexOf(`"${upTo}":`);
    const partialRecord =
      end > start && parseObject(this.bytes.toString('utf8', 0, start) + this.bytes.toString('utf8', end));
    return partialRecord ? asObject(partialRecord.payload) : this.payload;
  }

  /** The payload up to its large field `key`. */
  parsePayloadBefore(key: string): JsonObject {
    const end = this.#payload ? -1 : this.bytes.indexOf(`,"${key}":`);
    const partialRecord = end !== -1 && parseObject(`${this.bytes.toString('utf8', 0, end)}}}`);
    return partialRecord ? asObject(partialRecord.payload) : this.payload;
  }

  /** Lazily applies `extract` to this record. The text is empty if the record is no longer at `offset`. */
  defer(extract: (payload: JsonObject) => string): Deferred {
    return createDeferredText(this.file, this.offset, this.bytes.length, this.at, extract);
  }

  #parseHead(): boolean {
    const head = this.bytes.toString('latin1', 0, HEAD_BYTES);
    const match = ENVELOPE.exec(head);
    if (!match) return false;
    this.head = head;
    this.timestamp = match[1] ?? '';
    this.ordinal = match[2] === undefined ? undefined : Number(match[2]);
    this.family = match[3] ?? '';
    this.type = match[4] ?? match[5] ?? '';
    return true;
  }

  #parse(): boolean {
    const record = parseRecord(this.bytes);
    if (!record) return false;
    const type = asString(record.type) ?? '';
    this.timestamp = asString(record.timestamp) ?? '';
    this.ordinal = asNumber(record.ordinal);
    this.#payload = getRecordPayload(record);
    if (isObject(record.payload)) {
      this.family = type === 'event_msg' || type === 'response_item' ? type : '';
      this.type = this.family ? (asString(record.payload.type) ?? '') : type;
    } else {
      // The oldest layout: a header with an id, then bare response items between state markers.
      this.family = type ? 'response_item' : '';
      this.type = type || (asString(record.record_type) ?? (record.id && record.timestamp ? 'session_meta' : ''));
    }
    return true;
  }

  #parsePayload(text: string): JsonObject {
    const record = parseObject(text);
    this.isCorrupt = !record;
    return asObject(record?.payload);
  }
}

function parseRecord(bytes: Buffer): JsonObject | undefined {
  return parseObject(new TextDecoder().decode(bytes));
}

function getRecordPayload(record: JsonObject): JsonObject {
  return isObject(record.payload) ? record.payload : record;
}

// Outside Line, so that the closure retains no buffer and no slice of a line's text.
export function createDeferredText(
  file: string,
  offset: number,
  length: number,
  at: number | undefined,
  extract: (payload: JsonObject) => string,
): Deferred {
  return (isFull) => {
    try {
      const record = parseRecord(readSpan(file, offset, length));
      return record && parseTime(record.timestamp) === at
        ? truncateOversizedText(extract(getRecordPayload(record)), isFull)
        : '';
    } catch {
      return '';
    }
  };
}
