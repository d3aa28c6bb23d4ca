import type { AgentId } from '../../engine/agents/agent.ts';
import { AGENT_IDS } from '../../engine/agents/registry.ts';

/** The agents of the left and the right session pane. */
export type Panes = readonly [AgentId, AgentId];

/** The first two of `presentIds`, padded with absent agents, in registry order. */
export function selectPanes(presentIds: readonly AgentId[]): Panes {
  const shownIds = [...new Set([...presentIds, ...AGENT_IDS])].slice(0, 2);
  return AGENT_IDS.filter((id) => shownIds.includes(id)) as [AgentId, AgentId];
}

export function getOppositePane({ panes: [left, right] }: { readonly panes: Panes }, agentId: AgentId): AgentId {
  return agentId === left ? right : left;
}
