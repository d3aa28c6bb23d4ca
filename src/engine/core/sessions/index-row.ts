// Every listing parses the whole index, so a row omits the keys and the repeated values of a `Transcript`.
import type { AgentId } from '../../agents/agent.ts';
import type { SessionSummary } from '../../agents/session-store.ts';
import type { Transcript } from './transcript.ts';

/** Replaces a directory that equals the row's project. */
const PROJECT = '=';

type StoredSummary = { -readonly [Key in keyof SessionSummary]?: SessionSummary[Key] };

export type IndexRow = readonly [
  agent: AgentId,
  path: string,
  revision: string,
  updatedAt: number,
  byteCount: number,
  activeAt: number,
  project: string,
  summary: StoredSummary,
  optionalFields?: Partial<Pick<Transcript, 'key' | 'name' | 'isCwdMissing'>>,
];

export function encodeRow(transcript: Transcript): IndexRow {
  const { agent, path, revision, updatedAt, byteCount, activeAt, project, summary, key, name, isCwdMissing } =
    transcript;
  const omitProject = (directory: string): string => (directory === project ? PROJECT : directory);
  const storedSummary = { ...summary, cwd: omitProject(summary.cwd), resumeCwd: omitProject(summary.resumeCwd) };
  const row = [agent, path, revision, updatedAt, byteCount, activeAt, project, storedSummary] as const;
  return (key ?? name ?? isCwdMissing) === undefined ? row : [...row, { key, name, isCwdMissing }];
}

/** Undefined if `row` is invalid. Reuses its summary, and avoids destructuring, which is slow before optimization. */
export function decodeRow(row: IndexRow | undefined): Transcript | undefined {
  const summary = row?.[7];
  if (!row || summary?.resumeCwd === undefined) return undefined;
  const project = row[6];
  if (summary.cwd === PROJECT) summary.cwd = project;
  if (summary.resumeCwd === PROJECT) summary.resumeCwd = project;
  return {
    agent: row[0],
    path: row[1],
    key: row[8]?.key,
    revision: row[2],
    updatedAt: row[3],
    byteCount: row[4],
    summary: summary as SessionSummary,
    name: row[8]?.name,
    project,
    activeAt: row[5],
    isCwdMissing: row[8]?.isCwdMissing,
  };
}
