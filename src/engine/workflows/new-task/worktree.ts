import { existsSync, lstatSync } from 'node:fs';
import path from 'node:path';
import type { Plan } from '../../core/operations/plan.ts';
import { execGit, spawnGit } from '../../core/working-tree/git.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { ignoreMissing } from '../../platform/files.ts';
import { abbreviateHome, canonicalizePath } from '../../platform/paths.ts';
import { findRepositoryRoot } from '../../platform/project.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import { t } from './messages.ts';
import { buildAddWorktreeStep, listWorktrees } from './worktree-step.ts';

export interface WorktreePlan extends Plan {
  readonly directory: string;
}

/** Plans the worktree of the branch `name`, beside the repository that contains `cwd`. No steps if it exists. */
export async function planWorktree(ctx: Context, cwd: string, name: string): Promise<WorktreePlan> {
  const root = findRepositoryRoot(canonicalizePath(cwd));
  if (!root) throw new UserError(t.noRepository(abbreviateHome(ctx, cwd)), t.noRepositoryHint);
  const repository = await execGit(ctx, cwd, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
  const readOutput = async (...args: string[]): Promise<string> =>
    (await spawnGit(ctx, cwd, args)).stdout.toString().trim();
  // The output differs for a name that git expands, such as @{-1}. "@" is a valid name that git reads as HEAD.
  if (!name || name === '@' || (await readOutput('check-ref-format', '--branch', name)) !== name)
    throw new UserError(t.invalidName(name), t.invalidNameHint);
  const commit = await readOutput('rev-parse', '--quiet', '--verify', 'HEAD');
  if (!commit) throw new UserError(t.noCommits(abbreviateHome(ctx, cwd)), t.noCommitsHint);

  const directory = canonicalizePath(path.join(`${root}.worktrees`, name));
  const worktrees = await listWorktrees(ctx, repository);
  const existing =
    worktrees.find(({ branch }) => branch === name) ?? worktrees.find((worktree) => worktree.directory === directory);
  if (existing) {
    const displayPath = abbreviateHome(ctx, existing.directory);
    if (existsSync(existing.directory))
      return { kind: 'worktree', summary: t.reused(displayPath), steps: [], directory: existing.directory };
    throw new UserError(
      t.worktreeMissing(displayPath),
      t.useBranch(`git worktree prune && ${formatAddCommand(directory, name)}`),
    );
  }
  await assertBranchAvailable(ctx, cwd, name, directory);
  if (ignoreMissing(() => lstatSync(directory)))
    throw new UserError(t.directoryExists(abbreviateHome(ctx, directory)), t.useOtherName);

  const step = buildAddWorktreeStep(ctx, { repository, directory, branch: name, commit });
  const warnings = (await readOutput('status', '--porcelain')) ? [t.uncommitted] : [];
  return { kind: 'worktree', summary: step.summary, steps: [step], warnings, directory };
}

async function assertBranchAvailable(ctx: Context, cwd: string, name: string, directory: string): Promise<void> {
  const branches = (await execGit(ctx, cwd, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split(
    '\n',
  );
  // A branch is a path, which cannot be both a file and a directory, and which macOS compares without case.
  const contains = (outer: string, inner: string): boolean =>
    `${inner}/`.toLowerCase().startsWith(`${outer}/`.toLowerCase());
  const conflict = branches.find((branch) => contains(branch, name) || contains(name, branch));
  if (conflict === undefined) return;
  const isCurrent = conflict === (await execGit(ctx, cwd, ['branch', '--show-current']));
  const hint = conflict === name && !isCurrent ? t.useBranch(formatAddCommand(directory, name)) : t.useOtherName;
  throw new UserError(conflict === name ? t.branchExists(name) : t.branchConflicts(name, conflict), hint);
}

function formatAddCommand(directory: string, branch: string): string {
  return formatShellCommand(['git', 'worktree', 'add', directory, branch]);
}
