import type { Context } from '../platform/context.ts';
import type { ProcessEntry, ProcessTree } from '../platform/process-tree.ts';
import type { AgentHome } from './agent.ts';
import type { AgentSession } from './live.ts';

/** An interactive process of an agent. */
export interface Client extends ProcessEntry {
  readonly tty: string;
}

/** A process and the session that it displays. */
export interface Display {
  readonly pid: number;
  /** Undefined if the client displays no session that could be identified. */
  readonly sessionId: string | undefined;
  /** The process is one of several that may display the session, or the session one of several that it may display. */
  readonly isAmbiguous?: boolean;
}

export interface ClientQuery {
  readonly clients: readonly Client[];
  readonly sessions: readonly (AgentSession & { readonly home: AgentHome })[];
  /** The title of a client's tab, if its terminal reports one. It may start a program. */
  readTitle(client: Client): Promise<string | undefined>;
}

/** For an agent that keeps sessions loaded which no terminal displays, so that `AgentSession.pid` is not enough. */
export interface ClientSource {
  /** The clients that run on one of `homes`. */
  listClients(ctx: Context, tree: ProcessTree, homes: readonly AgentHome[]): Promise<Client[]>;
  /** At least one entry for each client. */
  matchSessions(ctx: Context, query: ClientQuery): Promise<Display[]>;
  /** Whether the process is the agent's shared server, whose children have the environment of an unrelated terminal. */
  isDaemon(entry: ProcessEntry): boolean;
}
