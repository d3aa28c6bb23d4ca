import type { Conversation, ReadOptions } from '../../agents/reader.ts';
import { loadCapability } from '../../agents/registry.ts';
import type { Session } from './session.ts';

/** A session's conversation, read from its store. Throws only if the session cannot be opened. */
export function readSession(session: Pick<Session, 'agent' | 'path' | 'key'>, options?: ReadOptions): Conversation {
  return loadCapability(session.agent, 'sessions').readConversation(session, options);
}
