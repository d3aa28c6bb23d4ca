import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readClaudeConversation } from '../../../../src/engine/agents/claude/reader.ts';
import { claudeSessions } from '../../../../src/engine/agents/claude/sessions.ts';
import {
  buildAssistant,
  buildAttachment,
  buildResult,
  buildUser,
  call,
  createSample,
  describeEvents,
  filterByType,
  read,
  readSummary,
  toJsonLines,
  writeTranscript,
} from './transcript.ts';

const prompt = buildUser('u', null, 'Ship the importer');
const readAfterPrompt = (...records) => read([prompt, ...records]).events.slice(1);
const REJECTION = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

describe('text that the user did not write', () => {
  it('yields one message per teammate, and a tool event for a notification', () => {
    const text = [
      'Another Claude session sent a message:',
      '<teammate-message teammate_id="qa" summary="a > b">\nTwo rows are lost.\n</teammate-message>',
      '<teammate-message teammate_id="docs">\n{"type":"idle_notification"}\n</teammate-message>',
    ].join('\n');
    expect(readAfterPrompt(buildUser('m', 'u', text))).toMatchObject([
      { type: 'message', id: 'm', from: 'qa', text: 'Two rows are lost.' },
      { type: 'tool', detail: 'docs: idle_notification' },
    ]);
    expect(readAfterPrompt(buildUser('m', 'u', text, { origin: { kind: 'human' } }))).toMatchObject([
      { type: 'request', text },
    ]);
  });

  it('attributes a peer, a coordinator, a schedule and a hook, whether the session was idle or busy', () => {
    const text = '<cross-session-message from="uds:/s" from-name="api">\nPort is 81.\n</cross-session-message>';
    const origin = { kind: 'peer', name: 'api' };
    const events = readAfterPrompt(
      buildUser('a', 'u', text, { isMeta: true, origin }),
      buildAttachment('b', 'a', { type: 'queued_command', prompt: text, isMeta: true, origin }),
      buildUser('c', 'b', 'Stop now.', { origin: { kind: 'coordinator' } }),
      buildUser('d', 'c', '<scheduled-task name="nightly">\nPrune logs.\n</scheduled-task>'),
      buildUser('e', 'd', 'Stop hook feedback:\nLint fails.'),
    );
    expect(events.map(({ from, text }) => `${from}: ${text}`)).toEqual([
      'api: Port is 81.',
      'api: Port is 81.',
      'coordinator: Stop now.',
      'automation: Prune logs.',
      'Stop hook: Lint fails.',
    ]);
  });

  it("removes a client's instructions and the note on a tool search", () => {
    const result = { type: 'tool_result', tool_use_id: 't-c', content: [{ type: 'tool_reference' }] };
    const conversation = read([
      buildUser('u', null, '<system_instruction>\nWork in /tmp.\n</system_instruction>\n\nRename it'),
      call('c', 'u', 'ToolSearch', { query: 'x' }),
      buildUser('r', 'c', [result, { type: 'text', text: 'Tool loaded.' }]),
    ]);
    expect(describeEvents(conversation)).toEqual(['typed: Rename it', 'tool: ToolSearch']);
  });

  it('yields advice without renumbering the other blocks of its record', () => {
    const content = [
      { type: 'advisor_tool_result', content: { type: 'advisor_result', text: 'Batch it.' } },
      { type: 'text', text: 'Will do.' },
    ];
    expect(readAfterPrompt({ ...buildAssistant('a', 'u', ''), message: { id: 'a', content } })).toMatchObject([
      { type: 'subagent', task: 'advisor', text: 'Batch it.' },
      { type: 'reply', id: 'a' },
    ]);
  });
});

describe('text that the user wrote', () => {
  const readAnswer = (content, fields) =>
    readAfterPrompt(call('c', 'u', 'AskUserQuestion', {}), buildResult('r', 'c', content, fields)).at(-1);

  it('includes notes, with or without a selected option, and a freeform response', () => {
    const toolUseResult = {
      questions: [{ question: 'Format?' }],
      answers: { 'Format?': 'CSV', 'Zone?': '[No preference]' },
      annotations: {
        'Format?': { notes: 'with a header' },
        'Zone?': { unanswered: 'skipped' },
        'Size?': { notes: 'small' },
      },
    };
    expect(readAnswer('', { toolUseResult }).text).toBe('Format? → CSV — with a header\nSize? → small');
    expect(
      readAnswer('', { toolUseResult: { ...toolUseResult, answers: {}, annotations: {}, response: 'Neither' } }).text,
    ).toBe('Format? → Neither');
  });

  it("retains the answers in Claude's template for a declined dialog, and nothing else of it", () => {
    const template = `${REJECTION}The user wants to clarify these questions.\n Questions asked:\n- "Zone?"\n  (No answer provided)`;
    const declined = readAnswer(template, { failed: true });
    expect([declined.outcome, declined.output()]).toEqual(['interrupted', '']);
    expect(readAnswer(`${template}\n- "Format?"\n  Answer: CSV`, { failed: true })).toMatchObject({
      via: 'answer',
      text: 'Format? → CSV',
    });
  });

  it("separates the feedback on an approved plan from the agent's plan, which gives the title", () => {
    const text =
      'Implement the following plan:\n\n# Split the importer\n\nIf you need specific details from before exiting plan mode, read /t.jsonl\n\nUser feedback on this plan: skip step 2';
    const file = writeTranscript([buildUser('u', null, text), buildAssistant('a', 'u', 'Starting.')]);
    expect(readClaudeConversation(file).events).toMatchObject([
      { type: 'plan', text: '# Split the importer', approved: true },
      { type: 'request', text: 'skip step 2' },
      { type: 'reply' },
    ]);
    expect(readSummary(file).firstRequest).toBe('# Split the importer');
  });
});

