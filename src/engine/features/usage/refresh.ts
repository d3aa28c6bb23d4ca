import type { Context } from '../../platform/context.ts';
import { isUnwritable } from '../../platform/errors.ts';
import { readCachedUsage } from './cache.ts';
import { collectFromFiles, listTranscripts, type Transcript } from './collect.ts';
import { listDuePolls } from './poll-schedule.ts';
import { readUsageSettings } from './settings.ts';
import type { UsageSnapshot } from './snapshot.ts';

/**
 * Brings the cache up to date and returns it. Files are read every time. An agent is polled only when its data is
 * older than the poll interval, or with `force`; never twice in that interval by any process, nor during a back-off.
 * A source that fails keeps its last snapshot: see `readPollStates`. Passing `sessions` avoids listing them again.
 */
export async function refreshUsage(
  ctx: Context,
  { force = false, sessions }: { readonly force?: boolean; readonly sessions?: readonly Transcript[] } = {},
): Promise<UsageSnapshot[]> {
  const settings = readUsageSettings(ctx);
  collectFromFiles(ctx, settings, sessions ?? (force ? listTranscripts(ctx) : undefined));
  const snapshots = readCachedUsage(ctx, settings);
  if (listDuePolls(ctx, settings, force ? [] : snapshots).length === 0) return snapshots;
  const { runDuePolls } = await import('./poll.ts');
  await runDuePolls(ctx, settings, force ? [] : snapshots).catch((error) => {
    // A poll that cannot be recorded is skipped, since it could not be rate-limited.
    if (!isUnwritable(error)) throw error;
  });
  return readCachedUsage(ctx, settings);
}
