// From a session to the process that displays it, and back.
import { existsSync } from 'node:fs';
import type { AgentId } from '../../agents/agent.ts';
import type { Client, Display } from '../../agents/clients.ts';
import { findCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import type { ProcessTree } from '../../platform/process-tree.ts';
import { listAgentHomes } from '../homes/homes.ts';
import { findProcessTab } from './process-tab.ts';
import { listRunningTabs } from './tab-record.ts';

/** The sessions of `agent` that a process displays or is about to. One that only a daemon has loaded is omitted. */
export async function listDisplays(ctx: Context, tree: ProcessTree, agent: AgentId): Promise<Display[]> {
  const homes = listAgentHomes(ctx, agent);
  const sessions = homes
    .filter((home) => existsSync(home.dir))
    .flatMap(
      (home) =>
        findCapability(agent, 'live')
          ?.listSessions(home)
          .map((session) => ({ ...session, home })) ?? [],
    );
  const source = findCapability(agent, 'clients');
  const clients = (await source?.listClients(ctx, tree, homes)) ?? [];
  const readTitle = async ({ pid }: Client): Promise<string | undefined> => {
    const tab = await findProcessTab(ctx, tree, pid);
    return tab?.terminals[0]?.readTitle?.(tab.ctx, tab);
  };
  const displays = [
    ...((await source?.matchSessions(ctx, { clients, sessions, readTitle })) ?? []),
    ...sessions.flatMap(({ id, pid }) =>
      pid === undefined || clients.some((client) => client.pid === pid) ? [] : { pid, sessionId: id },
    ),
  ];
  // Once the agent in a new tab has started, its own state overrides the session that the tab was opened for.
  const startingTabs = listRunningTabs(ctx, tree).filter(
    (tab) => tab.agent === agent && !displays.some(({ pid }) => tree.get(pid)?.tty === tree.get(tab.pid)?.tty),
  );
  return [...displays, ...startingTabs];
}
