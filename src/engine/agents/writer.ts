import type { Context } from '../platform/context.ts';
import type { AgentHome, AgentRuntime } from './agent.ts';
import type { SessionLocation } from './session-store.ts';

export interface Message {
  /** A `briefing` message is context for the model and is not displayed. */
  readonly role: 'user' | 'agent' | 'briefing';
  readonly text: string;
}

interface NewSession {
  readonly cwd: string;
  readonly branch: string | undefined;
  readonly title: string;
  /** Starts with the user, and ends with a briefing and the agent's summary. None is empty. */
  readonly messages: readonly Message[];
}

interface StoredSession extends SessionLocation {
  readonly id: string;
}

export interface SerializedSession extends StoredSession {
  /** In the format that `createSession` stores or imports. */
  readonly content: string;
}

/** Creates, archives and restores sessions in one agent's native format. */
export interface SessionWriter {
  /** Has no side effects. */
  planSession(ctx: Context, home: AgentHome, session: NewSession): SerializedSession;
  /** Stores `session` so that the agent lists it. Leaves nothing behind if it throws. */
  createSession(
    ctx: Context,
    home: AgentRuntime,
    session: SerializedSession,
    title: string,
    project: string,
  ): Promise<void>;
  /** Removes a session from the agent's picker without data loss. `archivePath` is an unused path in ccx's data. */
  archiveSession(ctx: Context, home: AgentRuntime, session: StoredSession, archivePath: string): Promise<void>;
  restoreSession(ctx: Context, home: AgentRuntime, session: StoredSession, archivePath: string): Promise<void>;
}
