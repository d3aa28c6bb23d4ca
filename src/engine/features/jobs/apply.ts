import path from 'node:path';
import { buildFileSteps } from '../../core/operations/file-step.ts';
import type { Plan, Step } from '../../core/operations/plan.ts';
import { listIndexOnlyPaths, mergeGitTrees } from '../../core/working-tree/merge-git-trees.ts';
import { formatPaths } from '../../core/working-tree/messages.ts';
import { buildTreeSteps } from '../../core/working-tree/step.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory, readText } from '../../platform/files.ts';
import { abbreviateHome, isInside } from '../../platform/paths.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import type { Worktree } from './job.ts';
import { t } from './messages.ts';
import { readPatchTrees } from './patch.ts';
import { findRepositoryRoot } from './repository.ts';
import { getJobFile, readJob } from './store.ts';

/** Plans merging a worktree job's changes into the checkout that it came from. Nothing is staged or committed. */
export async function planApplyJob(ctx: Context, id: string): Promise<Plan> {
  const job = readJob(ctx, id);
  if (!job) throw new UserError(t.noSuchJob(id), t.seeJobs);
  if (!job.worktree) throw new UserError(t.noWorktree(id), t.noWorktreeHint);
  if (job.status === 'running') throw new UserError(t.stillRunning(id), t.followHint(id));
  const root = await findCheckout(ctx, job.worktree);
  const summary = t.applyTo(id, abbreviateHome(ctx, root));
  if (!job.patch) return { kind: 'job-apply', summary, steps: [] };

  if (!isExistingDirectory(root))
    throw new UserError(t.checkoutNotFound(abbreviateHome(ctx, root)), t.checkoutNotFoundHint(job.patch.file));
  // The marker does not show whether the files still have the patch; the merge does.
  const trees = await readPatchTrees(ctx, id, root);
  const merge = await mergeGitTrees(ctx, root, trees);
  if (merge.conflicts.length > 0) {
    if (job.patch.applied)
      throw new UserError(t.editedSinceApply(id, formatPaths(merge.conflicts)), t.applyManually(job.patch.file));
    const command = formatShellCommand(['git', '-C', root, 'apply', '--3way', job.patch.file]);
    throw new UserError(t.conflict(id, formatPaths(merge.conflicts)), t.mergeManually(command));
  }
  const indexOnlyPaths = await listIndexOnlyPaths(ctx, root, trees);
  return {
    kind: 'job-apply',
    summary,
    // The tree changes last: a failure after it would need free space to revert.
    steps: [...buildMarkerSteps(ctx, id, true), ...buildTreeSteps(ctx, merge)],
    warnings: [
      ...(job.status === 'done' ? [] : [t.unfinishedPatch(t.status[job.status])]),
      ...(indexOnlyPaths.length > 0 ? [t.indexOnlyChanges(formatPaths(indexOnlyPaths))] : []),
    ],
  };
}

/**
 * The worktree's checkout. If that was moved, it is the current one, provided that git registers the worktree there.
 */
async function findCheckout(ctx: Context, { path: directory, root }: Worktree): Promise<string> {
  if (isExistingDirectory(root)) return root;
  const currentRoot = await findRepositoryRoot(ctx, ctx.cwd);
  const gitDirectory = /^gitdir: (.*)/.exec(readText(path.join(directory, '.git')) ?? '')?.[1];
  if (!currentRoot || !gitDirectory || !isInside(gitDirectory, root)) return root;
  const registration = readText(path.join(currentRoot, path.relative(root, gitDirectory), 'gitdir'));
  return registration?.includes(path.basename(directory)) ? currentRoot : root;
}

/** Records whether the patch of job `id` is applied. Empty if the marker already matches `isApplied`. */
export function buildMarkerSteps(ctx: Context, id: string, isApplied: boolean): Step[] {
  const summary = isApplied ? t.markApplied(id) : t.markUnapplied(id);
  return buildFileSteps(summary, getJobFile(ctx, id, 'applied'), isApplied ? '' : undefined);
}
