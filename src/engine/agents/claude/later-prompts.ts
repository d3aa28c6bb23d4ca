import { asString } from '../../platform/json.ts';
import { scanLines } from '../../platform/lines.ts';
import type { SessionEntry } from '../session-store.ts';
import { parseRecord } from './bytes.ts';
import { parseEntry } from './records.ts';

const TAIL_BYTES = 512 * 1024;

/**
 * The event ids of the prompts recorded after the message with uuid `messageId` ('' for the start of the file).
 * Undefined if the transcript does not contain that message.
 */
export function findLaterPrompts(file: SessionEntry, messageId: string): string[] | undefined {
  const tailStart = messageId ? Math.max(0, file.byteCount - TAIL_BYTES) : 0;
  return scanAfter(file.path, messageId, tailStart) ?? (tailStart > 0 ? scanAfter(file.path, messageId, 0) : undefined);
}

function scanAfter(file: string, messageId: string, start: number): string[] | undefined {
  let promptIds: string[] | undefined = messageId ? undefined : [];
  const visitLine = (line: Buffer, offset: number): void => {
    const record = line.includes(promptIds ? '"user"' : messageId) ? parseRecord(line) : undefined;
    if (!record) return;
    if (!promptIds) promptIds = asString(record.uuid) === messageId ? [] : undefined;
    else if (record.type === 'user' && record.isSidechain !== true) {
      for (const part of parseEntry(record, { offset, length: line.length }).parts) {
        // A compaction can preserve `messageId` as the last message, and the prompts before its summary stay live.
        if (part.type === 'summary') promptIds = [];
        else if (part.type === 'request' && part.via !== 'mid-turn' && part.via !== 'local') promptIds.push(part.id);
      }
    }
  };
  scanLines(file, visitLine, { start });
  return promptIds;
}
