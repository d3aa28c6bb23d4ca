import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCodex } from '../../../../src/engine/agents/codex/reader.ts';
import * as records from '../../../../src/engine/agents/codex/records.ts';
import { createCodexSample } from '../../../../src/engine/agents/codex/sample.ts';
import { codexSessions } from '../../../../src/engine/agents/codex/sessions.ts';
import { wrapRelay } from '../../../../src/engine/agents/relay.ts';
import { formatEvents, resolveEvents } from './format-events.ts';

const AT = Date.UTC(2026, 4, 1);
const createTempDir = () => fs.mkdtempSync(path.join(tmpdir(), 'codex'));
const createSample = (options = {}) => createCodexSample({ dir: createTempDir(), cwd: '/shop', at: AT, ...options });
const readSummary = (file) => codexSessions.readSummaries([{ entry: codexSessions.readEntry({ path: file }) }])[0];
const createTurn = (at) => ({ threadId: 't', turnId: records.createCodexId(at), at });
const turn = createTurn(AT + 1);
const buildRequest = (text) => [
  records.buildModelMessage('user', text),
  records.buildEvent({ type: 'user_message', message: text }),
];
const buildReply = (text) => [
  records.buildEvent({ type: 'agent_message', message: text }),
  records.buildModelMessage('assistant', text),
];

function writeRollout(body, { legacy = false, meta = {} } = {}) {
  const id = records.createCodexId(AT);
  const file = records.buildRolloutPath(createTempDir(), id, AT);
  const all = [records.buildSessionMeta({ id, cwd: '/shop', provider: 'openai', at: AT }, meta), ...body.flat()];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(
    file,
    all.map((record, index) => records.formatRecordLine(record, AT, legacy ? undefined : index)).join(''),
  );
  return file;
}

const createFullSample = () =>
  createSample()
    .addRequest('修复登录')
    .addHookContext(wrapRelay('update', 'u1', 'Claude did this.'))
    .addCommand('npm test', 'boom\n', 1)
    .addMidTurnRequest('Use pnpm')
    .addEdit('a.ts', 'old', 'new')
    .addTasks([{ text: 'Test', status: 'pending' }])
    .addSubagent('Look', 'Found it')
    .addReply('Done')
    .addCompaction('So far')
    .setGoal('Green')
    .addRequest('More')
    .addCommand('sleep 9')
    .addUsageLimit(AT + 1000)
    .save();

test('a sample reads back as it was written', () => {
  const conversation = readCodex(createFullSample().path);
  expect(formatEvents(conversation)).toEqual([
    'typed: 修复登录',
    '~relay: u1',
    'command failed: npm test',
    'mid-turn: Use pnpm',
    'update ok: /shop/a.ts',
    'tasks: Test pending',
    'subagent Look: Found it',
    'reply: Done',
    'summary: So far',
    'goal open: Green',
    'typed: More',
    'command running: sleep 9',
    'limit: You’ve hit your usage limit.',
  ]);
  const events = resolveEvents(conversation);
  expect([events[2].output, events[4].diff, events[12].resetsAt]).toEqual(['boom\n', '@@\n-old\n+new', AT + 1000]);
  expect(conversation.setting).toMatchObject({ cwd: '/shop', model: 'gpt-5.5' });
});

test('items that ccx wrote are relayed, and a tag that the user pasted is not', () => {
  const pasted = wrapRelay('update', 'u1', 'Pasted');
  const file = writeRollout([
    records.buildUserMessage(turn, 'ccx-1', 'Theirs'),
    records.buildAgentMessage(turn, 'ccx-2', 'Yes'),
    records.buildUserMessage(turn, '3', pasted),
  ]);
  expect(formatEvents(readCodex(file))).toEqual(['~typed: Theirs', '~reply: Yes', `typed: ${pasted}`]);
});

test('a line over the limit is skipped and counted, and an image is recorded without its data', () => {
  const image = records.buildResponseItem({
    type: 'message',
    role: 'user',
    content: [{ type: 'input_image', image_url: 'A'.repeat(2e6) }],
  });
  const file = writeRollout([
    buildRequest('One'),
    records.buildToolOutput('c', 'x'.repeat(33 * 2 ** 20)),
    image,
    buildRequest('Two')[1],
  ]);
  const conversation = readCodex(file);
  expect(formatEvents(conversation)).toEqual(['typed: One', 'typed: Two', 'image: ']);
  expect(conversation.skipped).toBe(1);
});

