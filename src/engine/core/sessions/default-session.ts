import type { Context } from '../../platform/context.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import { findRepositoryRoot, findWorkingTree, getProjectRoot } from '../../platform/project.ts';
import { filterSessions } from './list.ts';
import type { Session } from './session.ts';

export interface DefaultCandidates {
  /** Most recently active first. The first is the default session. */
  readonly sessions: Session[];
  /** This worktree has no session, so these are from the project's other worktrees. */
  readonly isOtherWorktree: boolean;
}

/** The interactive sessions of the worktree at `ctx.cwd`, or else of its project. Never another project's. */
export function selectDefaultCandidates(ctx: Context, sessions: readonly Session[]): DefaultCandidates {
  const project = getProjectRoot(ctx.cwd);
  const inProject = filterSessions(ctx, sessions, { project }).filter(({ archived }) => !archived);
  const roots = new Map<string, string | undefined>();
  const findRoot = (cwd: string): string | undefined =>
    roots.getOrInsertComputed(cwd, () => {
      const directory = canonicalizePath(cwd);
      if (findRepositoryRoot(directory) !== project) return undefined;
      const root = findWorkingTree(directory)?.root;
      // A deleted worktree inside the repository must not resolve to the enclosing worktree.
      return /\/\.?worktrees\//.test(directory.slice(root?.length)) ? directory : root;
    });
  const currentRoot = findRoot(ctx.cwd);
  const inWorktree = inProject.filter(({ cwd, resumeCwd }) => (findRoot(cwd) ?? findRoot(resumeCwd)) === currentRoot);
  const isOtherWorktree = inWorktree.length === 0;
  return { sessions: isOtherWorktree ? inProject : inWorktree, isOtherWorktree };
}
