// `ccx switch` needs the process tree three times in a row, and reading it takes a tenth of the command's time.
import type { Context } from '../../platform/context.ts';
import { type ProcessTree, readProcessTree } from '../../platform/process-tree.ts';

const MAX_AGE_MS = 300;

const snapshots = new WeakMap<Context, { readonly tree: ProcessTree; readonly readAt: number }>();

/** The process tree, as of at most `MAX_AGE_MS` ago. */
export async function readProcessSnapshot(ctx: Context): Promise<ProcessTree> {
  const cached = snapshots.get(ctx);
  if (cached && performance.now() - cached.readAt < MAX_AGE_MS) return cached.tree;
  const tree = await readProcessTree(ctx);
  snapshots.set(ctx, { tree, readAt: performance.now() });
  return tree;
}

/** Call after starting a process that a later query must find. */
export function invalidateProcessSnapshot(ctx: Context): void {
  snapshots.delete(ctx);
}
