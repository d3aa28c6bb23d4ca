import type { Context } from '../platform/context.ts';
import type { AgentRuntime } from './agent.ts';

export interface MigrationOutcome {
  readonly sessionId: string;
  /** The agent's status value, such as `migrated` or `failed`. */
  readonly status: string;
  readonly reason: string | undefined;
}

export interface SessionBackup {
  readonly sessionId: string;
  /** `modified`: migrated, and since continued, forked or left with no backup, so a restore would lose work. */
  readonly state: 'original' | 'migrated' | 'modified';
  restore(): void;
}

/** Converts sessions from an agent's older storage format, through the agent's own command. */
export interface SessionMigrator {
  listOutdatedIds(ctx: Context, runtime: AgentRuntime): Promise<string[]>;
  /** Backs up and migrates `sessionIds`. Returns those that the agent skipped. */
  migrateSessions(
    ctx: Context,
    runtime: AgentRuntime,
    sessionIds: readonly string[],
    backupDirectory: string,
  ): Promise<MigrationOutcome[]>;
  readBackups(homeDirectory: string, sessionIds: readonly string[], backupDirectory: string): Promise<SessionBackup[]>;
  /** The sessions that a running agent has open. */
  listLockedIds(homeDirectory: string): string[];
  removeTemporaryCopies(homeDirectory: string, backupDirectory: string): void;
}
