import path from 'node:path';
import type { AgentHome } from '../../../agents/agent.ts';
import { loadCapability } from '../../../agents/registry.ts';
import { listAccountHomes } from '../../../core/homes/homes.ts';
import type { Context } from '../../../platform/context.ts';
import { canonicalizePath } from '../../../platform/paths.ts';

/** The accounts that have settings or plugins of their own; those that share both are set up once. */
export function listHomesWithSettings(ctx: Context): AgentHome[] {
  const homes = listAccountHomes(ctx, 'plugin');
  const keys = homes.map((home) =>
    [loadCapability(home.agent, 'plugin').getSettingsPath(home), path.join(home.dir, 'plugins')]
      .map(canonicalizePath)
      .join('\0'),
  );
  return homes.filter((_, index) => keys.indexOf(keys[index] ?? '') === index);
}
