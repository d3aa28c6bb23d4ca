import { findCapability, getAgent, listAgentsWith } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { listProcessAncestors, type ProcessTree } from '../../platform/process-tree.ts';
import { readLastInputTime } from '../../platform/tty-input.ts';
import { listAgentHomes } from '../homes/homes.ts';
import { listDisplays } from './displays.ts';
import { findProcessTab } from './process-tab.ts';

/**
 * `ctx` with the variables of the terminal that the user is in. Under an agent's daemon, the inherited ones belong to
 * the terminal that first started it, so they are taken from the client that displays the calling session.
 */
export async function getCallerContext(ctx: Context, tree: ProcessTree): Promise<Context> {
  const ancestors = listProcessAncestors(tree, process.pid);
  if (ancestors[0]?.tty) return ctx;
  for (const agent of listAgentsWith('clients')) {
    const source = findCapability(agent, 'clients');
    if (!source || !ancestors.some(source.isDaemon)) continue;
    const callerId = ctx.callerId ?? getAgent(agent).getCallingSessionId(ctx);
    const displays = callerId ? await listDisplays(ctx, tree, agent) : [];
    const clients = await source.listClients(ctx, tree, listAgentHomes(ctx, agent));
    clients.sort((a, b) => readLastInputTime(b.tty) - readLastInputTime(a.tty));
    const client =
      clients.find(({ pid }) => displays.some((display) => display.pid === pid && display.sessionId === callerId)) ??
      clients[0];
    return (client && (await findProcessTab(ctx, tree, client.pid))?.ctx) ?? ctx;
  }
  return ctx;
}
