import { existsSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { buildStep, type Step, type StepKind, type StepState } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { abbreviateHome, getDataPath } from '../../../platform/paths.ts';
import {
  type FileChange,
  fileChangesSchema,
  invertChanges,
  readChangesState,
  writeFileChanges,
} from './file-changes.ts';
import { getLauncherPath } from './launcher.ts';
import {
  getMarketplaceDirectory,
  hasCurrentManagedFiles,
  listManagedFileChanges,
  removeManagedFiles,
  writeManagedFiles,
} from './managed-files.ts';
import { t } from './messages.ts';
import {
  getSetupRecordPath,
  readSetupRecord,
  type SetupRecord,
  setupRecordSchema,
  writeSetupRecord,
} from './record.ts';

const recordSchema = z.optional(setupRecordSchema);
const filesSchema = z.object({
  before: recordSchema,
  after: recordSchema,
  present: z.boolean(),
  /** A timer that was installed without setup starts the launcher too. */
  hadLauncher: z.optional(z.boolean()),
  /** Set where the step replaces the files of a previous setup. */
  changes: z.optional(fileChangesSchema),
});

export const filesKind: StepKind<z.infer<typeof filesSchema>> = {
  name: 'setup-files',
  schema: filesSchema,
  undo(ctx, data): Step[] {
    if (readFilesState(ctx, data) !== 'applied') return [];
    return [buildFilesStep(ctx, data.before, data.hadLauncher, data.changes && invertChanges(data.changes))];
  },
  readState: readFilesState,
};

/** Writes the launcher, the marketplace and `record`, or without a record removes all three. An undo passes `changes`. */
export function buildFilesStep(
  ctx: Context,
  record: SetupRecord | undefined,
  keepsLauncher = false,
  changes?: FileChange[],
): Step {
  const summary = (record ? t.writeFiles : t.removeFiles)(abbreviateHome(ctx, getDataPath(ctx)));
  const hadLauncher = existsSync(getLauncherPath(ctx));
  const before = readSetupRecord(ctx);
  const data = {
    ...{ before, after: record, present: record !== undefined, hadLauncher },
    changes: changes ?? (before && record && listManagedFileChanges(ctx)),
  };
  return buildStep(filesKind, summary, data, () => {
    if (record) {
      if (changes) writeFileChanges(ctx, changes);
      else writeManagedFiles(ctx);
      writeSetupRecord(ctx, record);
    } else {
      removeManagedFiles(ctx, keepsLauncher);
      rmSync(getSetupRecordPath(ctx), { force: true });
    }
  });
}

function readFilesState(ctx: Context, data: z.infer<typeof filesSchema>): StepState {
  const { before, after, present, hadLauncher, changes = [] } = data;
  const changesState = readChangesState(changes);
  if (changesState !== 'reverted') return changesState;
  const record = readSetupRecord(ctx);
  const hasLauncher = existsSync(getLauncherPath(ctx));
  if (!before) {
    const hasFiles = record || existsSync(getMarketplaceDirectory(ctx)) || hasLauncher !== !!hadLauncher;
    if (!hasFiles) return 'reverted';
    return present || !record ? 'applied' : 'modified';
  }
  if (isDeepStrictEqual(record, before)) return present || hasCurrentManagedFiles(ctx) ? 'reverted' : 'applied';
  if (!present) return record ? 'retained' : 'applied';
  return record && isDeepStrictEqual(record, after) ? 'applied' : 'retained';
}
