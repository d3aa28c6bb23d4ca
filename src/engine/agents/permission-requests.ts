// For an agent that reports a permission prompt only to a hook: the time of each session's last one, as a file's time.
import type { Context } from '../platform/context.ts';
import { statFile } from '../platform/files.ts';
import { getCachePath } from '../platform/paths.ts';
import { tryWriteFile } from '../platform/write.ts';

export function recordPermissionRequest(ctx: Context, sessionId: string): void {
  tryWriteFile(getRecordFile(ctx, sessionId), '');
}

/** In epoch milliseconds. */
export function readPermissionRequestTime(ctx: Context, sessionId: string): number | undefined {
  return statFile(getRecordFile(ctx, sessionId))?.mtimeMs;
}

function getRecordFile(ctx: Context, sessionId: string): string {
  return getCachePath(ctx, 'permission-requests', encodeURIComponent(sessionId));
}
