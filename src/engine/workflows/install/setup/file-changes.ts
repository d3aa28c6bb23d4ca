// An upgrade overwrites the launcher and the marketplace. Its steps store both versions, so that it rolls back exactly.
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { PLUGIN_SCRIPT } from '../../../agents/plugin-host.ts';
import type { StepState } from '../../../core/operations/plan.ts';
import type { Context } from '../../../platform/context.ts';
import { ignoreMissing } from '../../../platform/files.ts';
import { writePrivateFile } from '../../../platform/write.ts';
import { getLauncherPath } from './launcher.ts';

/** `before` and `after` are base64, and undefined for an absent file. */
export interface FileChange {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
}

export const fileChangesSchema: z.ZodMiniType<FileChange[]> = z.array(
  z.object({ path: z.string(), before: z.optional(z.string()), after: z.optional(z.string()) }),
);

/** The changes that give each file its `expected` content. */
export function listFileChanges(expected: ReadonlyMap<string, Buffer | string | undefined>): FileChange[] {
  return [...expected]
    .map(([file, content]) => ({
      path: file,
      before: readBase64(file),
      after: content === undefined ? undefined : Buffer.from(content).toString('base64'),
    }))
    .filter(({ before, after }) => before !== after);
}

export function invertChanges(changes: readonly FileChange[]): FileChange[] {
  return changes.map((change) => ({ ...change, before: change.after, after: change.before }));
}

export function writeFileChanges(ctx: Context, changes: readonly FileChange[]): void {
  for (const { path: file, after } of changes) {
    const isExecutable = file === getLauncherPath(ctx) || path.basename(file) === PLUGIN_SCRIPT;
    if (after === undefined) rmSync(file, { force: true });
    else writePrivateFile(file, Buffer.from(after, 'base64'), { mode: isExecutable ? 0o700 : 0o600 });
  }
}

export function readChangesState(changes: readonly FileChange[]): StepState {
  const unreverted = changes.filter((change) => readBase64(change.path) !== change.before);
  if (unreverted.length === 0) return 'reverted';
  return unreverted.every((change) => readBase64(change.path) === change.after) ? 'applied' : 'modified';
}

function readBase64(file: string): string | undefined {
  return ignoreMissing(() => readFileSync(file, 'base64'));
}
