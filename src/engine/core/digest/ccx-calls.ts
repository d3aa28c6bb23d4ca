import type { Event } from '../../agents/events.ts';
import { findRelayId } from '../../agents/relay.ts';

const CCX_COMMAND =
  /^\s*(?:\S*\/)?ccx["']? +(?:to|switch|resume|show|diff|search|list|links?|unlink|export)\b[^;&\n]*$/;
/** A prompt or note may contain the characters that separate commands. */
const QUOTED_PROMPT = /--(?:prompt|note)[ =](?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.)+/gs;
const CCX_TOOL = /(?:^|[^a-z\d])ccx[^a-z\d]+(?:list_sessions|search_sessions|read_session|link|unlink|pull|hand_off)$/;

/** ccx's commands and tools print other sessions, so including their output would duplicate those sessions. */
export function isCcxCall(event: Event): boolean {
  if (event.type === 'command') return CCX_COMMAND.test(event.command.replace(QUOTED_PROMPT, ''));
  return event.type === 'tool' && CCX_TOOL.test(event.name);
}

/** Converts the `pull` tool's output to an update. Any other event is returned unchanged. */
export function convertPullToRelay(event: Event): Event {
  if (event.type !== 'tool' || !event.name.endsWith('pull') || !isCcxCall(event)) return event;
  const text = event.output();
  const relayId = findRelayId(text);
  return relayId ? { type: 'relay', id: event.id, at: event.at, relayed: true, relayId, text } : event;
}
