// Parses text that another agent or an automation sent to a session. Claude records it with the user role.
import { asString, type JsonObject, parseObject } from '../../platform/json.ts';
import type { Event } from '../events.ts';
import type { EventMetadata } from './entry.ts';

const ENVELOPE_START = /^(?:[^\n<]{0,100} sent a message[^\n<]{0,60}:\s*)?<(?:teammate|cross-session)-message[ >]/;
const ENVELOPE = /<((?:teammate|cross-session)-message)( [^\n]*?"|)>([\s\S]*?)(?:<\/\1>|$)/g;
const AUTOMATION_PREFIX = /^(?:<scheduled-task[^>\n]*>|(\w+ hook) feedback:\n)/;

/** Values of `origin.kind` for text that has events of another type, or none. */
const NON_MESSAGE_ORIGINS: ReadonlySet<unknown> = new Set([
  undefined,
  'human',
  'task-notification',
  'auto-continuation',
]);

/** Undefined unless `origin`, or else the form of `text`, shows that it is such a message. */
export function parseAgentMessages(text: string, metadata: EventMetadata, origin: JsonObject): Event[] | undefined {
  if (origin.kind === 'human' || metadata.relayed) return undefined;
  if (ENVELOPE_START.test(text)) {
    return Array.from(text.matchAll(ENVELOPE), ([, , attributes = '', body = ''], index) => {
      const findAttribute = (name: string): string | undefined => attributes.split(` ${name}="`)[1]?.split('"')[0];
      const from = findAttribute('teammate_id') ?? findAttribute('from-name') ?? asString(origin.name) ?? 'peer';
      return buildMessage(
        { ...metadata, id: index === 0 ? metadata.id : `${metadata.id}:${index}` },
        from,
        body.trim(),
      );
    });
  }
  const automation = AUTOMATION_PREFIX.exec(text);
  if (automation) {
    const body = text.slice(automation[0].length).replace('</scheduled-task>', '').trim();
    return [buildMessage(metadata, automation[1] ?? 'automation', body)];
  }
  if (NON_MESSAGE_ORIGINS.has(origin.kind)) return undefined;
  return [
    buildMessage(metadata, asString(origin.name) ?? asString(origin.kind) ?? 'peer', asString(origin.body) ?? text),
  ];
}

/** A team's idle and shutdown notifications are JSON, and are not prose for a reader. */
function buildMessage(metadata: EventMetadata, from: string, text: string): Event {
  const type = text.startsWith('{"type":') ? asString(parseObject(text)?.type) : undefined;
  if (!type || !/^(?:idle_|shutdown_|teammate_|permission_)/.test(type))
    return { type: 'message', ...metadata, from, text };
  return { type: 'tool', ...metadata, name: 'Teammate', detail: `${from}: ${type}`, outcome: 'ok', output: () => text };
}