describe('outcomes', () => {
  const start = [
    prompt,
    call('c', 'u', 'Bash', { command: 'make check' }),
    buildResult('r', 'c', 'Started', { toolUseResult: { stdout: 'x'.repeat(3000), backgroundTaskId: 'b1' } }),
    buildUser('v', 'r', 'Meanwhile, tidy the docs'),
  ];
  const notification =
    '<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n<summary>Background command "Check" failed with exit code 2</summary>\n</task-notification>';
  const task = { task_id: 'b1', status: 'completed', exitCode: 0, output: 'ok\n'.repeat(900) };

  it.each([
    ['a notification', [buildUser('n', 'v', notification)], 'failed', 2, 'Started'],
    [
      'a poll',
      [call('p', 'v', 'TaskOutput', {}), buildResult('q', 'p', '<retrieval_status>', { toolUseResult: { task } })],
      'ok',
      0,
      task.output,
    ],
    [
      'a stop',
      [
        call('p', 'v', 'TaskStop', {}),
        buildResult('q', 'p', '', { toolUseResult: { message: 'Successfully stopped task', task_id: 'b1' } }),
      ],
      'interrupted',
      undefined,
      'Started',
    ],
  ])(
    'a background command runs until %s, in a full or an incremental read',
    (_name, records, outcome, exitCode, output) => {
      const file = writeTranscript(start);
      const early = readClaudeConversation(file);
      expect(filterByType(early, 'command')).toMatchObject([{ outcome: 'running', cwd: '/work/shop' }]);
      appendFileSync(file, toJsonLines(records));
      for (const after of [undefined, early.cursor]) {
        const conversation = readClaudeConversation(file, { after });
        expect(conversation.continued).toBe(after !== undefined);
        const commands = filterByType(conversation, 'command');
        expect(commands).toMatchObject([{ id: 'c', outcome, exitCode }]);
        expect(commands[0].output()).toBe(output);
      }
    },
  );

  it('a call that was cancelled because a parallel one failed is interrupted', () => {
    const result = buildResult('r', 'c', '<tool_use_error>Cancelled: parallel tool call errored', { failed: true });
    expect(readAfterPrompt(call('c', 'u', 'Bash', { command: 'make' }), result)).toMatchObject([
      { outcome: 'interrupted' },
    ]);
  });

  it('the task list follows TaskList, restarts after its last task, and ends with its team', () => {
    const calls = [
      ['TaskCreate', { subject: 'Parse' }, { task: { id: '1' } }],
      ['TaskList', {}, { tasks: [{ id: '1', subject: 'Parse', status: 'completed' }] }],
      ['TaskCreate', { subject: 'Load' }, { task: { id: '2' } }],
      ['TeamDelete', {}, { success: false }],
      ['TeamDelete', {}, { success: true }],
    ];
    const records = calls.flatMap(([name, input, toolUseResult], index) => [
      call(`c${index}`, index ? `r${index - 1}` : 'u', name, input),
      buildResult(`r${index}`, `c${index}`, '', { toolUseResult }),
    ]);
    const lists = filterByType(read([prompt, ...records]), 'tasks');
    expect(lists.map(({ tasks }) => tasks.map(({ text, status }) => `${text} ${status}`))).toEqual([
      ['Parse pending'],
      ['Parse completed'],
      ['Load pending'],
      [],
    ]);
  });
});

describe('the session list', () => {
  it("uses a title in the middle of a transcript, unless it is another session's", () => {
    const sessionId = randomUUID();
    const filler = (uuid) => buildAssistant(uuid, 'u', 'x'.repeat(400_000));
    const buildTitle = (customTitle, id) => ({ type: 'custom-title', customTitle, sessionId: id });
    const written = writeTranscript([
      prompt,
      filler('a'),
      buildTitle('importer', sessionId),
      filler('b'),
      buildTitle('other', randomUUID()),
      { type: 'ai-title', aiTitle: 'Generated' },
      buildAssistant('c', 'b', 'Done'),
    ]);
    const file = path.join(path.dirname(written), `${sessionId}.jsonl`);
    renameSync(written, file);
    expect(readSummary(file).title).toBe('importer');
  });

  it("includes a workflow's subagents but not its journal", () => {
    const { path: file } = createSample().addRequest('Audit').save();
    const directory = file.replace(/\.jsonl$/, '/subagents/workflows/wf_1');
    mkdirSync(directory, { recursive: true });
    for (const name of ['agent-a1.jsonl', 'journal.jsonl']) writeFileSync(path.join(directory, name), '{}\n');
    const entries = claudeSessions.listEntries({ dir: claudeSessions.findHomeDirectory({ path: file }) });
    expect(entries.map((entry) => entry.path).sort()).toEqual([file, path.join(directory, 'agent-a1.jsonl')]);
  });
});