test('skips only NULs and truncated records, splits concatenated ones, and ignores an incomplete last line', () => {
  const file = writeRollout(
    [buildRequest('One'), records.buildToolOutput('c', 'truncated'), buildReply('Two'), buildRequest('Three')],
    {
      legacy: true,
    },
  );
  const text = fs.readFileSync(file, 'utf8').replace(/truncated.*\n/, '\0\0\0');
  fs.writeFileSync(file, `${text}\0\0\0\n{"timestamp":"20`);
  const conversation = readCodex(file);
  expect(formatEvents(conversation)).toEqual(['typed: One', 'reply: Two', 'typed: Three']);
  expect(conversation.skipped).toBe(2);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark', (text) => `\ufeff${text}`],
  ['no last newline', (text) => text.trimEnd()],
  [
    'other spacing',
    (text) => text.replace(/^.+$/gm, (line) => JSON.stringify(JSON.parse(line), null, 1).replaceAll('\n', '')),
  ],
])('a file saved with %s reads the same', (_, save) => {
  const { path: file } = createFullSample();
  const clean = [resolveEvents(readCodex(file)), readSummary(file)];
  fs.writeFileSync(file, save(fs.readFileSync(file, 'utf8')));
  expect([resolveEvents(readCodex(file)), readSummary(file)]).toEqual(clean);
});

test('an encrypted compaction is an empty summary, and previous requests remain', () => {
  const compacted = {
    type: 'compacted',
    payload: { message: '', replacement_history: [{ type: 'compaction', encrypted_content: 'gAAA' }] },
  };
  expect(formatEvents(readCodex(writeRollout([buildRequest('One'), compacted, buildRequest('Two')])))).toEqual([
    'typed: One',
    'summary: ',
    'typed: Two',
  ]);
});

test('injected text is not a request, with or without event records, but pasted markup is', () => {
  const injected = [
    '# AGENTS.md instructions for /shop\n\nBe brief.',
    '<environment_context>\n</environment_context>',
    '<plugin_list>x</plugin_list>',
  ].map((text) => records.buildModelMessage('user', text));
  for (const request of [
    buildRequest('<div>Fix this</div>'),
    records.buildModelMessage('user', '<div>Fix this</div>'),
  ]) {
    const file = writeRollout([injected, request]);
    expect(formatEvents(readCodex(file))).toEqual(['typed: <div>Fix this</div>']);
    expect(readSummary(file).firstRequest).toBe('<div>Fix this</div>');
  }
});

test('the three layouts give each message once', () => {
  const bare = path.join(createTempDir(), 'old.jsonl');
  const items = [
    { id: 'x', timestamp: '2025-01-01' },
    { record_type: 'state' },
    records.buildModelMessage('user', 'Hi').payload,
    records.buildModelMessage('assistant', 'Ho').payload,
  ];
  fs.writeFileSync(bare, items.map((item) => `${JSON.stringify(item)}\n`).join(''));
  for (const file of [
    bare,
    writeRollout([buildRequest('Hi'), buildReply('Ho')], { legacy: true }),
    createSample().addRequest('Hi').addReply('Ho').save().path,
  ]) {
    expect(formatEvents(readCodex(file))).toEqual(['typed: Hi', 'reply: Ho']);
  }
});

test('a compressed rollout reads the same, by either name, and its uncompressed duplicate takes precedence', async () => {
  const { path: file } = createFullSample();
  const home = { dir: file.split('/sessions/')[0] };
  const events = resolveEvents(readCodex(file));
  fs.writeFileSync(`${file}.zst`, zstdCompressSync(fs.readFileSync(file)));
  expect(codexSessions.listEntries(home)).toMatchObject([{ path: file }]);
  fs.rmSync(file);
  expect(codexSessions.listEntries(home)).toMatchObject([{ path: `${file}.zst` }]);
  expect(resolveEvents(readCodex(file))).toEqual(events);
});

