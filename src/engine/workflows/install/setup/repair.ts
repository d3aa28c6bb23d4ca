import { existsSync, rmSync } from 'node:fs';
import { createRuntime, findAgentProgram } from '../../../agents/program.ts';
import { findCapability } from '../../../agents/registry.ts';
import { listSessionHomes } from '../../../core/homes/homes.ts';
import type { OnProgress, Plan, Step } from '../../../core/operations/plan.ts';
import { listSessions } from '../../../core/sessions/list.ts';
import { updateSearchIndex } from '../../../features/search/update.ts';
import type { Context } from '../../../platform/context.ts';
import { listDirectory } from '../../../platform/files.ts';
import { getCachePath } from '../../../platform/paths.ts';
import { buildIrreversibleStep } from './irreversible-step.ts';
import { t } from './messages.ts';
import { buildMigrationStep } from './migration-step.ts';

/** `onProblem` is called for each session that its agent did not migrate. */
export async function planRepair(ctx: Context, onProblem: (line: string) => void): Promise<Plan> {
  const steps: Step[] = [];
  let hasProblems = false;
  const reportProblem = (line: string): void => {
    hasProblems = true;
    onProblem(line);
  };
  // Checks run before each attempt to apply the plan.
  const resetProblems = (): void => {
    hasProblems = false;
  };
  for (const home of listSessionHomes(ctx)) {
    const { agent, dir } = home;
    const migrator = findCapability(agent, 'migrator');
    if (!migrator || !existsSync(dir) || !findAgentProgram(ctx, agent)) continue;
    const sessionIds = await migrator.listOutdatedIds(ctx, createRuntime(ctx, home));
    if (sessionIds.length === 0) continue;
    const migration = { agent, homeDirectory: dir, sessionIds, attachmentDirectory: crypto.randomUUID() };
    steps.push(buildMigrationStep(ctx, migration, reportProblem));
  }
  return {
    kind: 'repair',
    summary: t.repair,
    steps: [...steps, { ...buildIrreversibleStep(t.rebuildIndex, rebuildIndexes), check: resetProblems }],
    isIncomplete: () => hasProblems,
  };
}

// The rest of the cache, such as the history of usage, cannot be rebuilt from the transcripts.
function rebuildIndexes(ctx: Context, onProgress: OnProgress): void {
  for (const { name } of listDirectory(getCachePath(ctx))) {
    if (name.includes('.sqlite')) rmSync(getCachePath(ctx, name), { recursive: true, force: true });
  }
  updateSearchIndex(ctx, listSessions(ctx, { kind: 'any' }), (progress) =>
    onProgress({ label: t.rebuildIndex, ...progress }),
  );
}
