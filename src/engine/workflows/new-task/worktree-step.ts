import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { listMissingDirectories } from '../../core/operations/directories.ts';
import { buildStep, type Step, type StepKind, type StepState } from '../../core/operations/plan.ts';
import { findSession } from '../../core/sessions/find.ts';
import { listOpenSessions } from '../../core/sessions/live.ts';
import { execGit, readGitRecords } from '../../core/working-tree/git.ts';
import type { Context } from '../../platform/context.ts';
import { abbreviateHome, canonicalizePath, isInside } from '../../platform/paths.ts';
import { t } from './messages.ts';

const schema = z.object({
  /** The git directory that all worktrees share. */
  repository: z.string(),
  directory: z.string(),
  branch: z.string(),
  commit: z.string(),
  removed: z.optional(z.boolean()),
});

type WorktreeData = z.infer<typeof schema>;

interface Worktree {
  readonly directory: string;
  readonly branch?: string;
  readonly lockReason?: string;
}

/** A worktree is locked with this reason until its checkout is complete, and so holds no work yet. */
const INCOMPLETE_REASON = 'ccx is creating this worktree';

export const worktreeKind: StepKind<WorktreeData> = {
  name: 'worktree',
  schema,
  async undo(ctx, data): Promise<Step[]> {
    if ((await readWorktreeState(ctx, data)) !== 'applied') return [];
    return [data.removed ? buildAddWorktreeStep(ctx, { ...data, removed: undefined }) : buildRemoveStep(ctx, data)];
  },
  readState: readWorktreeState,
};

export function buildAddWorktreeStep(ctx: Context, data: WorktreeData): Step {
  const { repository, directory, branch, commit } = data;
  const add = async (): Promise<void> => {
    // An interrupted removal leaves the branch.
    const target = (await readBranchCommit(ctx, data)) ? [directory, branch] : ['-b', branch, directory, commit];
    await execGit(ctx, repository, ['worktree', 'add', '--quiet', '--lock', '--reason', INCOMPLETE_REASON, ...target]);
    await execGit(ctx, repository, ['worktree', 'unlock', directory]);
  };
  return {
    ...buildStep(worktreeKind, t.addWorktree(abbreviateHome(ctx, directory), branch), data, add),
    createdDirectories: listMissingDirectories(path.dirname(directory)),
  };
}

/** The linked worktrees of `repository`, without the main one. */
export async function listWorktrees(ctx: Context, repository: string): Promise<Worktree[]> {
  const records = (await execGit(ctx, repository, ['worktree', 'list', '--porcelain'])).split('\n\n');
  return records.slice(1).map((record) => ({
    directory: canonicalizePath(/^worktree (.*)/.exec(record)?.[1] ?? ''),
    branch: /^branch refs\/heads\/(.*)/m.exec(record)?.[1],
    lockReason: /^locked ?(.*)/m.exec(record)?.[1],
  }));
}

function buildRemoveStep(ctx: Context, data: WorktreeData): Step {
  const { repository, directory, branch } = data;
  const remove = async (): Promise<void> => {
    const worktree = await findWorktree(ctx, data);
    // Without --force, git checks again that nothing is modified.
    const force = worktree?.lockReason === INCOMPLETE_REASON ? ['--force', '--force'] : [];
    if (worktree) await execGit(ctx, repository, ['worktree', 'remove', ...force, directory]);
    if (await readBranchCommit(ctx, data)) await execGit(ctx, repository, ['branch', '--delete', '--force', branch]);
  };
  const summary = t.removeWorktree(abbreviateHome(ctx, directory), branch);
  return buildStep(worktreeKind, summary, { ...data, removed: true }, remove);
}

async function readWorktreeState(ctx: Context, data: WorktreeData): Promise<StepState> {
  if (!existsSync(data.repository)) return 'modified';
  const worktrees = await listWorktrees(ctx, data.repository);
  const worktree = worktrees.find(({ directory }) => directory === data.directory);
  const commit = await readBranchCommit(ctx, data);
  const isBranchElsewhere = worktrees.some((other) => other !== worktree && other.branch === data.branch);
  if (data.removed) {
    if (worktree) return 'reverted';
    return existsSync(data.directory) || isBranchElsewhere || (commit && commit !== data.commit)
      ? 'modified'
      : 'applied';
  }
  if (!worktree && !commit) return 'reverted';
  if (worktree?.lockReason === INCOMPLETE_REASON) return 'applied';
  if (isBranchElsewhere || (commit && (await hasOtherCommits(ctx, data, data.repository, `refs/heads/${data.branch}`))))
    return 'retained';
  return worktree && (await isWorktreeInUse(ctx, data, worktree)) ? 'retained' : 'applied';
}

async function isWorktreeInUse(ctx: Context, data: WorktreeData, worktree: Worktree): Promise<boolean> {
  const { directory, branch, lockReason } = worktree;
  if (branch !== data.branch || lockReason !== undefined) return true;
  if (!existsSync(directory)) return false;
  if (await hasOtherCommits(ctx, data, directory, 'HEAD')) return true;
  const flags = ['--porcelain', '--ignored', '--untracked-files=normal', '--ignore-submodules=none'];
  if (await execGit(ctx, directory, ['status', ...flags])) return true;
  // `status` omits edits to a file that is marked assume-unchanged or skip-worktree.
  const entries = await readGitRecords(ctx, directory, ['ls-files', '-v', '-z']);
  if (entries.some((entry) => entry[0] !== 'H' && existsSync(path.join(directory, entry.slice(2))))) return true;
  return [...listOpenSessions(ctx)].some(([id, { home }]) => {
    const session = findSession(ctx, home.agent, id);
    return session !== undefined && isInside(canonicalizePath(session.cwd), directory);
  });
}

/** Whether `ref` is, or ever was, at another commit. Deleting it would delete its reflog too. */
async function hasOtherCommits(ctx: Context, data: WorktreeData, cwd: string, ref: string): Promise<boolean> {
  const current = await execGit(ctx, cwd, ['rev-parse', ref]);
  const reflog = await execGit(ctx, cwd, ['rev-list', '--walk-reflogs', ref, '--']);
  return [current, ...reflog.split('\n')].some((commit) => commit && commit !== data.commit);
}

async function findWorktree(ctx: Context, { repository, directory }: WorktreeData): Promise<Worktree | undefined> {
  return (await listWorktrees(ctx, repository)).find((worktree) => worktree.directory === directory);
}

/** Empty if the branch does not exist. */
async function readBranchCommit(ctx: Context, { repository, branch }: WorktreeData): Promise<string> {
  return execGit(ctx, repository, ['branch', '--list', '--format=%(objectname)', branch]);
}
