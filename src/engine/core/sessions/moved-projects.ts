// Transcripts keep the old path of a project that was moved or renamed. This maps it to the new one, on evidence only.

import path from 'node:path';
import { loadCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { isAccessibleDirectory } from '../../platform/files.ts';
import { canonicalizePath, isInside, listAncestors } from '../../platform/paths.ts';
import { findWorkingTree, getProjectRoot, readCheckout, readGitFile } from '../../platform/project.ts';
import { DirectoryHistory } from './directory-history.ts';
import type { Transcript } from './transcript.ts';

/**
 * Returns `transcripts` with `cwd`, `resumeCwd` and `project` at their current paths.
 * Also records each project's directory, to recognize it after a move.
 */
export function resolveMovedProjects(ctx: Context, transcripts: readonly Transcript[]): readonly Transcript[] {
  if (transcripts.length === 0) return transcripts;
  const history = new DirectoryHistory(ctx);
  const activityTimes = new Map([[getProjectRoot(ctx.cwd), 0]]);
  for (const { project, activeAt } of transcripts) {
    activityTimes.set(project, Math.max(activeAt, activityTimes.get(project) ?? 0));
  }
  for (const [project, activeAt] of activityTimes) history.recordProject(project, activeAt);

  const refiledDirectories = new Map<string, string | undefined>();
  // Sessions that are stored side by side are filed under the same directory.
  const findRefiledDirectory = (transcript: Transcript): string | undefined =>
    transcript.summary.isRefiled
      ? refiledDirectories.getOrInsertComputed(path.dirname(transcript.path), () =>
          loadCapability(transcript.agent, 'sessions').findProjectDirectory?.(transcript),
        )
      : undefined;
  // Most directories have no move, which is checked once for all of their sessions.
  const mayHaveMoved = new Map<string, boolean>();
  const findCurrentPath = ({ summary: { resumeCwd }, activeAt, isCwdMissing }: Transcript): string | undefined =>
    mayHaveMoved.getOrInsertComputed(
      resumeCwd,
      () => history.hasMove(resumeCwd) || (isCwdMissing === true && /[^ -~]/.test(resumeCwd)),
    )
      ? history.findCurrentPath(resumeCwd, activeAt)
      : undefined;
  const findByReflog = createReflogMatcher(ctx);
  for (const transcript of transcripts) {
    if (!transcript.isCwdMissing || findCurrentPath(transcript)) continue;
    const { resumeCwd } = transcript.summary;
    const refiledDirectory = findRefiledDirectory(transcript);
    const move: [string, string] | undefined = refiledDirectory
      ? [resumeCwd, refiledDirectory]
      : findByReflog(transcript);
    // A session that left a since deleted worktree is refiled too, but its project has not moved.
    if (!move || isInside(...move)) continue;
    history.recordMove(...move);
    mayHaveMoved.clear();
  }
  history.save();

  const projectByDirectory = new Map<string, string>();
  return transcripts.map((transcript) => {
    const { summary } = transcript;
    const resumeCwd = findRefiledDirectory(transcript) ?? findCurrentPath(transcript);
    if (!resumeCwd) return transcript;
    const cwd = isInside(summary.cwd, summary.resumeCwd)
      ? path.join(resumeCwd, path.relative(summary.resumeCwd, summary.cwd))
      : summary.cwd;
    const project = projectByDirectory.getOrInsertComputed(resumeCwd, getProjectRoot);
    return { ...transcript, project, summary: { ...summary, resumeCwd, cwd } };
  });
}

/** Matches a session whose directory is missing, and that started on a commit and branch of the current checkout. */
function createReflogMatcher(ctx: Context): (transcript: Transcript) => [string, string] | undefined {
  let checkout: { root: string; branch?: string; reflog: string } | undefined;
  return ({ summary: { commit, branch, resumeCwd } }) => {
    if (!commit) return undefined;
    if (!checkout) {
      const tree = findWorkingTree(canonicalizePath(ctx.cwd));
      checkout = { ...readCheckout(ctx.cwd), reflog: tree ? readGitFile(tree.gitDirectory, 'logs/HEAD') : '' };
    }
    const { root, reflog } = checkout;
    const hadBranch = branch === checkout.branch || reflog.includes(`moving from ${branch} to `);
    if (!hadBranch || !reflog.includes(` ${commit} `) || findWorkingTree(resumeCwd)) return undefined;
    const oldRoot = listAncestors(resumeCwd).findLast(
      (ancestor) =>
        !isAccessibleDirectory(ancestor) && isAccessibleDirectory(path.join(root, path.relative(ancestor, resumeCwd))),
    );
    return oldRoot ? [oldRoot, root] : undefined;
  };
}
