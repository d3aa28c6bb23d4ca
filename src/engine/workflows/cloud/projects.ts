import { listSessions } from '../../core/sessions/list.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { readGitOutput } from '../../platform/git.ts';
import { getProjectRoot } from '../../platform/project.ts';

/** Finds the local project that has a repository as a remote: the current one first, then the last worked in. */
export async function createProjectFinder(ctx: Context): Promise<(repository: string) => string | undefined> {
  const projects = new Set([getProjectRoot(ctx.cwd), ...listSessions(ctx).map(({ project }) => project)]);
  const projectRemotes: { project: string; repositories: string[] }[] = [];
  for (const project of [...projects].filter(isExistingDirectory)) {
    const remotes =
      (await readGitOutput(ctx, project, ['config', '--get-regexp', String.raw`^remote\..*\.url$`])) ?? '';
    projectRemotes.push({ project, repositories: remotes.split('\n').map(normalizeRemoteUrl) });
  }
  return (repository) => {
    const expectedSuffix = `/${repository.toLowerCase()}`;
    return projectRemotes.find(({ repositories }) => repositories.some((remote) => remote.endsWith(expectedSuffix)))
      ?.project;
  };
}

/** Any spelling of a remote, such that it ends in "/owner/name". */
function normalizeRemoteUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/(?:\.git)?\/*$/, '')
    .replaceAll(':', '/');
}
