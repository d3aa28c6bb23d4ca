// Each Claude Code process writes its state to sessions/PID.json.

import path from 'node:path';
import { listDirectory, tryReadObject } from '../../platform/files.ts';
import { asNumber, type JsonObject } from '../../platform/json.ts';
import { readStartTimes } from '../../platform/process-table.ts';
import { isAlive } from '../../platform/programs.ts';

export interface ProcessRecord extends JsonObject {
  readonly pid: number;
  readonly sessionId: string;
  readonly file: string;
}

export function getLiveDirectory(configDir: string): string {
  return path.join(configDir, 'sessions');
}

/** The records of the running processes. A record remains after a kill, and its pid may have been reused. */
export function listProcessRecords(configDir: string): ProcessRecord[] {
  const directory = getLiveDirectory(configDir);
  const records = listDirectory(directory)
    .filter(({ name }) => /^\d+\.json$/.test(name))
    .map(({ name }) => path.join(directory, name))
    .map((file): JsonObject => ({ ...tryReadObject(file), file }))
    .filter(
      (record): record is ProcessRecord => typeof record.sessionId === 'string' && isAlive(asNumber(record.pid) ?? 0),
    );
  const startTimes = readStartTimes(records.map(({ pid }) => pid));
  const normalizeTime = (time: unknown): string => String(time).trim().replace(/\s+/g, ' ');
  return records.filter(({ pid, procStart }) => {
    if (!startTimes) return true;
    const startTime = startTimes.get(pid);
    return startTime !== undefined && normalizeTime(procStart ?? startTime) === normalizeTime(startTime);
  });
}

export function isSessionOpen(configDir: string | undefined, sessionId: string): boolean {
  return configDir !== undefined && listProcessRecords(configDir).some((record) => record.sessionId === sessionId);
}

/** Whether the Claude Code process `pid` is between turns. False if it reports no status. */
export function isIdle(configDir: string, pid: number): boolean {
  return readProcessRecord(configDir, pid).status === 'idle';
}

/** The status record that the Claude Code process `pid` writes. */
export function readProcessRecord(configDir: string, pid: number): JsonObject {
  return tryReadObject(path.join(getLiveDirectory(configDir), `${pid}.json`));
}
