import * as z from 'zod/mini';
import type { AgentId } from '../../agents/agent.ts';
import { AGENT_IDS } from '../../agents/registry.ts';
import { readAccountRegistry, TABLES, type Table, writeAccountRegistry } from '../../core/homes/store.ts';
import { t as operations } from '../../core/operations/messages.ts';
import { buildStep, type Step, type StepKind, type StepState } from '../../core/operations/plan.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { t } from './messages.ts';

const schema = z.object({
  agent: z.enum(AGENT_IDS),
  table: z.enum(TABLES),
  key: z.string(),
  before: z.optional(z.string()),
  after: z.optional(z.string()),
  summary: z.string(),
});

export interface RegistryEntry {
  readonly agent: AgentId;
  readonly table: Table;
  readonly key: string;
}

export const entryKind: StepKind<z.infer<typeof schema>> = {
  name: 'account-entry',
  schema,
  undo: (ctx, { before, after, summary, ...entry }) =>
    readAccountRegistry(ctx, entry.agent)[entry.table].get(entry.key) === after
      ? planEntrySteps(ctx, t.revert(summary), entry, before)
      : [],
  readState(ctx, { agent, table, key, before, after }): StepState {
    const current = readAccountRegistry(ctx, agent)[table].get(key);
    return current === before ? 'reverted' : current === after ? 'applied' : 'modified';
  },
};

/** Sets or removes one account registry entry, so that each can be undone independently. */
export function planEntrySteps(ctx: Context, summary: string, entry: RegistryEntry, after: string | undefined): Step[] {
  const { agent, table, key } = entry;
  const before = readAccountRegistry(ctx, agent)[table].get(key);
  if (before === after) return [];
  const apply = (): void => {
    const registry = readAccountRegistry(ctx, agent);
    if (registry[table].get(key) !== before) throw new UserError(t.concurrentChange, operations.tryAgain);
    if (after === undefined) registry[table].delete(key);
    else registry[table].set(key, after);
    writeAccountRegistry(ctx, agent, registry);
  };
  return [buildStep(entryKind, summary, { ...entry, before, after, summary }, apply)];
}
