import * as z from 'zod/mini';
import type { Context } from '../../../platform/context.ts';
import { defineStore } from '../../../platform/json-store.ts';
import { getDataPath } from '../../../platform/paths.ts';

/** The environment and options of the last setup. Later runs compare against it to detect an outdated setup. */
export interface SetupRecord {
  readonly version: string;
  readonly node: string;
  readonly entry: string;
  /** The agents that were installed then. */
  readonly agents: readonly string[];
  /** The optional parts that the user declined. */
  readonly declined: readonly string[];
  /** The config directories in which setup approved the hook of a plugin that it did not install. */
  readonly approvedIn: readonly string[];
  /** The settings files that did not exist before setup. */
  readonly created: readonly string[];
}

const stringArraySchema = z.array(z.string());

export const setupRecordSchema: z.ZodMiniType<SetupRecord> = z.object({
  version: z.string(),
  node: z.string(),
  entry: z.string(),
  agents: stringArraySchema,
  declined: stringArraySchema,
  approvedIn: stringArraySchema,
  created: stringArraySchema,
});

const store = defineStore<SetupRecord>({ version: 1, schema: setupRecordSchema });

export function getSetupRecordPath(ctx: Context): string {
  return getDataPath(ctx, 'setup.json');
}

/** Undefined until `ccx setup` has run, and after `ccx uninstall`. */
export function readSetupRecord(ctx: Context): SetupRecord | undefined {
  return store.read(getSetupRecordPath(ctx));
}

export function writeSetupRecord(ctx: Context, record: SetupRecord): void {
  store.write(getSetupRecordPath(ctx), record);
}
