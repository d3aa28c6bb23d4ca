import type { Context } from '../../platform/context.ts';

/** Lets operations under `ctx` recover interrupted ones first. Recovery needs every step kind, so it loads lazily. */
export function enableRecovery(ctx: Context): Context {
  return { ...ctx, recoverOperations: async (current) => (await import('./recover.ts')).recoverUnderLock(current) };
}
