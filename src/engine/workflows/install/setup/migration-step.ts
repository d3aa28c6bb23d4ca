import path from 'node:path';
import * as z from 'zod/mini';
import type { AgentId } from '../../../agents/agent.ts';
import type { SessionBackup, SessionMigrator } from '../../../agents/migrator.ts';
import { createRuntime } from '../../../agents/program.ts';
import { getAgentLabel, listAgentsWith, loadCapability } from '../../../agents/registry.ts';
import { buildHome } from '../../../core/homes/homes.ts';
import { getFinishedDirectory } from '../../../core/operations/paths.ts';
import { buildStep, type Step, type StepKind, type StepState } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { abbreviateHome } from '../../../platform/paths.ts';
import { t } from './messages.ts';

export interface Migration {
  readonly agent: AgentId;
  readonly homeDirectory: string;
  readonly sessionIds: string[];
  /** The backup's name in `operations/attachments/`. Pruning finds it by this key. */
  readonly attachmentDirectory: string;
  /** Set on the step that restores the backups. */
  readonly isRestore?: boolean;
}

export const migrationKind: StepKind<Migration> = {
  name: 'session-migration',
  schema: z.object({
    agent: z.enum(listAgentsWith('migrator')),
    homeDirectory: z.string(),
    sessionIds: z.array(z.string()),
    attachmentDirectory: z.uuid(),
    isRestore: z.optional(z.boolean()),
  }),
  cleanUp: (migration, ctx) =>
    loadMigrator(migration).removeTemporaryCopies(migration.homeDirectory, getBackupDirectory(ctx, migration)),
  async undo(ctx, migration): Promise<Step[]> {
    const appliedState = migration.isRestore ? 'original' : 'migrated';
    const backups = await readBackups(ctx, migration);
    const sessionIds = backups.filter(({ state }) => state === appliedState).map(({ sessionId }) => sessionId);
    if (sessionIds.length === 0) return [];
    return [(migration.isRestore ? buildMigrationStep : buildRestoreStep)(ctx, { ...migration, sessionIds })];
  },
  async readState(ctx, migration): Promise<StepState> {
    const states = new Set((await readBackups(ctx, migration)).map(({ state }) => state));
    if (states.has(migration.isRestore ? 'original' : 'migrated')) return 'applied';
    return states.has('modified') && !migration.isRestore ? 'modified' : 'reverted';
  },
};

/** Backs up the sessions and has the agent migrate them. `onProblem` is called for each one that it skips. */
export function buildMigrationStep(ctx: Context, migration: Migration, onProblem?: (line: string) => void): Step {
  const { agent, homeDirectory, sessionIds } = migration;
  const label = getAgentLabel(agent);
  const summary = t.migrate(label, sessionIds.length, abbreviateHome(ctx, homeDirectory));
  return buildStep(migrationKind, summary, { ...migration, isRestore: undefined }, async () => {
    const backupDirectory = getBackupDirectory(ctx, migration);
    const runtime = createRuntime(ctx, buildHome(ctx, agent, '', homeDirectory));
    const skipped = await loadMigrator(migration).migrateSessions(ctx, runtime, sessionIds, backupDirectory);
    for (const { sessionId, status, reason } of skipped) onProblem?.(t.notMigrated(label, sessionId, reason ?? status));
  });
}

function buildRestoreStep(ctx: Context, migration: Migration): Step {
  const { agent, homeDirectory, sessionIds } = migration;
  const label = getAgentLabel(agent);
  const check = (): void => {
    const openId = loadMigrator(migration)
      .listLockedIds(homeDirectory)
      .find((sessionId) => sessionIds.includes(sessionId));
    if (openId) throw new UserError(t.threadOpen(label, openId), t.quitAgent(label));
  };
  const apply = async (): Promise<void> => {
    const backups = await readBackups(ctx, migration);
    check();
    for (const backup of backups) backup.restore();
  };
  const summary = t.restoreThreads(sessionIds.length, abbreviateHome(ctx, homeDirectory));
  return { ...buildStep(migrationKind, summary, { ...migration, isRestore: true }, apply), check };
}

function readBackups(ctx: Context, migration: Migration): Promise<SessionBackup[]> {
  return loadMigrator(migration).readBackups(
    migration.homeDirectory,
    migration.sessionIds,
    getBackupDirectory(ctx, migration),
  );
}

function loadMigrator({ agent }: Migration): SessionMigrator {
  return loadCapability(agent, 'migrator');
}

function getBackupDirectory(ctx: Context, { attachmentDirectory }: Migration): string {
  return path.join(getFinishedDirectory(ctx), 'attachments', attachmentDirectory);
}
