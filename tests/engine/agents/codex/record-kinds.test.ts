import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readCodex } from '../../../../src/engine/agents/codex/reader.ts';
import * as records from '../../../../src/engine/agents/codex/records.ts';
import { formatEvents, resolveEvents } from './format-events.ts';

const AT = Date.UTC(2026, 4, 1);
const turn = { threadId: 't', turnId: records.createCodexId(AT + 1), at: AT };
const buildRequest = (text) => [
  records.buildModelMessage('user', text),
  records.buildEvent({ type: 'user_message', message: text }),
];
const reply = records.buildEvent({ type: 'agent_message', message: 'Done' });
const buildOutput = (id, header, ...parts) =>
  records.buildResponseItem({
    type: 'custom_tool_call_output',
    call_id: id,
    output: [`Script ${header}\nWall time 1.0 seconds\nOutput:\n`, ...parts].map((text) => ({
      type: 'input_text',
      text,
    })),
  });
const buildScript = (id, input) =>
  records.buildResponseItem({ type: 'custom_tool_call', name: 'exec', call_id: id, input });
const formatResult = (fields) => JSON.stringify({ chunk_id: 'a1', wall_time_seconds: 1, ...fields });

/** Also checks that incremental reads after every line end with the same events. */
function readRollout(body, { legacy = true, cwd = '/shop', home = fs.mkdtempSync(path.join(tmpdir(), 'codex')) } = {}) {
  const id = records.createCodexId(AT);
  const file = records.buildRolloutPath(home, id, AT);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const all = [
    records.buildSessionMeta({ id, cwd, provider: 'openai', at: AT }),
    records.buildTurnStarted(turn),
    ...body.flat(),
  ];
  const incremental = new Map();
  let after;
  for (const [index, record] of all.entries()) {
    fs.appendFileSync(file, records.formatRecordLine(record, AT, legacy ? undefined : index));
    const conversation = readCodex(file, { after });
    if (!conversation.continued) incremental.clear();
    for (const event of resolveEvents(conversation)) incremental.set(event.id, event);
    after = JSON.parse(JSON.stringify(conversation.cursor));
  }
  const conversation = readCodex(file);
  const events = resolveEvents(conversation);
  expect([...incremental.values()]).toEqual(events);
  return { lines: formatEvents(conversation), events, lastId: events.at(-1).id.replace(turn.turnId, '') };
}

test("a prompt retains the user's comments and request, and no other context", () => {
  const prompt =
    '\n<in-app-browser-context source="x">\nURL\n</in-app-browser-context>\n\n# Diff comments:\n\n## User Comment 1\nFile: a.ts\nLines: 4\nDiff hunk:\n+x\nComment:\nrename this\n\n# Selected text:\n\nfoo\n\n## My request:\nthen lint';
  expect(readRollout([buildRequest(prompt)]).lines).toEqual(['typed: a.ts:4: rename this\n\nthen lint']);
  const typed = '# Bug\n\n## My request:\nfix it';
  expect(readRollout([buildRequest(typed)]).lines).toEqual([`typed: ${typed}`]);
});

test('a long paste is read from its attachment, without renumbering later events', () => {
  const home = fs.mkdtempSync(path.join(tmpdir(), 'codex'));
  fs.mkdirSync(path.join(home, 'attachments/p1'), { recursive: true });
  fs.writeFileSync(path.join(home, 'attachments/p1/pasted-text.txt'), '\ufeffPort the parser.\nKeep its API.');
  const buildPrompt = (id, request) =>
    `# Files mentioned by the user:\n\n## Port the…: /old/attachments/${id}/pasted-text.txt\n\n## My request for Codex:\n${request}`;
  expect(readRollout([buildRequest(buildPrompt('p1', '')), reply], { home })).toMatchObject({
    lines: ['typed: Port the parser.\nKeep its API.', 'reply: Done'],
    lastId: ':0',
  });
  expect(readRollout([buildRequest(buildPrompt('p2', 'Do this'))], { home }).lines).toEqual([
    'typed: Do this\n\nPort the… (/old/attachments/p2/pasted-text.txt)',
  ]);
});

test('an approved plan and an automation are not requests, and a rollback counts their turns', () => {
  const plan = buildRequest('PLEASE IMPLEMENT THIS PLAN:\n# Split it');
  const automation = buildRequest('Automation: Nightly\nAutomation ID: n1\n\nPrune logs');
  expect(readRollout([plan, automation]).events).toMatchObject([
    { type: 'plan', text: '# Split it', approved: true },
    { type: 'message', from: 'automation' },
  ]);
  const rollback = records.buildEvent({ type: 'thread_rolled_back', num_turns: 1 });
  expect(readRollout([buildRequest('Plan it'), reply, plan, reply, rollback]).lines).toEqual([
    'typed: Plan it',
    'reply: Done',
  ]);
});

