import { AGENT_IDS, hasCapability, listPresentAgents } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { checkAgent } from './agent.ts';
import type { Check } from './check.ts';
import { checkInstallation } from './installation.ts';

/** Checks the ccx installation and its integration with each agent. It makes no model call. */
export async function runDoctor(ctx: Context): Promise<Check[]> {
  // An absent agent that takes the plugin is listed, with the command that installs it.
  const presentIds = listPresentAgents(ctx).map(({ id }) => id);
  const agents = AGENT_IDS.filter((id) => presentIds.includes(id) || hasCapability(id, 'plugin'));
  const groups = await Promise.all([checkInstallation(ctx), ...agents.map((agent) => checkAgent(ctx, agent))]);
  return groups.flat();
}