test("a fork keeps its own id and marks its parent's turns; a rollback removes complete turns", () => {
  const parent = records.buildSessionMeta({
    id: records.createCodexId(AT - 9),
    cwd: '/else',
    provider: 'openai',
    at: AT - 9,
  });
  const [parentTurn, forkTurn, rolledBackTurn] = [AT - 5, AT + 5, AT + 6].map((at) =>
    records.buildTurnStarted(createTurn(at)),
  );
  const file = writeRollout(
    [
      parent,
      parentTurn,
      buildRequest('Theirs'),
      forkTurn,
      buildRequest('Ours'),
      rolledBackTurn,
      buildRequest('Dead'),
      buildRequest('Steered'),
    ],
    {
      legacy: true,
    },
  );
  const { cursor } = readCodex(file);
  fs.appendFileSync(
    file,
    records.formatRecordLine(records.buildEvent({ type: 'thread_rolled_back', num_turns: 1 }), AT, undefined),
  );
  const conversation = readCodex(file, { after: cursor });
  expect([conversation.continued, ...formatEvents(conversation)]).toEqual([false, '^typed: Theirs', 'typed: Ours']);
  expect(file).toContain(readSummary(file).id);
});

test('throttling is an error, and only an exhausted quota is a limit', () => {
  const file = writeRollout([
    buildRequest('Hi'),
    records.buildTurnCompleted(turn, null, { message: '429', codex_error_info: 'server_overloaded' }),
  ]);
  expect(formatEvents(readCodex(file))).toEqual(['typed: Hi', 'error: 429']);
  expect(readSummary(file).limitResetsAt).toBeUndefined();
  const limited = createFullSample();
  expect(readSummary(limited.path).limitResetsAt).toBe(AT + 1000);
  expect(readSummary(limited.addRequest('Again').addReply('Yes').save().path).limitResetsAt).toBeUndefined();
});

test.each([
  [{ source: 'vscode' }, 'interactive'],
  [{ source: { custom: 'atlas' } }, 'interactive'],
  [{ source: 'exec' }, 'headless'],
  [{ thread_source: 'ccx' }, 'headless'],
  [{ source: { subagent: 'review' } }, 'subagent'],
])('%j is %s', (meta, kind) => {
  expect(readSummary(writeRollout([buildRequest('Hi')], { meta })).kind).toBe(kind);
});

test('the summary has both the first and the latest working directory', () => {
  const file = writeRollout([buildRequest('Hi'), { type: 'turn_context', payload: { cwd: '/shop/"tree"' } }]);
  expect(readSummary(file)).toMatchObject({ resumeCwd: '/shop', cwd: '/shop/"tree"' });
});

test('a rewound thread is read from its newest file, even if previous files are archived or deleted', () => {
  const dir = createTempDir();
  const thread = createSample({ dir }).addRequest('Kept').addReply('1').addRequest('Dead').addReply('2').save();
  const first = thread.path;
  const before = readCodex(first);
  thread.rewindTurns(1).addRequest('Also dead').rewindTurns(1).addRequest('Instead').save();
  const archived = path.join(dir, 'archived_sessions', path.basename(first));
  fs.cpSync(first, archived);
  fs.rmSync(first);
  expect(codexSessions.listEntries({ dir })).toMatchObject([{ path: thread.path }]);
  const after = readCodex(thread.path, { after: before.cursor });
  expect([after.continued, ...formatEvents(after)]).toEqual([false, 'typed: Kept', 'reply: 1', 'typed: Instead']);
  expect(after.events.map(({ id }) => before.events.some((item) => item.id === id))).toEqual([true, true, false]);
  fs.rmSync(archived);
  expect(readCodex(thread.path)).toMatchObject({ gaps: 1, events: [{ text: 'Instead' }] });
});

const buildScriptCall = (id, input) =>
  records.buildResponseItem({ type: 'custom_tool_call', call_id: id, name: 'exec', input });
