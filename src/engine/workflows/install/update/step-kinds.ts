import { statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { StepKind, StepState } from '../../../core/operations/plan.ts';
import { runGit } from '../../../platform/git.ts';

const schema = z.union([
  z.object({ root: z.string(), targetCommit: z.string() }),
  z.object({ root: z.string(), previousChangeTime: z.optional(z.number()) }),
]);

/** Replaces ccx itself. It has no undo; its state tells whether an interrupted update took effect. */
export const selfUpdateKind: StepKind<z.infer<typeof schema>> = {
  name: 'self-update',
  schema,
  isIrreversible: true,
  undo: () => [],
  async readState(ctx, data): Promise<StepState> {
    const isApplied =
      'targetCommit' in data
        ? (await runGit(ctx, data.root, ['merge-base', '--is-ancestor', data.targetCommit, 'HEAD'], 60_000)).ok
        : readPackageChangeTime(data.root) !== data.previousChangeTime;
    return isApplied ? 'applied' : 'reverted';
  },
};

export function readPackageChangeTime(root: string): number | undefined {
  return statSync(path.join(root, 'package.json'), { throwIfNoEntry: false })?.ctimeMs;
}
