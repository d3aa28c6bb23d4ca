// Every prompt of every session runs these checks, so they parse nothing and this module loads no schema.
import { readFileSync } from 'node:fs';
import type { Context } from '../../platform/context.ts';
import { ignoreMissing } from '../../platform/files.ts';
import { getDataPath } from '../../platform/paths.ts';

export function getLinksFile(ctx: Context): string {
  return getDataPath(ctx, 'links', 'links.json');
}

/** False when the session `id` is certainly not linked. */
export function mayBeLinked(ctx: Context, id: string): boolean {
  return ignoreMissing(() => readFileSync(getLinksFile(ctx), 'utf8'))?.includes(id) ?? false;
}

/** False when there is certainly no link. */
export function mayHaveLinks(ctx: Context): boolean {
  return mayBeLinked(ctx, '"path"');
}
