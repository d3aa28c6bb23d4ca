import { formatPaths } from '../../core/working-tree/messages.ts';
import type { Context } from '../../platform/context.ts';
import { describeError } from '../../platform/errors.ts';
import { writePrivateFile } from '../../platform/write.ts';
import type { Job } from './job.ts';
import { t } from './messages.ts';
import { getJobFile, readJob, removeLockFile, writeJob } from './store.ts';
import { savePatch } from './worktree.ts';

/** Stores the final state of `job` and its worktree's patch. Its processes must have exited. */
export async function endJob(ctx: Context, job: Job): Promise<Job> {
  const ended = { ...job, ...(await saveWorktreeResult(ctx, job)), endedAt: ctx.now(), pid: undefined };
  if (job.message) writePrivateFile(getJobFile(ctx, job.id, 'answer.md'), `${job.message}\n`);
  writeJob(ctx, ended);
  removeLockFile(ctx, job.id);
  return readJob(ctx, job.id) ?? ended;
}

async function saveWorktreeResult(ctx: Context, { id, worktree, warnings }: Job): Promise<Partial<Job>> {
  if (!worktree) return {};
  try {
    const { result, files, ignoredPaths } = await savePatch(ctx, id, worktree);
    return {
      worktree: { ...worktree, result },
      changedFiles: files,
      warnings: ignoredPaths.length > 0 ? [...warnings, t.ignoredPaths(formatPaths(ignoredPaths))] : warnings,
    };
  } catch (error) {
    return { warnings: [...warnings, t.noPatchSaved(worktree.path, describeError(error).cause)] };
  }
}
