// A link joins any two sessions. Nothing here reads the disk.

import type { AgentId } from '../../agents/agent.ts';
import { AGENT_IDS, getAgentLabel } from '../../agents/registry.ts';

export interface SessionKey {
  readonly agent: AgentId;
  readonly id: string;
}

export interface LocatedSession extends SessionKey {
  /** Where the session was when it was linked: only a hint, since transcripts move. */
  readonly location: { readonly path: string; readonly key?: string };
}

/** A session that was replaced in a link. Its turns up to `lastEventId` must still be delivered to the partner. */
export interface LinkPredecessor extends LocatedSession {
  /** Empty if none of its turns is to be read from its own transcript. */
  readonly lastEventId: string;
  /** The session that replaced it is a fork, and so has its turns. */
  readonly isForked?: boolean;
}

export interface LinkedSession extends LocatedSession {
  readonly cwd: string;
  /** Oldest first. */
  readonly predecessors: readonly LinkPredecessor[];
}

/** Two sessions that sync with each other. A session has at most one link. */
export interface Link {
  readonly sessions: readonly [LinkedSession, LinkedSession];
}

export interface SyncDirection {
  readonly source: LinkedSession;
  readonly receiver: LinkedSession;
}

/** An event's position in the conversation of a session, as `ccx show --offset` takes it. */
export interface EventLocation {
  readonly sessionId: string;
  readonly offset: number;
}

/** Orders the sessions by agent, so that a pair is displayed alike whichever was named first. */
export function createLink(first: LinkedSession, second: LinkedSession): Link {
  return {
    sessions: AGENT_IDS.indexOf(first.agent) <= AGENT_IDS.indexOf(second.agent) ? [first, second] : [second, first],
  };
}

/** `session` must be in `link`. */
export function getPartner(link: Link, session: SessionKey): LinkedSession {
  return getDirection(link, session).source;
}

/** The direction of `link` in which `receiver`, which must be in it, receives. */
export function getDirection({ sessions: [first, second] }: Link, receiver: SessionKey): SyncDirection {
  return isSameSession(first, receiver) ? { source: second, receiver: first } : { source: first, receiver: second };
}

export function hasSession(link: Link, session: SessionKey): boolean {
  return link.sessions.some((linked) => isSameSession(linked, session));
}

export function isSameSession(first: SessionKey, second: SessionKey): boolean {
  return first.agent === second.agent && first.id === second.id;
}

export function isSamePair(first: Link, second: Link): boolean {
  return first.sessions.every((session) => hasSession(second, session));
}

export function hasCommonSession(first: Link, second: Link): boolean {
  return first.sessions.some((session) => hasSession(second, session));
}

export function isSameAgentLink({ sessions }: { readonly sessions: readonly [SessionKey, SessionKey] }): boolean {
  return sessions[0].agent === sessions[1].agent;
}

export function formatSession({ agent, id }: SessionKey): string {
  return `${getAgentLabel(agent)} ${id}`;
}

export function formatSessions({ sessions: [first, second] }: Link): [string, string] {
  return [formatSession(first), formatSession(second)];
}