test('a polled command has the output of every poll, and its directory', () => {
  const { events } = readRollout([
    records.buildToolCall('a', 'exec_command', { cmd: 'make', workdir: '/sdk' }),
    records.buildToolOutput('a', 'Chunk ID: 1\nProcess running with session ID 7\nOutput:\nerror: x\n'),
    records.buildToolCall('b', 'write_stdin', { session_id: 7 }),
    records.buildToolOutput('b', 'Chunk ID: 2\nProcess exited with code 2\nOutput:\nstopped\n'),
  ]);
  expect(events).toMatchObject([{ cwd: '/sdk', outcome: 'failed', exitCode: 2, output: 'error: x\nstopped\n' }]);
});

test("without items, each of a script's commands has its own result, which a later wait or poll can supply", () => {
  const { events, lastId } = readRollout([
    buildScript(
      'a',
      'await Promise.all([tools.exec_command({cmd:"lint"}), tools.exec_command({cmd:"make", workdir:"/sdk"})])',
    ),
    buildOutput(
      'a',
      'completed',
      formatResult({ exit_code: 0, output: 'clean' }),
      formatResult({ session_id: 7, output: 'one\n' }),
    ),
    buildScript('b', 'text(await tools.write_stdin({session_id:7}))'),
    buildOutput('b', 'running with cell ID 3'),
    records.buildToolCall('c', 'wait', { cell_id: '3' }),
    buildOutput('c', 'completed', formatResult({ exit_code: 2, output: 'two' })),
    reply,
  ]);
  expect(events).toMatchObject([
    { command: 'lint', outcome: 'ok', exitCode: 0, output: 'clean' },
    { command: 'make', cwd: '/sdk', outcome: 'failed', exitCode: 2, output: 'one\ntwo' },
    { type: 'reply' },
  ]);
  expect(lastId).toBe(':2');
});

test('an item that arrives after its script returned completes the same event', () => {
  const [, item] = records.buildCommandRecords(
    turn,
    'i',
    { command: 'make', cwd: '/shop' },
    { output: 'boom', exitCode: 1 },
  );
  const script = [
    buildScript('a', 'await tools.exec_command({cmd:"make"})'),
    buildOutput('a', 'completed', 'SESSION_ID=7'),
  ];
  expect(readRollout(script, { legacy: false }).lines).toEqual(['command running: make']);
  expect(readRollout([script, item, reply], { legacy: false })).toMatchObject({
    lines: ['command failed: make', 'reply: Done'],
    lastId: ':2',
  });
});

test("an item that arrives during a later script does not replace that script's command", () => {
  const buildItem = (command, exitCode) =>
    records.buildCommandRecords(turn, command, { command, cwd: '/shop' }, { output: '', exitCode })[1];
  const body = [
    buildScript('a', 'await tools.exec_command({cmd:"make"})'),
    buildOutput('a', 'completed', 'SESSION_ID=7'),
    buildScript('b', 'await tools.exec_command({cmd:"lint"})'),
    buildItem('make', 1),
    buildItem('lint', 0),
    reply,
  ];
  expect(readRollout(body, { legacy: false })).toMatchObject({
    lines: ['command failed: make', 'command ok: lint', 'reply: Done'],
    lastId: ':3',
  });
});

test("a script's failed patch is a failed edit of each file, and its commands never ran", () => {
  const patch = JSON.stringify(
    '*** Begin Patch\n*** Update File: /shop/a.ts\n-x\n*** Delete File: /shop/b.ts\n*** End Patch',
  );
  const failure = buildOutput('a', 'failed', 'Script error:\napply_patch verification failed');
  const edits = ['update failed: /shop/a.ts', 'delete failed: /shop/b.ts'];
  expect(readRollout([buildScript('a', `await tools.apply_patch(${patch})`), failure]).lines).toEqual(edits);
  expect(
    readRollout([
      buildScript('a', `await tools.apply_patch(${patch}); await tools.exec_command({cmd:"make"})`),
      failure,
    ]).lines,
  ).toEqual(['command interrupted: make', ...edits]);
});

test('a path from Windows is resolved by its rules', () => {
  const input = '*** Begin Patch\n*** Add File: src/a.py\n+x\n*** End Patch';
  const patch = records.buildResponseItem({ type: 'custom_tool_call', name: 'apply_patch', call_id: 'a', input });
  expect(readRollout([patch], { cwd: 'D:\\shop' }).events[0].path).toBe('D:\\shop\\src\\a.py');
});
