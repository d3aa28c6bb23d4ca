import type { Environment } from '../platform/context.ts';

/** Each agent's descriptor.ts augments this with its id. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented.
export interface RegisteredAgents {}
export type AgentId = keyof RegisteredAgents;

/** One config directory of one agent: a login, with its settings and sessions. */
export interface AgentHome {
  readonly agent: AgentId;
  /** "default" for the login that the agent uses without ccx. */
  readonly account: string;
  readonly dir: string;
  /** The variables that select `dir`; an undefined value unsets the variable. */
  readonly env: Environment;
}

/** A home, with what an adapter needs to run the agent's CLI on it. */
export interface AgentRuntime extends AgentHome {
  /** The executable's path. Throws if the agent is not installed. */
  getProgram(): string;
  /** The child process's complete environment. */
  readonly processEnv: Environment;
}

/** `account` is undefined for usage data that could not be attributed to one. */
export interface AccountKey {
  readonly agent: AgentId;
  readonly account: string | undefined;
}

export function isSameAccount(first: AccountKey, second: AccountKey): boolean {
  return first.agent === second.agent && first.account === second.account;
}

export function findByAccount<Item extends AccountKey>(items: readonly Item[], key: AccountKey): Item | undefined {
  return items.find((item) => isSameAccount(item, key));
}

export const DEFAULT_ACCOUNT = 'default';

/** Set for delegated runs, in which ccx's hooks do nothing. */
export const DELEGATED_VARIABLE = 'CCX_DELEGATED';
