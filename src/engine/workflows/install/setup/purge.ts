import { existsSync, lstatSync, rmdirSync, rmSync } from 'node:fs';
import { AGENT_IDS } from '../../../agents/registry.ts';
import { listAgentHomes } from '../../../core/homes/homes.ts';
import type { Plan } from '../../../core/operations/plan.ts';
import { listJobs } from '../../../features/jobs/jobs.ts';
import { removeWorktree } from '../../../features/jobs/worktree.ts';
import { getConfigPath } from '../../../platform/config.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { listDirectory } from '../../../platform/files.ts';
import {
  abbreviateHome,
  canonicalizePath,
  getCachePath,
  getCcxHome,
  getDataPath,
  isInside,
} from '../../../platform/paths.ts';
import { buildIrreversibleStep } from './irreversible-step.ts';
import { t } from './messages.ts';

/** Adds the purge to `uninstall`. The data directory contains the journal, so call `deleteCcxData` after the plan. */
export function withPurge(ctx: Context, uninstall: Plan): Plan {
  if (!existsSync(getDataPath(ctx)) && !existsSync(getCachePath(ctx))) return uninstall;
  const jobs = listJobs(ctx);
  const runningJob = jobs.find(({ status }) => status === 'running');
  if (runningJob) throw new UserError(t.jobRunning(runningJob.id), t.cancelJob(runningJob.id));
  const addedHomes = AGENT_IDS.flatMap((agent) => listAgentHomes(ctx, agent).slice(1));
  const nestedHome = addedHomes.find(({ dir }) =>
    [getDataPath(ctx), getCachePath(ctx)].some((dataDirectory) =>
      isInside(canonicalizePath(dir), canonicalizePath(dataDirectory)),
    ),
  );
  if (nestedHome) throw new UserError(t.loginInside(nestedHome.account, nestedHome.dir), t.moveLogin);

  const purge = buildIrreversibleStep(t.purge(abbreviateHome(ctx, getCcxHome(ctx))), async () => {
    for (const { worktree } of jobs) if (worktree) await removeWorktree(ctx, worktree);
  });
  const warnings = [
    ...(uninstall.warnings ?? []),
    ...jobs.flatMap(({ id, patch }) => (patch && !patch.applied ? t.patchLost(id) : [])),
    ...addedHomes.map(({ account, dir }) => t.loginRetained(account, abbreviateHome(ctx, dir))),
    ...(existsSync(getConfigPath(ctx)) ? [t.configRetained(abbreviateHome(ctx, getConfigPath(ctx)))] : []),
  ];
  return { ...uninstall, steps: [...uninstall.steps, purge], warnings };
}

/** Keeps ccx's home directory if it contains other files. */
export function deleteCcxData(ctx: Context): void {
  for (const directory of [getDataPath(ctx), getCachePath(ctx)])
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  if (lstatSync(getCcxHome(ctx)).isDirectory() && listDirectory(getCcxHome(ctx)).length === 0)
    rmdirSync(getCcxHome(ctx));
}
