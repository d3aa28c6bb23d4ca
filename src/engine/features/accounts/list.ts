import type { AgentHome, AgentId } from '../../agents/agent.ts';
import type { Login } from '../../agents/login.ts';
import { DEFAULT_AGENT_ID, listAgentsWith } from '../../agents/registry.ts';
import {
  findHomeByName,
  getHomeByName,
  listAgentHomes,
  PIN_VARIABLE,
  resolveActiveAccount,
} from '../../core/homes/homes.ts';
import { getCachedLogin } from '../../core/homes/login.ts';
import { readAccountRegistry } from '../../core/homes/store.ts';
import type { Context } from '../../platform/context.ts';
import { UsageError, UserError } from '../../platform/errors.ts';
import { t } from './messages.ts';

export interface Account extends AgentHome, Login {
  /** New work in this directory and terminal starts on it. */
  readonly active: boolean;
  /** It is active because this terminal is pinned to it. */
  readonly pinned: boolean;
  /** The project directories mapped to it. */
  readonly folders: readonly string[];
}

/** Every account of both agents, each default login first. Starts no program; `checkLogin` fills in what is unknown. */
export function listAccounts(ctx: Context): Account[] {
  return listAgentsWith('auth').flatMap((agent) => {
    const registry = readAccountRegistry(ctx, agent);
    const homes = listAgentHomes(ctx, agent, registry);
    const choice = resolveActiveAccount(ctx, agent);
    return homes.map((home) => {
      const active = home.account === choice.home.account;
      const folders = [...registry.folders]
        .filter(([, name]) => findHomeByName(homes, name) === home)
        .map(([directory]) => directory);
      const pinned = active && (choice.by === 'pin' || choice.by === 'variable');
      return { ...getCachedLogin(ctx, home), ...home, active, pinned, folders };
    });
  });
}

/**
 * The account that a name on the command line means. Without `agent`, it is the agent that has such an account;
 * where both have, the one with several accounts, and then `fallbackAgent`.
 */
export function resolveAccount(ctx: Context, name: string, agent?: AgentId, fallbackAgent?: AgentId): AgentHome {
  if (agent) return getHomeByName(ctx, agent, name);
  const matchingAgents = listAgentsWith('auth').filter((agentId) => findHomeByName(listAgentHomes(ctx, agentId), name));
  const multiAccountAgents = matchingAgents.filter((agentId) => listAgentHomes(ctx, agentId).length > 1);
  const selectedAgent =
    multiAccountAgents.length > 1 ? fallbackAgent : (multiAccountAgents[0] ?? matchingAgents[0] ?? DEFAULT_AGENT_ID);
  if (!selectedAgent)
    throw new UsageError(t.ambiguousName(name), t.passAgent(multiAccountAgents.map((id) => `--agent ${id}`)));
  return getHomeByName(ctx, selectedAgent, name);
}

/** Throws if `PIN_VARIABLE` names no account, since the session would start on the wrong one. */
export function assertValidPin(ctx: Context): void {
  const [name, agent] = (ctx.env[PIN_VARIABLE] ?? '').split(':').reverse();
  if (
    name &&
    !listAgentsWith('auth').some(
      (agentId) => agentId === (agent ?? agentId) && findHomeByName(listAgentHomes(ctx, agentId), name),
    )
  ) {
    throw new UserError(t.invalidPin(PIN_VARIABLE, name), t.seeList);
  }
}
