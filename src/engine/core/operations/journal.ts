import { renameSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Context } from '../../platform/context.ts';
import { describeError, type ErrorDescription } from '../../platform/errors.ts';
import { defineStore } from '../../platform/json-store.ts';
import { getFinishedDirectory, getRunningDirectory, listManifestFiles } from './paths.ts';
import type { Plan } from './plan.ts';

const stepSchema = z.object({
  kind: z.string(),
  summary: z.string(),
  /** The version of `data`. Absent for version 1. */
  version: z.optional(z.int()),
  data: z.unknown(),
  createdDirectories: z.optional(z.readonly(z.array(z.string()))),
});

const manifestSchema = z.object({
  id: z.string(),
  kind: z.string(),
  summary: z.string(),
  at: z.iso.datetime(),
  undoes: z.optional(z.string()),
  /** The operation failed or was killed, and its changes were reverted. */
  abandoned: z.optional(z.boolean()),
  steps: z.array(stepSchema),
  /** In a rollback: the summaries of the target's steps that it did not revert. */
  remainingSteps: z.optional(z.array(z.string())),
  /** The operation failed or was killed, and recovery did not revert every step. */
  incomplete: z.optional(z.boolean()),
});

export type Manifest = z.infer<typeof manifestSchema>;

const store = defineStore<Manifest>({ version: 1, schema: manifestSchema });

/** Records a plan before its first change. Ids count up from 1; the caller holds the operation lock. */
export function beginManifest(ctx: Context, plan: Plan): Manifest {
  const lastId = [...listManifestIds(getFinishedDirectory(ctx)), ...listManifestIds(getRunningDirectory(ctx))].reduce(
    (a, b) => Math.max(a, b),
    0,
  );
  const manifest: Manifest = {
    id: String(lastId + 1),
    kind: plan.kind,
    summary: plan.summary,
    at: new Date(ctx.now()).toISOString(),
    undoes: plan.undoes,
    steps: plan.steps.map(({ kind, summary, data, createdDirectories }) => ({
      kind: kind.name,
      summary,
      version: kind.version,
      data,
      createdDirectories,
    })),
  };
  return writeRunningManifest(ctx, manifest);
}

export function writeRunningManifest(ctx: Context, manifest: Manifest): Manifest {
  store.write(getManifestPath(getRunningDirectory(ctx), manifest.id), manifest);
  return manifest;
}

/** Changes whenever an operation ends. */
export function readLatestFinishedId(ctx: Context): number {
  return listManifestIds(getFinishedDirectory(ctx))[0] ?? 0;
}

// Finishing and abandoning are each a rename, which needs no free space.
export function finishManifest(ctx: Context, id: string): void {
  renameSync(getManifestPath(getRunningDirectory(ctx), id), getManifestPath(getFinishedDirectory(ctx), id));
}

export function abandonManifest(ctx: Context, id: string): void {
  renameSync(
    getManifestPath(getRunningDirectory(ctx), id),
    getManifestPath(getFinishedDirectory(ctx), `${id}.abandoned`),
  );
}

/** Unfinished operations, newest first. */
export function readRunningManifests(ctx: Context): Manifest[] {
  const directory = getRunningDirectory(ctx);
  return listManifestIds(directory).flatMap((id) => store.read(getManifestPath(directory, String(id))) ?? []);
}

/** Finished operations, newest first. An unreadable manifest is skipped and reported in `readErrors`. */
export function readFinishedManifests(ctx: Context): { manifests: Manifest[]; readErrors: ErrorDescription[] } {
  const directory = getFinishedDirectory(ctx);
  const readErrors: ErrorDescription[] = [];
  const manifests = listManifestIds(directory).flatMap((id) => {
    try {
      const done = store.read(getManifestPath(directory, String(id)));
      const manifest = done ?? store.read(getManifestPath(directory, `${id}.abandoned`));
      return manifest ? { ...manifest, abandoned: !done } : [];
    } catch (error) {
      readErrors.push(describeError(error));
      return [];
    }
  });
  return { manifests, readErrors };
}

function listManifestIds(directory: string): number[] {
  return listManifestFiles(directory).map(({ id }) => id);
}

function getManifestPath(directory: string, name: string): string {
  return path.join(directory, `${name}.json`);
}
