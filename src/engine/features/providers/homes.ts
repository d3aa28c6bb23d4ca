import type { AgentHome } from '../../agents/agent.ts';
import { getCodexConfigPath } from '../../agents/codex/config.ts';
import { getActiveHome, hasSharedSessions, listAgentHomes } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { canonicalizePath } from '../../platform/paths.ts';

/** The homes that a switch affects: the active one, and accounts that share its config.toml but not its threads. */
export function listAffectedHomes(ctx: Context): AgentHome[] {
  const active = getActiveHome(ctx, 'codex');
  const getConfigPath = (home: AgentHome): string => canonicalizePath(getCodexConfigPath(home.dir));
  return [
    active,
    ...listAgentHomes(ctx, 'codex').filter((home) => getConfigPath(home) === getConfigPath(active)),
  ].filter((home, index, all) => !all.slice(0, index).some((other) => hasSharedSessions(other, home)));
}
