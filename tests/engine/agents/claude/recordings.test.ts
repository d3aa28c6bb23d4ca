import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readClaudeConversation } from '../../../../src/engine/agents/claude/reader.ts';
import { listSessions } from '../../../../src/engine/core/sessions/list.ts';
import { makeHome } from '../../../support/home.ts';
import { hasReference, referenceDir } from '../../../support/reference.ts';
import { describeEvents, filterByType, read, readSummary, writeTranscript } from './transcript.ts';

const config = path.join(referenceDir, 'recordings/claude/config');
const directory = path.join(config, 'projects/-home-dev-code-shop');
const listRecordings = () =>
  readdirSync(directory)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(directory, name));
const findRecording = (id) => listRecordings().find((file) => path.basename(file).startsWith(id));

function readRecording(id) {
  const conversation = readClaudeConversation(findRecording(id));
  const { events } = conversation;
  const listRequests = (via) => events.filter((event) => event.via === via).map(({ text }) => text);
  const calls = events.filter((event) => 'outcome' in event);
  return {
    ...conversation,
    listRequests,
    calls,
    of: (type) => filterByType(conversation, type),
    summary: readSummary(findRecording(id)),
  };
}

describe.skipIf(!hasReference)('sessions recorded from the real Claude Code', () => {
  it('lists fourteen sessions, none with a skipped record or a gap', () => {
    const { ctx } = makeHome({ CLAUDE_CONFIG_DIR: config });
    const counts = ['interactive', 'headless', 'subagent'].map((kind) => listSessions(ctx, { kind }).length);
    expect(counts).toEqual([13, 1, 1]);
    for (const file of listRecordings()) expect(readClaudeConversation(file)).toMatchObject({ skipped: 0, gaps: 0 });
  });

  it('reads parallel calls', () => {
    const { listRequests, calls, of } = readRecording('dcebcffc');
    expect(listRequests('typed')).toHaveLength(3);
    expect(calls.map(({ outcome }) => outcome).sort()).toEqual(['failed', ...Array(9).fill('ok')]);
    expect(of('edit').map((edit) => path.basename(edit.path))).toEqual(['price.js', 'price.test.js']);
    expect(of('edit')[0].diff()).toMatch(/^@@ -1,1 \+1,1 @@\n-.*floor.*\n\+.*round/);
    expect(of('reasoning')).toMatchObject([{ text: 'Look at the price helper first.' }]);
  });

  it('reads local commands, an image and a paste', () => {
    const { listRequests, of, summary } = readRecording('53dc086e');
    expect(summary.title).toBe('Tax work');
    expect(of('command')).toMatchObject([{ by: 'user' }]);
    expect([listRequests('local').length, listRequests('typed').length, listRequests('command')]).toEqual([
      3,
      3,
      ['/init'],
    ]);
    expect(of('image')).toMatchObject([{ path: '/home/dev/shot.png' }]);
  });

  it('reads a mid-turn message, interrupts and a question', () => {
    const { listRequests, of } = readRecording('7eea6a33');
    expect([listRequests('typed').length, listRequests('mid-turn')]).toEqual([4, ['also keep the old API']]);
    expect(of('command').map(({ outcome }) => outcome)).toEqual(['ok', 'interrupted']);
    expect(of('stop')).toMatchObject([{ reason: 'interrupt' }, { reason: 'interrupt' }]);
    expect(listRequests('answer')).toEqual(['Which region first? → EU']);
  });

  it('reads a background subagent', () => {
    const { listRequests, of } = readRecording('837505f1');
    expect(listRequests('typed')).toHaveLength(2);
    expect(of('subagent')).toMatchObject([{ task: 'Survey files', text: 'Survey result: two source files.' }]);
  });

  it('reads a rewind, its branch, and a clear', () => {
    const [rewound, branch, cleared] = ['6c6fd6b4', '71626515', '98f7570c'].map(readRecording);
    expect(rewound.listRequests('typed')).toEqual(['first question', 'replacement question']);
    expect(describeEvents(rewound).join()).not.toContain('abandoned');
    expect(branch.events.filter((event) => event.inherited).map(({ id }) => id)).toEqual(
      rewound.events.map(({ id }) => id),
    );
    expect(branch.listRequests('typed').at(-1)).toBe('question on the branch');
    expect(branch.summary).toMatchObject({ title: 'first question (Branch)', parentId: rewound.summary.id });
    expect(cleared.listRequests('typed')).toEqual(['after the clear']);
    expect(cleared.summary).toMatchObject({ title: branch.summary.title, parentId: undefined });
  });

  it('reads two compactions', () => {
    const { listRequests, calls, of, events } = readRecording('7a20ffc3');
    expect([listRequests('typed').length, calls.length, of('summary').length]).toEqual([4, 3, 2]);
    expect(events.slice(-3)).toMatchObject([
      { text: 'question after the fill' },
      { type: 'summary' },
      { type: 'reply' },
    ]);
  });

  it('reads tasks and goals', () => {
    const { of } = readRecording('9e72081b');
    expect(of('tasks')).toHaveLength(6);
    expect(
      of('tasks')
        .at(-1)
        .tasks.map(({ status }) => status),
    ).toEqual(['completed', 'in_progress']);
    expect(
      of('goal')
        .map(({ status }) => status)
        .join(),
    ).toMatch(/^(open,)+met,(open,)+met,(open,)+cleared$/);
    const text = readFileSync(findRecording('9e72081b'), 'utf8');
    expect(filterByType(read(text.slice(0, text.lastIndexOf('Goal paused'))), 'goal').at(-1).status).toBe('open');
  });

  it('reads a todo list and a plan', () => {
    const { of, summary } = readRecording('42a635aa');
    expect(of('tasks').at(-1).tasks).toEqual([
      { text: 'Add tax table', status: 'completed' },
      { text: 'Write docs', status: 'in_progress' },
    ]);
    expect(of('plan')).toMatchObject([{ approved: true, text: expect.stringContaining('Add tax table') }]);
    expect(summary.title).toBe('shop-maintenance');
  });

  it('reads a session whose worktree was removed', () => {
    const shop = '/home/dev/code/shop';
    expect(readRecording('b1c11b7d').summary).toMatchObject({
      resumeCwd: shop,
      cwd: `${shop}/.claude/worktrees/tax-fix`,
    });
  });

  it('reads a limit in the middle of a task, and one that has passed', () => {
    const { of, summary } = readRecording('1babbffb');
    expect(of('relay').map(({ relayId }) => relayId)).toEqual(['u1', 'u2']);
    expect(of('stop')).toMatchObject([{ reason: 'limit' }, { reason: 'limit' }]);
    expect(of('reply').at(-1).text).not.toMatch(/hit your/);
    expect(summary.limitResetsAt).toBe(1_798_916_400_000);
    const resumed = readRecording('8b661b76');
    expect([resumed.listRequests('typed').length, resumed.summary.limitResetsAt]).toEqual([1, undefined]);
    expect(resumed.of('relay').map(({ relayId }) => relayId)).toEqual(['u3', 'u3']);
  });

  it('reads a headless session resumed six times', () => {
    const { listRequests, of, summary } = readRecording('bff9dda3');
    expect(summary).toMatchObject({ kind: 'headless', title: undefined, limitResetsAt: undefined });
    expect(listRequests('typed')).toHaveLength(6);
    expect(
      of('relay')
        .map(({ relayId }) => relayId)
        .filter(Boolean),
    ).toEqual(['p1']);
    expect(of('stop')).toMatchObject([{ reason: 'error' }, { reason: 'limit', windowMinutes: 10_080 }]);
  });

  it('reads a hand-written import', () => {
    expect(describeEvents(readClaudeConversation(path.join(config, '../import/hand-written.jsonl')))).toEqual([
      'typed: imported question',
      'tool: exec_command',
      'reply: imported answer',
    ]);
  });

  it('reads each the same when it grows one line at a time', () => {
    const getShape = (events) =>
      events.map(({ id, type, outcome, text }) => JSON.stringify([id, type, outcome, text])).sort();
    for (const source of listRecordings()) {
      const file = writeTranscript('');
      let held = new Map();
      let cursor;
      let restarts = 0;
      for (const line of readFileSync(source, 'utf8').split(/(?<=\n)/)) {
        appendFileSync(file, line);
        const part = readClaudeConversation(file, { after: cursor });
        if (!part.continued) [held, restarts] = [new Map(), restarts + 1];
        for (const event of part.events) held.set(event.id, event);
        cursor = part.cursor;
      }
      expect(getShape([...held.values()]), source).toEqual(getShape(readClaudeConversation(source).events));
      expect(restarts, source).toBe(source === findRecording('6c6fd6b4') ? 2 : 1);
    }
  });

  it('reads public transcripts of older versions', () => {
    const root = path.join(referenceDir, 'public-transcripts');
    const labelled = JSON.parse(readFileSync(path.join(root, 'expected.json'), 'utf8')).files.filter(
      ({ agent }) => agent === 'claude',
    );
    expect(labelled).toHaveLength(9);
    for (const {
      path: name,
      id,
      agentId,
      cwd,
      kind,
      mustContain,
      mustNotContain,
      shortRequests = [],
      shortFinalReply,
    } of labelled) {
      const conversation = readClaudeConversation(path.join(root, name));
      const text = conversation.events
        .map((event) => [event.text, event.command, event.detail, event.output?.()].join('\n'))
        .join('\n');
      expect(readSummary(path.join(root, name)), name).toMatchObject({ id: agentId ?? id, resumeCwd: cwd, kind });
      for (const snippet of mustContain) expect(text, name).toContain(snippet);
      for (const snippet of mustNotContain) expect(text, name).not.toContain(snippet);
      expect(filterByType(conversation, 'request').map((event) => event.text)).toEqual(
        expect.arrayContaining(shortRequests),
      );
      if (shortFinalReply) expect(filterByType(conversation, 'reply').at(-1).text).toBe(shortFinalReply);
      expect(conversation.skipped, name).toBe(0);
    }
  });
});
