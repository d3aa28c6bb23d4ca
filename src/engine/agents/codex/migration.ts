import type { Context } from '../../platform/context.ts';
import { asArray, asObject, asString, parseObject } from '../../platform/json.ts';
import { MINUTE } from '../../platform/time.ts';
import type { AgentRuntime } from '../agent.ts';
import type { MigrationOutcome, SessionMigrator } from '../migrator.ts';
import { withAppServer } from './app-server.ts';
import { backUpThreads, readBackups, recordMigration, removeTemporaryCopies } from './rollout-backups.ts';
import { listLockedThreads } from './thread-locks.ts';

const TIMEOUT_MS = 30 * MINUTE;
const THREADS_PER_RUN = 200;

export const codexMigrator: SessionMigrator = {
  listOutdatedIds: listThreadsToMigrate,
  async migrateSessions(ctx, runtime, threadIds, backupDirectory): Promise<MigrationOutcome[]> {
    backUpThreads(runtime.dir, threadIds, backupDirectory);
    const skipped = await migrateThreads(ctx, runtime, threadIds);
    await recordMigration(runtime.dir, threadIds, backupDirectory);
    return skipped;
  },
  readBackups,
  listLockedIds: listLockedThreads,
  removeTemporaryCopies,
};

/** The threads that are still in Codex's older history layout. None when this Codex has no migration. */
async function listThreadsToMigrate(ctx: Context, home: AgentRuntime): Promise<string[]> {
  const outcomes = await runMigration(ctx, home, []);
  return outcomes.filter(({ status }) => status === 'eligible').map(({ sessionId }) => sessionId);
}

/** Has Codex migrate `threads`, and returns those that it did not. */
async function migrateThreads(
  ctx: Context,
  home: AgentRuntime,
  threads: readonly string[],
): Promise<MigrationOutcome[]> {
  // The migration fails on a thread that Codex has not indexed yet, and reading one indexes it.
  await withAppServer(ctx, home, async (call) => {
    for (const threadId of threads) await call('thread/read', { threadId }).catch(() => {});
  });
  const outcomes = new Map<string, MigrationOutcome>();
  for (let start = 0; start < threads.length; start += THREADS_PER_RUN) {
    const threadArguments = threads.slice(start, start + THREADS_PER_RUN).flatMap((thread) => ['--thread', thread]);
    for (const outcome of await runMigration(ctx, home, ['--apply', ...threadArguments]))
      outcomes.set(outcome.sessionId, outcome);
  }
  return threads
    .map((thread) => outcomes.get(thread) ?? { sessionId: thread, status: 'failed', reason: undefined })
    .filter(({ status }) => status !== 'migrated' && status !== 'already_paginated');
}

// It exits 1 when any thread fails, and still reports each.
async function runMigration(ctx: Context, home: AgentRuntime, args: readonly string[]): Promise<MigrationOutcome[]> {
  const argv = [home.getProgram(), 'migrate-rollouts', '--json', ...args];
  const { stdout } = await ctx.run(argv, { cwd: ctx.home, env: home.processEnv, timeoutMs: TIMEOUT_MS });
  return asArray(parseObject(stdout)?.outcomes)
    .map(asObject)
    .map((outcome) => ({
      sessionId: String(outcome.thread_id),
      status: String(outcome.status),
      reason: asString(outcome.failure_reason),
    }));
}
