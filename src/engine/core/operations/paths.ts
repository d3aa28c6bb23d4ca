import path from 'node:path';
import { INTERNAL_TEMPORARY_SUFFIX } from '../../platform/atomic-file.ts';
import type { Context } from '../../platform/context.ts';
import { listDirectory } from '../../platform/files.ts';
import { getDataPath } from '../../platform/paths.ts';

export const OPERATION_LOCK = 'operations';

export function getFinishedDirectory(ctx: Context): string {
  return getDataPath(ctx, 'operations');
}

export function getRunningDirectory(ctx: Context): string {
  return getDataPath(ctx, 'operations', 'running');
}

/** Fast enough to call at the start of every command. Also true while another process is applying an operation. */
export function hasUnfinishedOperation(ctx: Context): boolean {
  return listDirectory(getRunningDirectory(ctx)).some(({ name }) =>
    name.replace(INTERNAL_TEMPORARY_SUFFIX, '').endsWith('.json'),
  );
}

/** The manifests in `directory`, newest first. */
export function listManifestFiles(directory: string): { id: number; file: string }[] {
  return listDirectory(directory)
    .filter(({ name }) => /^\d+(?:\.abandoned)?\.json$/.test(name))
    .map(({ name }) => ({ id: Number.parseInt(name, 10), file: path.join(directory, name) }))
    .sort((a, b) => b.id - a.id);
}
