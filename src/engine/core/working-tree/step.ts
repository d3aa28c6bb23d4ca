import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { asObject } from '../../platform/json.ts';
import { abbreviateHome, getDataPath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { readRunningManifests } from '../operations/journal.ts';
import { buildStep, type Step, type StepKind, type StepState } from '../operations/plan.ts';
import { ContentStore } from './content-store.ts';
import { changeSchema, isDirectory, isSameEntry, TreeReader } from './entry.ts';
import { flushDirectories } from './flush.ts';
import { mergeTree, type TreeMerge } from './merge-tree.ts';
import { formatPaths, t } from './messages.ts';
import { getTempName, removeTempFiles } from './staging.ts';
import { assertUnmodified, writeChanges } from './write-changes.ts';

/** Created in the attachment directory after the pre-images, and before the first path changes. */
const STARTED_MARKER = 'started';

const dataSchema = z.object({
  root: z.string(),
  /** Holds the content of every `before` and `after`, named by its hash. */
  attachmentDirectory: z.string(),
  changes: z.array(changeSchema),
});

type StepData = z.infer<typeof dataSchema>;

export const workingTreeKind: StepKind<StepData> = {
  name: 'working-tree',
  schema: dataSchema,
  cleanUp({ root, changes }): void {
    const tree = new TreeReader(root);
    const requiredBackups = changes.flatMap(({ path: file, before }) =>
      before && !isSameEntry(tree.readEntry(file), before) ? getTempName(file, before) : [],
    );
    removeTempFiles(root, changes, new Set(requiredBackups));
  },
  async undo(ctx, data, reason): Promise<Step[]> {
    const merge = await mergeReverse(ctx, data);
    if (reason === 'recovery') return [buildRecoveryStep(data, merge)];
    assertRevertible(ctx, merge);
    return buildTreeSteps(ctx, merge);
  },
  async readState(ctx, data): Promise<StepState> {
    const { changes, conflicts } = await mergeReverse(ctx, data);
    return changes.length + conflicts.length > 0 ? 'applied' : 'reverted';
  },
};

/** The step that writes `merge.changes` completely or not at all. No step if there are none. */
export function buildTreeSteps(ctx: Context, merge: TreeMerge): Step[] {
  const { root, contents, changes } = merge;
  if (changes.length === 0) return [];
  const attachmentDirectory = getDataPath(ctx, 'operations', 'attachments', randomUUID());
  const applyChanges = async (): Promise<void> => {
    await contents.save(
      attachmentDirectory,
      changes.flatMap(({ before, after }) => [before?.hash ?? [], after?.hash ?? []].flat()),
    );
    const onStaged = (): Promise<void> => {
      writePrivateFile(path.join(attachmentDirectory, STARTED_MARKER), '', { durable: true });
      return flushDirectories([attachmentDirectory, path.dirname(attachmentDirectory)]);
    };
    await writeChanges(merge, { createBackups: true, onStaged });
    removeTempFiles(root, changes);
  };
  const data = { root, attachmentDirectory, changes: [...changes] };
  return [
    {
      ...buildStep(workingTreeKind, summarizeChanges(merge), data, applyChanges),
      check: () => assertUnmodified(merge),
    },
  ];
}

/** Throws unless the reverse `merge` of a rollback can be written in full. */
export function assertRevertible(ctx: Context, { root, conflicts }: TreeMerge): void {
  assertRootExists(ctx, root);
  if (conflicts.length > 0) throw new UserError(t.rollbackConflict(formatPaths(conflicts)), t.rollbackConflictHint);
}

export function assertRootExists(ctx: Context, root: string): void {
  if (!isExistingDirectory(root)) throw new UserError(t.rootNotFound(abbreviateHome(ctx, root)));
}

function mergeReverse(ctx: Context, data: StepData): Promise<TreeMerge> {
  const { root, attachmentDirectory, changes } = data;
  const hasStarted = existsSync(path.join(attachmentDirectory, STARTED_MARKER));
  const isUntouched = isInterrupted(ctx, data) && !(hasStarted && isExistingDirectory(root));
  const edits = changes.map(({ path: file, before, after }) => ({ path: file, base: after, target: before }));
  return mergeTree(ctx, root, new ContentStore(attachmentDirectory), isUntouched ? [] : edits);
}

function isInterrupted(ctx: Context, { attachmentDirectory }: StepData): boolean {
  return readRunningManifests(ctx).some(({ steps }) =>
    steps.some(({ data }) => asObject(data).attachmentDirectory === attachmentDirectory),
  );
}

/** Has no manifest, and is repeatable. A path with a conflicting edit since the interruption keeps that edit. */
function buildRecoveryStep(data: StepData, merge: TreeMerge): Step {
  return buildStep(workingTreeKind, summarizeChanges(merge), data, async () => {
    await merge.contents.save(
      data.attachmentDirectory,
      merge.changes.flatMap(({ before }) => before?.hash ?? []),
    );
    await writeChanges(merge, { createBackups: false });
    removeTempFiles(data.root, data.changes);
  });
}

function summarizeChanges({ changes }: TreeMerge): string {
  const files = changes.filter(({ before, after }) => [before, after].some((entry) => entry && !isDirectory(entry)));
  const paths = (files.length > 0 ? files : changes).map((change) => change.path);
  return t.changeFiles(paths.length, formatPaths(paths));
}
