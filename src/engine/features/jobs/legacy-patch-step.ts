import * as z from 'zod/mini';
import type { Step, StepKind, StepState } from '../../core/operations/plan.ts';
import { ContentStore } from '../../core/working-tree/content-store.ts';
import { TreeReader } from '../../core/working-tree/entry.ts';
import { mergeGitTrees, readEdits } from '../../core/working-tree/merge-git-trees.ts';
import { type Edit, mergeTree, type TreeMerge } from '../../core/working-tree/merge-tree.ts';
import { assertRevertible, assertRootExists, buildTreeSteps } from '../../core/working-tree/step.ts';
import type { Context } from '../../platform/context.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { buildMarkerSteps } from './apply.ts';
import { readPatchTrees, swapTrees } from './patch.ts';

const patchSchema = z.object({ job: z.string(), root: z.string(), reverse: z.boolean() });
type PatchData = z.infer<typeof patchSchema>;

/** Stored by versions that ran `git apply` and saved no pre-image. It is undone by a merge with the job's trees. */
export const legacyPatchKind: StepKind<PatchData> = {
  name: 'job-patch',
  schema: patchSchema,
  async undo(ctx, data, reason): Promise<Step[]> {
    const isRecovery = reason === 'recovery';
    if (isRecovery && !isExistingDirectory(data.root)) return [];
    assertRootExists(ctx, data.root);
    const merge = await mergeReverse(ctx, data, isRecovery);
    if (!isRecovery) assertRevertible(ctx, merge);
    return [...buildMarkerSteps(ctx, data.job, data.reverse), ...buildTreeSteps(ctx, merge)];
  },
  async readState(ctx, data): Promise<StepState> {
    if (!isExistingDirectory(data.root)) return 'modified';
    const { changes, conflicts } = await mergeReverse(ctx, data, false);
    return changes.length + conflicts.length > 0 ? 'applied' : 'reverted';
  },
};

async function mergeReverse(ctx: Context, { job, root, reverse }: PatchData, isRecovery: boolean): Promise<TreeMerge> {
  const patchTrees = await readPatchTrees(ctx, job, root);
  const trees = reverse ? patchTrees : swapTrees(patchTrees);
  if (!isRecovery) return mergeGitTrees(ctx, root, trees);

  // `git apply` deletes every file before it writes any, so an interruption leaves files missing or truncated.
  const contents = new ContentStore();
  const tree = new TreeReader(root, contents);
  const rebaseIncompleteFile = (edit: Edit): Edit => {
    if (!edit.base?.hash) return edit;
    const current = tree.readEntry(edit.path);
    const content = current?.hash ? contents.read(current.hash) : undefined;
    const isTruncated = content?.equals(contents.read(edit.base.hash).subarray(0, content.length));
    return !current || isTruncated ? { ...edit, base: current } : edit;
  };
  const edits = await readEdits(ctx, root, contents, trees);
  return mergeTree(ctx, root, contents, edits.map(rebaseIncompleteFile));
}
