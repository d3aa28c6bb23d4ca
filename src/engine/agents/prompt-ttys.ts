// Under a daemon a prompt hook has no tty, but the user has just typed the prompt on one. The hook records the candidates.
import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../platform/context.ts';
import { ignoreErrors, listDirectory, readText, statFile } from '../platform/files.ts';
import { getCachePath } from '../platform/paths.ts';
import { listTtysWithInput } from '../platform/tty-input.ts';
import { tryWriteFile } from '../platform/write.ts';

export interface PromptTtys {
  /** When the session's last prompt was submitted, in epoch milliseconds. */
  readonly promptedAt: number;
  readonly ttys: readonly string[];
}

/** The time from the Enter key to the hook's start. */
const HOOK_DELAY_MS = 2000;
const MAX_AGE_MS = 7 * 24 * 3_600_000;

export function recordPromptTtys(ctx: Context, sessionId: string): void {
  const ttys = listTtysWithInput(ctx, Date.now() - HOOK_DELAY_MS);
  if (ttys.length === 0) return;
  const file = getRecordFile(ctx, sessionId);
  if (!statFile(file)) ignoreErrors(() => pruneRecords(path.dirname(file)));
  tryWriteFile(file, ttys.join('\n'));
}

export function readPromptTtys(ctx: Context, sessionId: string): PromptTtys | undefined {
  const file = statFile(getRecordFile(ctx, sessionId));
  return file && { promptedAt: file.mtimeMs, ttys: readText(file.path)?.split('\n') ?? [] };
}

function pruneRecords(directory: string): void {
  for (const { name } of listDirectory(directory)) {
    const file = statFile(path.join(directory, name));
    if (file && Date.now() - file.mtimeMs > MAX_AGE_MS) rmSync(file.path, { force: true });
  }
}

function getRecordFile(ctx: Context, sessionId: string): string {
  return getCachePath(ctx, 'prompt-ttys', `${encodeURIComponent(sessionId)}.txt`);
}
