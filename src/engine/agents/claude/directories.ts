import { existsSync } from 'node:fs';
import path from 'node:path';
import type { JsonObject } from '../../platform/json.ts';
import { isInside } from '../../platform/paths.ts';
import { readRecordsFromEnd } from '../../platform/records-from-end.ts';
import type { SessionEntry, SessionSummary } from '../session-store.ts';
import { encodeProjectPath } from './paths.ts';
import { getContentBlocks } from './records.ts';

interface RecordedDirectories {
  readonly firstCwd: string;
  readonly lastCwd: string;
  readonly relocatedCwd: string | undefined;
}

/** `/cd` and a resume in another directory move a session. A `cd` in its shell changes only `cwd`. */
export function resolveDirectories(
  file: SessionEntry,
  { firstCwd, lastCwd: cwd, relocatedCwd }: RecordedDirectories,
  previous: SessionSummary | undefined,
): Pick<SessionSummary, 'cwd' | 'resumeCwd' | 'isRefiled'> {
  const filedUnder = path.basename(path.dirname(file.path));
  const filedCwd = [relocatedCwd, firstCwd, cwd, previous?.resumeCwd].find(
    (directory) => directory && encodeProjectPath(directory) === filedUnder,
  );
  const startCwd = filedCwd ?? relocatedCwd ?? firstCwd;
  const unmoved = { cwd, resumeCwd: startCwd, isRefiled: (!filedCwd && filedUnder.startsWith('-')) || undefined };
  const isNested = isInside(cwd, startCwd);
  if (cwd === startCwd || (isNested && !existsSync(path.join(cwd, '.git')))) return unmoved;

  const marker = `"cwd":${JSON.stringify(startCwd).slice(0, -1)}`;
  const lastAtStart = readRecordsFromEnd(file.path, isNested ? `${marker}"` : marker, file.byteCount).find(
    (record) => typeof record.cwd === 'string' && isInside(record.cwd, startCwd),
  );
  // The transcript was relocated after its last record.
  if (!lastAtStart) return isNested ? unmoved : { ...unmoved, cwd: startCwd };
  return isToolRecord(lastAtStart) ? unmoved : { cwd, resumeCwd: cwd };
}

function isToolRecord(record: JsonObject): boolean {
  return getContentBlocks(record).some(
    ({ type, text }) => type === 'tool_use' || type === 'tool_result' || String(text).startsWith('<bash-'),
  );
}
