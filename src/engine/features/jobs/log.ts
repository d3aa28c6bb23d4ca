import { appendFileSync } from 'node:fs';
import type { Context } from '../../platform/context.ts';
import { ignoreMissing, statFile } from '../../platform/files.ts';
import { parseObject } from '../../platform/json.ts';
import { scanLines } from '../../platform/lines.ts';
import { toSafeText } from '../../platform/safe-text.ts';
import { truncateText } from '../../platform/text.ts';
import type { LogEntry } from './job.ts';
import { t } from './messages.ts';
import { getJobFile } from './store.ts';

export const MAX_ENTRY_LENGTH = 4000;
const MAX_LOG_BYTES = 5_000_000;
const TAIL_BYTES = 512 * 1024;

/** Past the size limit only notes are appended: Claude reads them from the log, and their number is limited. */
export function appendLog(ctx: Context, id: string, kind: LogEntry['kind'], text: string): void {
  const file = getJobFile(ctx, id, 'log.jsonl');
  const size = statFile(file)?.size ?? 0;
  if (size >= MAX_LOG_BYTES && kind !== 'note') return;
  const formatEntry = (entry: Omit<LogEntry, 'at'>): string => `${JSON.stringify({ at: ctx.now(), ...entry })}\n`;
  let lines = formatEntry({ kind, text: truncateText(toSafeText(text).trim(), MAX_ENTRY_LENGTH) });
  if (size < MAX_LOG_BYTES && size + Buffer.byteLength(lines) >= MAX_LOG_BYTES)
    lines += formatEntry({ kind: 'notice', text: t.logLimit(MAX_LOG_BYTES / 1_000_000) });
  appendFileSync(file, lines, { mode: 0o600 });
}

/** The entries from byte `start` on, and the offset of the next read. */
export function readLog(ctx: Context, id: string, start: number): { entries: LogEntry[]; end: number } {
  const entries: LogEntry[] = [];
  const visitLine = (line: Buffer): void => {
    const entry = parseObject(line.toString());
    if (typeof entry?.text === 'string') entries.push(entry as unknown as LogEntry);
  };
  const scan = ignoreMissing(() =>
    scanLines(getJobFile(ctx, id, 'log.jsonl'), visitLine, { start, chunkBytes: 64 * 1024 }),
  );
  return { entries, end: scan?.end ?? start };
}

/** A job's latest progress, oldest first. Reads at most `TAIL_BYTES`, so it can run on every render. */
export function readLogTail(ctx: Context, id: string): LogEntry[] {
  const size = statFile(getJobFile(ctx, id, 'log.jsonl'))?.size ?? 0;
  return readLog(ctx, id, Math.max(0, size - TAIL_BYTES)).entries;
}
