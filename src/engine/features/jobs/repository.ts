import { execGit } from '../../core/working-tree/git.ts';
import type { Context } from '../../platform/context.ts';
import { readGitOutput } from '../../platform/git.ts';

export async function findRepositoryRoot(ctx: Context, cwd: string): Promise<string | undefined> {
  return (await readGitOutput(ctx, cwd, ['rev-parse', '--show-toplevel']))?.replace(/\n$/, '');
}

export function resolveCommit(ctx: Context, root: string, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
  return execGit(ctx, root, args).catch(() => undefined);
}

export async function resolveCommitOrEmptyTree(ctx: Context, root: string, ref: string): Promise<string> {
  return (await resolveCommit(ctx, root, ref)) ?? execGit(ctx, root, ['hash-object', '-t', 'tree', '/dev/null']);
}
