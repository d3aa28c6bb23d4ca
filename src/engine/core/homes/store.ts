import * as z from 'zod/mini';
import type { AgentId } from '../../agents/agent.ts';
import type { Context } from '../../platform/context.ts';
import { defineStore } from '../../platform/json-store.ts';
import { getDataPath } from '../../platform/paths.ts';

export const TABLES = ['accounts', 'folders', 'choices'] as const;
export type Table = (typeof TABLES)[number];

/**
 * The stored account data of one agent.
 * - `accounts`: name to config directory, spelled as it is exported, since macOS finds the login by that exact text.
 * - `folders`: project directory to account name.
 * - `choices`: `active`; `defaultName`, once the default login is adopted; `defaultFolder`, if the shell sets one.
 */
export type AccountRegistry = Readonly<Record<Table, Map<string, string>>>;

type StoredTables = Partial<Record<Table, Record<string, string>>>;

function createTablesSchema(): z.ZodMiniType<StoredTables> {
  const table = z.optional(z.record(z.string(), z.string()));
  return z.object({ accounts: table, folders: table, choices: table });
}

const store = defineStore({
  version: 2,
  hasChecksum: true,
  get schema() {
    return z.object({ agents: z.record(z.string(), createTablesSchema()) });
  },
  get migrations() {
    // Version 1 had each agent's tables beside `format`.
    const v1 = z.catchall(z.object({ format: z.number() }), createTablesSchema());
    return {
      1: z.pipe(
        v1,
        z.transform(({ format: _format, ...agents }) => ({ agents })),
      ),
    };
  },
});

/** Empty for an agent that the file lacks. */
export function readAccountRegistry(ctx: Context, agent: AgentId): AccountRegistry {
  const tables = store.read(getStorePath(ctx))?.agents[agent];
  const readTable = (table: Table): Map<string, string> => new Map(Object.entries(tables?.[table] ?? {}));
  return { accounts: readTable('accounts'), folders: readTable('folders'), choices: readTable('choices') };
}

/** Retains the tables of all other agents, known or not. The caller holds the operation lock. */
export function writeAccountRegistry(ctx: Context, agent: AgentId, registry: AccountRegistry): void {
  const tables = Object.fromEntries(TABLES.map((table) => [table, Object.fromEntries(registry[table])]));
  store.write(getStorePath(ctx), { agents: { ...store.read(getStorePath(ctx))?.agents, [agent]: tables } });
}

function getStorePath(ctx: Context): string {
  return getDataPath(ctx, 'accounts.json');
}
