import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory, execGit, parseListing, readGitRecords, spawnGit } from '../../core/working-tree/git.ts';
import type { TreePair } from '../../core/working-tree/merge-git-trees.ts';
import { createSnapshot } from '../../core/working-tree/snapshot.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { t } from './messages.ts';
import { getJobFile, readJob } from './store.ts';

/** Writes the patch of job `id`, and the base versions of its `files`, which `git gc` would otherwise delete. */
export async function writePatch(
  ctx: Context,
  id: string,
  cwd: string,
  { baseTree, targetTree }: TreePair,
  files: readonly string[],
): Promise<void> {
  const baseEntries = parseListing(await readGitRecords(ctx, cwd, ['ls-tree', '-r', '-z', baseTree]));
  const blobIds = files
    .map((file) => baseEntries.get(file) ?? [])
    .flatMap(([, type, id]) => (type === 'blob' ? id : []));
  const saveOutput = async (name: 'base.pack' | 'changes.patch', args: string[], input?: string): Promise<void> => {
    const { exitCode, stdout, stderr } = await spawnGit(ctx, cwd, args, { input });
    if (exitCode !== 0) throw new UserError(stderr);
    writePrivateFile(getJobFile(ctx, id, name), stdout);
  };
  await saveOutput(
    'base.pack',
    ['pack-objects', '--quiet', '--stdout'],
    blobIds.map((blobId) => `${blobId}\n`).join(''),
  );
  const flags = ['-r', '--binary', '--full-index', '--patch', '--ignore-submodules=all'];
  await saveOutput('changes.patch', ['diff-tree', ...flags, baseTree, targetTree]);
}

/** The trees before and after the patch of job `id`, in the repository at `root`. */
export async function readPatchTrees(ctx: Context, id: string, root: string): Promise<TreePair> {
  const worktree = readJob(ctx, id)?.worktree;
  const patchFile = getJobFile(ctx, id, 'changes.patch');
  if (!worktree || !existsSync(patchFile)) throw new UserError(t.noSuchJob(id), t.seeJobs);
  const { base: baseTree, result: targetTree = '' } = worktree;
  const connectivity = await spawnGit(ctx, root, ['rev-list', '--quiet', '--objects', baseTree, targetTree]);
  if (connectivity.exitCode === 0) return { baseTree, targetTree };

  // `git gc` has deleted the trees. The patch names each file's blobs, and either side determines the other.
  const packFile = getJobFile(ctx, id, 'base.pack');
  if (existsSync(packFile)) await execGit(ctx, root, ['unpack-objects', '-q'], { input: readFileSync(packFile) });
  const forward = await rebuildTrees(ctx, root, root, patchFile, []);
  if (forward) return forward;
  const blobSource = isExistingDirectory(worktree.path) ? worktree.path : root;
  const reverse = await rebuildTrees(ctx, root, blobSource, patchFile, ['--reverse']);
  if (!reverse) throw new UserError(t.patchBaseNotFound(id), t.applyManually(patchFile));
  return swapTrees(reverse);
}

export function swapTrees({ baseTree, targetTree }: TreePair): TreePair {
  return { baseTree: targetTree, targetTree: baseTree };
}

/** Applies `patchFile` to the exact blobs that it names, after storing the files of `blobSource` as blobs. */
async function rebuildTrees(
  ctx: Context,
  root: string,
  blobSource: string,
  patchFile: string,
  flags: readonly string[],
): Promise<TreePair | undefined> {
  using directory = createTempDirectory(ctx);
  const snapshotIndex = { indexFile: path.join(directory.path, 'snapshot') };
  const patchIndex = { indexFile: path.join(directory.path, 'patch') };
  const { tree } = await createSnapshot(ctx, blobSource, { includeNested: true });
  // A mode change names no blob, so git takes it from the index.
  await execGit(ctx, root, ['read-tree', tree], snapshotIndex);
  const applyArguments = ['apply', '--whitespace=nowarn', ...flags, patchFile];
  const ancestorFlag = `--build-fake-ancestor=${patchIndex.indexFile}`;
  if ((await spawnGit(ctx, root, [...applyArguments, ancestorFlag], snapshotIndex)).exitCode !== 0) return undefined;
  const base = await spawnGit(ctx, root, ['write-tree'], patchIndex);
  if (base.exitCode !== 0) return undefined;
  await execGit(ctx, root, [...applyArguments, '--cached'], patchIndex);
  return { baseTree: base.stdout.toString().trim(), targetTree: await execGit(ctx, root, ['write-tree'], patchIndex) };
}
