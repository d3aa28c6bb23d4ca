// Most of a transcript is tool output, images and request logs. These functions skip them without parsing.

import { ignoreErrors } from '../../platform/files.ts';
import { type JsonObject, parseObject } from '../../platform/json.ts';
import { readBytes } from '../../platform/lines.ts';
import type { ByteRange, Entry } from './entry.ts';

const RECORD_START = Buffer.from('{"parentUuid":');
const MESSAGE_END = Buffer.from(']},"');
const OBJECT_START = Buffer.from('{"');
const IMAGE_SOURCE = Buffer.from('"type":"base64"');
const IMAGE_DATA = Buffer.from('"data":"');
/** The end of `"backgroundTaskId"`. A search is several times faster if the first byte is rare. */
const BACKGROUND_TASK_KEY = Buffer.from('TaskId"');
const POLL_START = /^<(?:retrieval_)?status>/;
const QUOTE = 34;
const OPENING_BRACE = 123;
const CLOSING_BRACE = 125;

/** Below these sizes, a full parse is as fast. */
const LARGE_RESULT_BYTES = 1500;
const LARGE_IMAGE_BYTES = 32 * 1024;

// A bare quote cannot occur inside a JSON string, so these match only the record's own structure.
const RESULT_HEAD =
  /^\{"parentUuid":"([\w-]+)","isSidechain":(true|false),(?:"\w+":"[^"]*",)*"type":"user","message":\{"role":"user","content":\[\{(?:"tool_use_id":"([\w-]+)",)?"type":"tool_result","content":(?:"|\[\{"type":"text","text":"|\[\{"type":"image","source":\{")/;
const RESULT_END =
  /["\]](?:,"is_error":(true|false))?(?:,"tool_use_id":"([\w-]+)")?\}\]\},"(?:uuid":"([\w-]+)"|toolUseResult")/;
const TRAILING_UUID = /,"uuid":"([\w-]+)"(?:,"\w+":"[^"]*")*\}$/;

/** The record's `type` if that is its first key, as in records outside the chain. */
export function parseLeadingType(line: Buffer): string | undefined {
  if (line[2] !== 116) return undefined;
  return /^\{"type":"([\w-]+)"/.exec(line.toString('latin1', 0, 48))?.[1];
}

/** The entry for a large record with one tool result in a supported layout. Undefined if `line` needs a full parse. */
export function parsePartialResult(line: Buffer, offset: number): Entry | undefined {
  const { length } = line;
  if (length < LARGE_RESULT_BYTES || line[length - 1] !== CLOSING_BRACE) return undefined;
  const head = RESULT_HEAD.exec(line.toString('latin1', 0, 420));
  if (!head || isBackgroundResult(line, head[0].length)) return undefined;
  const end = line.indexOf(MESSAGE_END, head[0].length);
  const nextObject = line.indexOf(OBJECT_START, head[0].length);
  // Another object inside the message is a second block, and another record start indicates a partial write.
  if (end === -1 || (nextObject !== -1 && (nextObject < end || line.includes(RECORD_START, nextObject)))) {
    return undefined;
  }
  const closing = RESULT_END.exec(line.toString('latin1', end - 96, end + 56));
  const uuid = closing && (closing[3] ?? TRAILING_UUID.exec(line.toString('latin1', length - 420))?.[1]);
  const callId = head[3] ?? closing?.[2];
  if (!uuid || !callId) return undefined;
  const result = { type: 'result', callId, failed: closing[1] === 'true', offset, length } as const;
  return {
    // Copied, because a regex match retains its entire input string.
    uuid: JSON.parse(`"${uuid}"`) as string,
    parentUuid: head[1],
    sidechain: head[2] === 'true',
    messageId: undefined,
    parts: [result],
    offset,
    length,
  };
}

/** Whether the result starts or polls a background task. Its text starts at `textOffset`. */
function isBackgroundResult(line: Buffer, textOffset: number): boolean {
  return (
    POLL_START.test(line.toString('latin1', textOffset, textOffset + 20)) ||
    line.includes(BACKGROUND_TASK_KEY, -LARGE_RESULT_BYTES)
  );
}

/** A line's record, without the data of its images. */
export function parseRecord(line: Buffer): JsonObject | undefined {
  // A failed parse is slow, and a corrupt file can have a million lines.
  if (line[line.length - 1] !== CLOSING_BRACE && !line.includes(CLOSING_BRACE)) return undefined;
  if (line.length < LARGE_IMAGE_BYTES) return parseObject(line.toString());
  let text = '';
  let from = 0;
  for (let source = line.indexOf(IMAGE_SOURCE); source !== -1; source = line.indexOf(IMAGE_SOURCE, from)) {
    const key = line.subarray(source, source + 80).indexOf(IMAGE_DATA);
    const data = key === -1 ? source + IMAGE_SOURCE.length : source + key + IMAGE_DATA.length;
    text += line.toString('utf8', from, data);
    from = key === -1 ? data : Math.max(data, line.indexOf(QUOTE, data));
  }
  return parseObject(text + line.toString('utf8', from));
}

/** The offset of a complete record in an unparsable `line`: after a truncated record, NUL bytes or a BOM. */
export function findRecoveryOffset(line: Buffer): number {
  const recordStart = line.lastIndexOf(RECORD_START);
  return recordStart > 0 ? recordStart : line.indexOf(OPENING_BRACE, line.lastIndexOf(0) + 1);
}

/** Rereads a record. Empty if `file` was deleted or modified. */
export function readRecordAt(file: string, { offset, length }: ByteRange): JsonObject {
  return ignoreErrors(() => parseRecord(readBytes(file, offset, length))) ?? {};
}
