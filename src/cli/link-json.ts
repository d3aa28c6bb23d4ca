import type { Link, LinkedSession } from '../engine/features/links/link.ts';
import { isSameAgentLink } from '../engine/features/links/link.ts';

/** The documented `{claude: ID, codex: ID}` fields, whose keys are the ids of the link's agents. */
export function getIdsByAgent(link: Link): Record<string, string> {
  return Object.fromEntries(listKeyedSessions(link).map(({ agent, id }) => [agent, id]));
}

/** The documented `{toClaude, toCodex}` object, whose keys are derived from the ids of the link's agents. */
export function mapByReceiver<Value>(
  link: Link,
  getValue: (receiver: LinkedSession, index: number) => Value,
): Record<string, Value> {
  return Object.fromEntries(
    listKeyedSessions(link).map((receiver, index) => [
      `to${receiver.agent.charAt(0).toUpperCase()}${receiver.agent.slice(1)}`,
      getValue(receiver, index),
    ]),
  );
}

/** An agent's id cannot be the key of two sessions, so a link within one agent has only the `sessions` field. */
function listKeyedSessions(link: Link): readonly LinkedSession[] {
  return isSameAgentLink(link) ? [] : link.sessions;
}
