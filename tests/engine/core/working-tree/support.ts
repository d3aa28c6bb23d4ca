import fs from 'node:fs';
import path from 'node:path';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { mergeGitTrees } from '../../../../src/engine/core/working-tree/merge-git-trees.ts';
import { createSnapshot } from '../../../../src/engine/core/working-tree/snapshot.ts';
import { buildTreeSteps } from '../../../../src/engine/core/working-tree/step.ts';
import { planRollback } from '../../../../src/engine/workflows/history/rollback.ts';
import { makeHome } from '../../../support/home.ts';

/** Maps every path under `root`, except in .git, to its type, mode and bytes, all as Latin-1. */
export function readTree(root, prefix = '') {
  const toBytes = (file) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(file, 'latin1')]);
  const tree = {};
  for (const name of fs.readdirSync(toBytes(prefix), 'latin1').filter((name) => name !== '.git')) {
    const file = prefix + name;
    const stats = fs.lstatSync(toBytes(file));
    const mode = (stats.mode & 0o777).toString(8);
    if (stats.isSymbolicLink()) tree[file] = `-> ${fs.readlinkSync(toBytes(file))}`;
    else if (stats.isFile()) tree[file] = `${mode} ${fs.readFileSync(toBytes(file), 'latin1')}`;
    else Object.assign(tree, { [file]: `${mode}/` }, readTree(root, `${file}/`));
  }
  return tree;
}

export const formatLines = (replacements = {}, lineEnding = '\n') =>
  Array.from({ length: 12 }, (_, index) => (replacements[index] ?? `line ${index}`) + lineEnding).join('');

/** A repository whose files a test changes through the working-tree step. */
export function createRepository() {
  const home = makeHome();
  const { ctx, project: root } = home;
  const resolvePath = (file) => path.join(root, file);
  /** A string or Buffer is a file's content, null deletes the path, and a function receives it. */
  const writeFiles = (files, directory = root) => {
    for (const [name, value] of Object.entries(files)) {
      const file = path.join(directory, name);
      if (value === null) fs.rmSync(file, { recursive: true });
      else if (typeof value === 'function') value(file);
      else home.write(file, value);
    }
  };
  const buildPlan = (merge) => ({ kind: 'job-apply', summary: 'Change', steps: buildTreeSteps(ctx, merge) });
  return {
    ...home,
    root,
    resolvePath,
    writeFiles,
    buildPlan,
    readFile: (file) => home.read(resolvePath(file)),
    /** Makes each of `stages` in a copy of the repository, and returns a function that merges the difference. */
    async recordChange(...stages) {
      const copy = fs.mkdtempSync(path.join(home.dir, 'copy-'));
      const { tree: baseTree } = await createSnapshot(ctx, root);
      home.git(root, 'worktree', 'add', '-q', '--detach', copy);
      home.git(copy, 'read-tree', '--reset', '-u', baseTree);
      for (const files of stages) writeFiles(files, copy);
      const { tree: targetTree } = await createSnapshot(ctx, copy);
      return Object.assign(() => mergeGitTrees(ctx, root, { baseTree, targetTree }), { expected: readTree(copy) });
    },
    applyMerge: (merge) => applyPlan(ctx, buildPlan(merge)),
    rollBack: async (id) => applyPlan(ctx, await planRollback(ctx, id)),
  };
}

export const createSymlink = (target) => (file) => fs.symlinkSync(target, file);
export const setMode = (mode) => (file) => fs.chmodSync(file, mode);
