import { asObject, type JsonObject } from '../../platform/json.ts';
import { readRecordsFromEnd } from '../../platform/records-from-end.ts';
import { parseTime } from '../../platform/time.ts';
import type { SessionSummary } from '../session-store.ts';

/** Opening, renaming or retagging a thread appends other records, such as its settings. */
const TURN_EVENT = /^(?:task_started|task_complete|turn_aborted|item_completed|user_message|agent_message)$/;
const USER_EVENT = /^(?:task_started|turn_aborted|user_message)$/;

/** The directory, sandbox and approval policy of the last turn in the final `maxBytes` of a rollout. */
export function findTurnContext(file: string, maxBytes: number): JsonObject | undefined {
  const record = readRecordsFromEnd(file, '"turn_context"', maxBytes).find(({ type }) => type === 'turn_context');
  return record && asObject(record.payload);
}

export function findLastActivity(
  file: string,
  maxBytes: number,
): Pick<SessionSummary, 'lastTurnAt' | 'endsWithUser'> | undefined {
  const record = readRecordsFromEnd(file, '"payload"', maxBytes).find(({ type, payload }) => {
    const { type: payloadType, role } = asObject(payload);
    return type === 'response_item' ? role !== 'developer' : TURN_EVENT.test(String(payloadType));
  });
  const lastTurnAt = parseTime(record?.timestamp);
  if (lastTurnAt === undefined) return undefined;
  const { type, role, item } = asObject(record?.payload);
  const isUser = role === 'user' || USER_EVENT.test(String(type)) || asObject(item).type === 'UserMessage';
  return { lastTurnAt, endsWithUser: isUser || undefined };
}
