import type { Context } from '../platform/context.ts';
import type { JsonObject } from '../platform/json.ts';
import type { AgentHome } from './agent.ts';

/** For an agent that stores MCP servers in the JSON file of its login, which accounts cannot share through a symlink. */
export interface McpConfig {
  getPath(ctx: Context, home: AgentHome): string;
  /** Acquires the agent's lock on `file`. Undefined if it is held. */
  tryLock(file: string): Disposable | undefined;
  /** Server definitions by an opaque id. */
  listServers(state: JsonObject): Map<string, unknown>;
  /** Mutates `state`; an undefined `server` removes it. Returns the server's name. */
  setServer(state: Record<string, unknown>, id: string, server: unknown): string;
}
