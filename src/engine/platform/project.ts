// Reads git's files directly: a list resolves hundreds of directories, and starting git would double a hook's time.
import { statSync } from 'node:fs';
import path from 'node:path';
import { ignoreErrors, isExistingDirectory, readText } from './files.ts';
import { canonicalizePath } from './paths.ts';

export interface WorkingTree {
  readonly root: string;
  readonly gitDirectory: string;
}

/** The working tree that contains `directory`; `root` is `directory` itself outside git or if it was deleted. */
export interface Checkout {
  readonly directory: string;
  readonly root: string;
  readonly branch?: string;
}

/** The canonical root of the repository that contains `cwd`, shared by its worktrees; outside git, `cwd` itself. */
export function getProjectRoot(cwd: string): string {
  const directory = canonicalizePath(cwd);
  return findRepositoryRoot(directory) ?? directory;
}

/** `getProjectRoot` for a canonical `directory`, but undefined outside git. A submodule is a separate project. */
export function findRepositoryRoot(directory: string): string | undefined {
  const tree = findWorkingTree(directory);
  const commonDirectory = tree && /^(.+)\/worktrees\/[^/]+$/.exec(tree.gitDirectory)?.[1];
  return commonDirectory ? getMainRoot(canonicalizePath(commonDirectory)) : tree?.root;
}

export function readCheckout(cwd: string): Checkout {
  const directory = canonicalizePath(cwd);
  const tree = isExistingDirectory(directory) ? findWorkingTree(directory) : undefined;
  if (!tree) return { directory, root: directory };
  // A reftable repository keeps a placeholder in HEAD.
  const branch = /^ref: refs\/heads\/(?!\.invalid)(.+)$/m.exec(readGitFile(tree.gitDirectory, 'HEAD'))?.[1];
  return { directory, root: tree.root, branch };
}

/** The nearest working tree at or above a canonical directory, which need not exist. */
export function findWorkingTree(directory: string): WorkingTree | undefined {
  const gitDirectory = findGitDirectory(directory);
  if (gitDirectory) return { root: directory, gitDirectory };
  const parent = path.dirname(directory);
  return parent === directory ? undefined : findWorkingTree(parent);
}

/** Empty when the file is missing or unreadable. */
export function readGitFile(directory: string, name: string): string {
  return ignoreErrors(() => readText(path.join(directory, name))) ?? '';
}

function findGitDirectory(root: string): string | undefined {
  const marker = path.join(root, '.git');
  const stats = ignoreErrors(() => statSync(marker, { throwIfNoEntry: false }));
  if (!stats?.isFile()) return stats && marker;
  const target = /^gitdir: (.+)$/m.exec(readGitFile(root, '.git'))?.[1];
  return target && path.resolve(root, target);
}

/** The directory whose `.git` is, or points to, `commonDirectory`. A plain bare repository has none and is its own root. */
function getMainRoot(commonDirectory: string): string {
  const parent = path.dirname(commonDirectory);
  const parentGitDirectory = findGitDirectory(parent);
  if (parentGitDirectory && canonicalizePath(parentGitDirectory) === commonDirectory) return parent;
  const submoduleRoot = /^\s*worktree = (.+)$/m.exec(readGitFile(commonDirectory, 'config'))?.[1];
  return submoduleRoot ? canonicalizePath(path.resolve(commonDirectory, submoduleRoot)) : commonDirectory;
}
