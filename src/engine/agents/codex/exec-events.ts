import { asArray, asNumber, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { readRecordsFromEnd } from '../../platform/records-from-end.ts';
import type { TurnEvent } from '../delegate.ts';
import { listRollouts, selectCurrentRollouts } from './rollouts.ts';

// `codex exec --json` reports an exhausted quota only as message text, with no error code.
const USAGE_LIMIT = /usage limit|out of credits|quota exceeded|spend cap/i;

const TAIL_BYTES = 4 * 1024 * 1024;

/** A thread's running total, which Codex continues from when it is resumed or forked. */
export function readTotalTokenUsage(codexDir: string, threadId: string): JsonObject {
  const rollout = selectCurrentRollouts(listRollouts(codexDir)).get(threadId);
  for (const { payload } of rollout ? readRecordsFromEnd(rollout.path, '"total_token_usage"', TAIL_BYTES) : []) {
    const total = asObject(asObject(payload).info).total_token_usage;
    if (total) return asObject(total);
  }
  return {};
}

/** Reads the lines of one `codex exec --json` run. `previousUsage` is subtracted from its usage. */
export function readExecEvents(previousUsage: JsonObject = {}): (line: JsonObject) => TurnEvent[] {
  const startedItemIds = new Set<unknown>();

  const readItem = (item: JsonObject, completed: boolean): TurnEvent[] => {
    const text = asString(item.text) ?? asString(item.message) ?? '';
    if (item.type === 'agent_message') return completed ? [{ type: 'message', text }] : [];
    if (item.type === 'reasoning') return completed ? [{ type: 'reasoning', text }] : [];
    if (item.type === 'error') return [{ type: 'notice', text }];
    const call = describeCall(item);
    const events: TurnEvent[] = startedItemIds.has(item.id) ? [] : [{ type: 'tool', ...call }];
    if (completed) startedItemIds.delete(item.id);
    else startedItemIds.add(item.id);
    return item.status === 'declined' ? [...events, { type: 'denied', ...call }] : events;
  };

  return (line) => {
    switch (line.type) {
      case 'thread.started':
        return typeof line.thread_id === 'string' ? [{ type: 'session', id: line.thread_id }] : [];
      case 'item.started':
        // A search has no query until it completes.
        return asObject(line.item).type === 'web_search' ? [] : readItem(asObject(line.item), false);
      case 'item.completed':
        return readItem(asObject(line.item), true);
      case 'error':
        return [{ type: 'notice', text: asString(line.message) ?? '' }];
      case 'turn.completed': {
        const getTokenCount = (usage: JsonObject, name: string): number => asNumber(usage[`${name}_tokens`]) ?? 0;
        const getTokenDelta = (name: string): number =>
          Math.max(0, getTokenCount(asObject(line.usage), name) - getTokenCount(previousUsage, name));
        const usage = {
          inputTokens: getTokenDelta('input'),
          cachedInputTokens: getTokenDelta('cached_input'),
          outputTokens: getTokenDelta('output'),
        };
        return [{ type: 'done', usage }];
      }
      case 'turn.failed': {
        const text = asString(asObject(line.error).message) ?? '';
        return [{ type: 'failed', text, limit: USAGE_LIMIT.test(text) }];
      }
      default:
        return [];
    }
  };
}

/** A patch that the sandbox denies has no event and the run still succeeds: only stderr reports it. */
export function readExecError(line: string): TurnEvent[] {
  const reason = /patch rejected: (.*)/.exec(line)?.[1];
  if (!reason) return [];
  const call = { name: 'apply_patch', detail: reason };
  return [
    { type: 'tool', ...call, detail: '' },
    { type: 'denied', ...call },
  ];
}

function describeCall(item: JsonObject): { name: string; detail: string; edits?: string[] } {
  switch (item.type) {
    case 'command_execution':
      return { name: 'shell', detail: (asString(item.command) ?? '').replace(/^\S+sh -l?c (?:'([^']*)'$)?/, '$1') };
    case 'file_change': {
      const edits = asArray(item.changes).flatMap((change) => asString(asObject(change).path) ?? []);
      return { name: 'apply_patch', detail: edits.join(', '), edits };
    }
    case 'mcp_tool_call':
      return { name: `mcp__${item.server}__${item.tool}`, detail: JSON.stringify(item.arguments ?? {}) };
    case 'todo_list':
      return {
        name: 'update_plan',
        detail: asArray(item.items)
          .map((task) => asObject(task).text)
          .join('; '),
      };
    default:
      return { name: asString(item.tool) ?? String(item.type), detail: asString(item.query) ?? '' };
  }
}
