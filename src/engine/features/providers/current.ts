import type { AgentHome } from '../../agents/agent.ts';
import { getConfiguredProvider, readCodexConfig } from '../../agents/codex/config.ts';
import { getActiveHome } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';

/** The id of the provider that new Codex threads use. Throws when config.toml does not parse. */
export function getCurrentProvider(ctx: Context, home: AgentHome = getActiveHome(ctx, 'codex')): string {
  return getConfiguredProvider(readCodexConfig(home.dir));
}
