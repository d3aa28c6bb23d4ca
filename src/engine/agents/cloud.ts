import type { Context } from '../platform/context.ts';
import type { JsonObject } from '../platform/json.ts';
import { asString } from '../platform/json.ts';
import type { AgentRuntime } from './agent.ts';

/** For each page of a listing, and of a session. */
export const LIST_TIMEOUT_MS = 20_000;
export const READ_TIMEOUT_MS = 30_000;

/** A session or task that runs on the vendor's machines. Its text is not yet redacted. */
export interface CloudEntry {
  readonly id: string;
  readonly title: string;
  readonly status: string;
  /** Epoch milliseconds; 0 when unknown. */
  readonly updatedAt: number;
  /** "owner/name", or only the name. */
  readonly repository?: string;
}

export interface Unavailable {
  readonly unavailable: 'signed-out' | 'unsupported' | 'failed';
  /** The agent's error message. */
  readonly detail: string;
}

/** A local copy of one cloud entry, as a transcript that the agent's reader understands. */
export interface CopyRequest {
  readonly entry: CloudEntry;
  /** The session id and working directory of the copy. */
  readonly id: string;
  readonly cwd: string;
  /** Where the last read stopped, from `CopyProgress.cursor`. */
  readonly cursor?: string;
  /** The records of the copy so far. */
  readonly known: readonly JsonObject[];
}

export interface CopyProgress {
  /** To append to the copy. */
  readonly records: readonly object[];
  readonly cursor?: string;
}

/** Read-only access to one agent's cloud sessions, through its CLI. */
export interface Cloud {
  list(ctx: Context, home: AgentRuntime, tempDir: string): Promise<CloudEntry[] | Unavailable>;
  read(ctx: Context, home: AgentRuntime, tempDir: string, request: CopyRequest): Promise<CopyProgress | Unavailable>;
  /** The transcript path for `id`, relative to a home. */
  getCopyPath(id: string): string;
}

/** Empty for an invalid id: ids are used in command lines and file names, so any other format is rejected. */
export function parseCloudEntry(
  { id, title, status, updated_at }: JsonObject,
  repository: string | undefined,
): CloudEntry[] {
  if (typeof id !== 'string' || !/^\w[\w.-]{0,119}$/.test(id)) return [];
  const updatedAt = parseCloudTime(updated_at);
  return [{ id, title: asString(title) || id, status: asString(status) ?? '', updatedAt, repository }];
}

/** Epoch milliseconds from ISO text, seconds or milliseconds. */
function parseCloudTime(value: unknown): number {
  const time = typeof value === 'number' ? (value < 1e11 ? value * 1000 : value) : Date.parse(String(value));
  return time > 0 && time < 1e14 ? Math.round(time) : 0;
}
