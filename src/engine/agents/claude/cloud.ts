import { describeError } from '../../platform/errors.ts';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../platform/json.ts';
import {
  type Cloud,
  type CloudEntry,
  type CopyProgress,
  LIST_TIMEOUT_MS,
  parseCloudEntry,
  READ_TIMEOUT_MS,
  type Unavailable,
} from '../cloud.ts';
import { withControlChannel } from './control.ts';

export const claudeCloud: Cloud = {
  list: (ctx, home) =>
    withControlChannel(ctx, home, async (call) => {
      const reply = await call({ subtype: 'list_cloud_sessions', user_initiated: false }, LIST_TIMEOUT_MS);
      return parseUnavailable(reply) ?? asArray(reply.sessions).map(asObject).flatMap(parseSession);
    }).catch(describeFailure),

  read: (ctx, home, _tempDir, { entry, id, cwd, cursor: start, known }) =>
    withControlChannel(ctx, home, async (call): Promise<CopyProgress | Unavailable> => {
      const seen = new Set(known.map((record) => record.uuid));
      const records: JsonObject[] = [];
      const requestedCursors = new Set<string | undefined>();
      let parent = known.at(-1)?.uuid ?? null;
      for (let cursor = start; ;) {
        requestedCursors.add(cursor);
        const page = await call(
          { subtype: 'get_cloud_session_transcript', session_id: entry.id, cursor },
          READ_TIMEOUT_MS,
        );
        const unavailable = parseUnavailable(page);
        if (unavailable) return unavailable;
        for (const record of asArray(page.entries).filter(isObject)) {
          if (typeof record.uuid !== 'string' || seen.has(record.uuid)) continue;
          if (record.isSidechain || record.parent_tool_use_id) continue;
          seen.add(record.uuid);
          // Entries are ordered, but may lack `parentUuid`, and have no local `cwd`.
          records.push({ ...record, parentUuid: record.parentUuid ?? parent, sessionId: id, cwd });
          parent = record.uuid;
        }
        const next = asString(page.next_cursor);
        // The last page is the one that grows, so the next read starts with it.
        if (!next || requestedCursors.has(next)) return { records, cursor };
        cursor = next;
      }
    }).catch(describeFailure),

  getCopyPath: (id) => `projects/cloud/${id}.jsonl`,
};

function parseSession(session: JsonObject): CloudEntry[] {
  // A bridge is remote control of a local session, which is listed already.
  if (session.status === 'archived' || session.environment_kind === 'bridge') return [];
  const { owner, name } = asObject(session.repository);
  return parseCloudEntry(session, asString(name) && [asString(owner), name].filter(Boolean).join('/'));
}

function parseUnavailable(reply: JsonObject): Unavailable | undefined {
  if (reply.status !== 'unavailable') return undefined;
  const reason = asString(reply.reason) ?? '';
  return { unavailable: classifyReason(reason), detail: asString(reply.message) ?? reason };
}

function describeFailure(error: unknown): Unavailable {
  const { cause } = describeError(error);
  return { unavailable: classifyReason(cause), detail: cause };
}

function classifyReason(reason: string): Unavailable['unavailable'] {
  if (/unsupported|unknown (?:control )?(?:request|subtype)/i.test(reason)) return 'unsupported';
  return /sign(?:ed)?[ _-]?(?:in|out)|log(?:ged)?[ _-]?in|auth/i.test(reason) ? 'signed-out' : 'failed';
}
