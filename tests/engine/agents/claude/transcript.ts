// Hand-written Claude records, for shapes that the sample writer does not produce.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { readClaudeConversation } from '../../../../src/engine/agents/claude/reader.ts';
import { createClaudeSample } from '../../../../src/engine/agents/claude/sample.ts';
import { claudeSessions } from '../../../../src/engine/agents/claude/sessions.ts';

const createTempDir = () => mkdtempSync(path.join(tmpdir(), 'claude'));
export const createSample = (options = {}) =>
  createClaudeSample({ dir: createTempDir(), cwd: '/work/shop', ...options });

export const record = (uuid, parentUuid, fields) => ({
  parentUuid,
  isSidechain: false,
  ...fields,
  uuid,
  cwd: fields.cwd ?? '/work/shop',
});
export const buildUser = (uuid, parent, content, fields = {}) =>
  record(uuid, parent, { type: 'user', message: { role: 'user', content }, ...fields });
export const buildAssistant = (uuid, parent, block, id = uuid, fields = {}) =>
  record(uuid, parent, {
    message: { id, model: 'opus', content: [typeof block === 'string' ? { type: 'text', text: block } : block] },
    type: 'assistant',
    ...fields,
  });
export const call = (uuid, parent, name, input, messageId = uuid) =>
  buildAssistant(uuid, parent, { type: 'tool_use', id: `t-${uuid}`, name, input }, messageId);
export const buildResult = (uuid, callUuid, content, { failed = false, ...fields } = {}) =>
  buildUser(uuid, callUuid, [{ tool_use_id: `t-${callUuid}`, type: 'tool_result', content, is_error: failed }], fields);
export const buildAttachment = (uuid, parent, payload) =>
  record(uuid, parent, { attachment: payload, type: 'attachment' });

export const toJsonLines = (records) =>
  records.map((item) => `${typeof item === 'string' ? item : JSON.stringify(item)}\n`).join('');

export function writeTranscript(records) {
  const file = path.join(createTempDir(), 'session.jsonl');
  writeFileSync(file, Array.isArray(records) ? toJsonLines(records) : records);
  return file;
}

export const read = (records) => readClaudeConversation(writeTranscript(records));
export const readSummary = (file, previous?) =>
  claudeSessions.readSummaries([{ entry: claudeSessions.readEntry({ path: file }), previous: previous }])[0];
export const filterByType = ({ events }, type) => events.filter((event) => event.type === type);

/** Each event as "kind: text". */
export const describeEvents = ({ events }) =>
  events.map((event) => {
    const kind = event.via ?? event.reason ?? event.status ?? event.type;
    return `${kind}: ${event.text ?? event.command ?? event.path ?? event.name ?? ''}`;
  });