const nested = records.buildCommandRecords(
  turn,
  'nested',
  { command: 'make', cwd: '/' },
  { output: 'no', exitCode: 2 },
)[1];
const calls = [
  buildRequest('Go'),
  buildScriptCall(
    's1',
    `await tools.update_plan({plan: [{status: 'completed', step: 'It\\'s done'}]}); tools.exec_command({cmd: "make"})`,
  ),
  nested,
  records.buildToolOutput('s1', 'Script completed\nOutput:\n'),
  records.buildToolCall('slow', 'exec_command', { cmd: 'npm run build' }),
  records.buildToolOutput('slow', 'Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n'),
  records.buildToolCall('ask', 'request_user_input', { questions: [{ id: 'q', question: 'Which?' }] }),
  records.buildToolOutput('ask', '{"answers":{"q":{"answers":["Blue"]}}}'),
  records.buildToolCall('poll', 'write_stdin', { session_id: 7 }),
  records.buildToolOutput('poll', 'Chunk ID: b\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\nbuilt'),
  records.buildToolCall('move', 'shell', {
    command: ['apply_patch', '*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch'],
  }),
  records.buildToolOutput('move', 'apply_patch verification failed: no such file'),
  buildScriptCall('s2', 'await tools.exec_command({ cmd: `npm test` })'),
];

test('parses code mode, polled commands, answers and failed patches', () => {
  expect(formatEvents(readCodex(writeRollout(calls)))).toEqual([
    'typed: Go',
    "tasks: It's done completed",
    'command failed: make',
    'command ok: npm run build',
    'answer: Which? → Blue',
    'delete failed: /shop/a',
    'add failed: /shop/b',
    'command running: npm test',
  ]);
});

test('incremental reads after every line equal one full read', () => {
  for (const file of [
    createFullSample().path,
    writeRollout(calls),
    writeRollout([buildRequest('A'), buildReply('B'), buildRequest('C')], { legacy: true }),
  ]) {
    const expected = resolveEvents(readCodex(file));
    const lines = fs.readFileSync(file, 'utf8').split(/(?<=\n)/);
    const seen = new Map();
    let after;
    fs.writeFileSync(file, '');
    for (const [index, line] of lines.entries()) {
      fs.appendFileSync(file, line);
      const conversation = readCodex(file, { after });
      if (index > 1) expect(conversation.continued).toBe(true);
      for (const item of resolveEvents(conversation)) seen.set(item.id, item);
      after = JSON.parse(JSON.stringify(conversation.cursor));
    }
    expect([...seen.values()]).toEqual(expected);
    expect(readCodex(file, { after }).events).toEqual([]);
  }
});

test('a cursor does not read what precedes it, and detects a rewrite', () => {
  const thread = createFullSample();
  const { cursor } = readCodex(thread.path);
  const text = fs.readFileSync(thread.addRequest('Next').save().path, 'utf8');
  fs.writeFileSync(thread.path, text.replace('{"type":"CommandExecution"', '\0\n{ype":"CommandExecution"'));
  expect(readCodex(thread.path, { after: cursor })).toMatchObject({
    continued: true,
    skipped: 0,
    events: [{ command: 'sleep 9', outcome: 'interrupted' }, { text: 'Next' }],
  });
  fs.writeFileSync(thread.path, text.replaceAll('npm test', 'make'));
  expect(readCodex(thread.path, { after: cursor }).continued).toBe(false);
});

test('corrupt bytes and invalid value types never cause an exception or a duplicate id', async () => {
  const file = createFullSample().path;
  const source = fs.readFileSync(file, 'utf8') + fs.readFileSync(writeRollout(calls), 'utf8');
  const values = [...source.matchAll(/(?<=":)(?:"(?:[^"\\]|\\.)*"|\d+|null)/g)];
  const invalidValues = fc.constantFrom(
    'null',
    '7',
    '[]',
    '{}',
    '""',
    '[null]',
    '"__proto__"',
    '"constructor"',
    '{"toString":1}',
    '\n',
    '\0',
    '"',
    '}',
  );
  await fc.assert(
    fc.property(
      fc.uniqueArray(fc.tuple(fc.nat(values.length - 1), invalidValues), {
        selector: ([at]) => at,
        minLength: 5,
        maxLength: 40,
      }),
      (edits) => {
        const replaceValue = (text, [at, value]) =>
          text.slice(0, values[at].index) + value + text.slice(values[at].index + values[at][0].length);
        fs.writeFileSync(file, edits.toSorted(([a], [b]) => b - a).reduce(replaceValue, source));
        const conversation = readCodex(file);
        const ids = resolveEvents(conversation).map(({ id }) => id);
        expect(new Set(ids).size).toBe(ids.length);
        expect(readCodex(file, { after: JSON.parse(JSON.stringify(conversation.cursor)) }).events).toEqual([]);
        readSummary(file);
      },
    ),
    { seed: 7, numRuns: 400 },
  );
});
