import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCodex } from '../../../../src/engine/agents/codex/reader.ts';
import { codexSessions } from '../../../../src/engine/agents/codex/sessions.ts';
import { hasReference, referenceDir } from '../../../support/reference.ts';
import { formatEvents, resolveEvents } from './format-events.ts';

const home = { dir: path.join(referenceDir, 'recordings', 'codex', 'home') };
const findEntry = (idSuffix) => codexSessions.listEntries(home).find((file) => file.path.includes(`${idSuffix}.jsonl`));
const buildGreetLines = (request) => [
  `typed: ${request}`,
  'reasoning: **Looking at the repo**',
  'reply: I will look at the repo first.',
  'command ok: cat README.md',
  'add ok: /home/dev/app/greet.js',
  'tasks: Write greet completed, Add a test in_progress',
  'command failed: ls missing.test.js',
  'reply: Added greet.js. The test is still to do.',
];
const buildEchoLines = (request, prefix = '') => [`${prefix}typed: ${request}`, `${prefix}reply: Reply to: ${request}`];
const matchSubstring = (text) => expect.stringContaining(text);

describe.skipIf(!hasReference)('recordings of the real Codex', () => {
  test.each([
    ['4bdc76e30768', buildGreetLines('Add a greet function'), { kind: 'headless' }],
    ['2d9ce7869628', buildGreetLines('Add a greet function (legacy)'), { kind: 'interactive' }],
    [
      '9fad1428b5af',
      [
        'typed: Run the slow build',
        'command ok: sleep 3; echo built',
        'mid-turn: Use pnpm, not npm',
        'reply: Reply to: Use pnpm, not npm',
        'typed: Run the slow build again',
        'command interrupted: sleep 3; echo built',
        'interrupt: ',
      ],
      {},
    ],
    [
      '0079a73dcc78',
      [
        'typed: Think hard about the design',
        'reasoning: **Weighing options**',
        'reply: Use a queue.',
        'summary: Summary: the user asked for a queue; nothing is pending.',
        ...buildEchoLines('After compaction'),
      ],
      {},
    ],
    [
      'd8141a706de0',
      [...buildEchoLines('First, kept'), ...buildEchoLines('Third, after the rewind')],
      { id: matchSubstring('aa78be74efbb') },
    ],
    [
      '9837527e68bf',
      [
        ...buildEchoLines('First, kept', '^'),
        ...buildEchoLines('Third, after the rewind', '^'),
        ...buildEchoLines('Only in the fork'),
      ],
      { parentId: matchSubstring('aa78be74efbb') },
    ],
    [
      '0081d1a5aead',
      [
        'typed: What is in this picture?',
        'image: /home/dev/shot.png',
        matchSubstring('reply:'),
        '! ok: echo from-bang',
        'goal open: Make all tests pass',
        'goal paused: Make all tests pass',
        matchSubstring('reply:'),
      ],
      {},
    ],
    [
      '86398337fe24',
      [...buildEchoLines('Hello'), 'typed: Now hit the limit', matchSubstring('limit: ')],
      { limitResetsAt: 1798915188000 },
    ],
    ['f35ca85fe5d2', buildEchoLines('Archive me'), { archived: true }],
    [
      '89d0e1290cab',
      [
        'typed: Add greet2 in code mode',
        'reasoning: **Batching**',
        'tasks: Write greet completed, Add a test in_progress',
        'command ok: cat README.md',
        'add ok: /home/dev/app/greet2.js',
        'reply: Added greet2.js.',
        'typed: Delegate the count',
        'subagent Count the files.: There are 3 files.',
        'reply: The subagent is done.',
      ],
      {},
    ],
    [
      '61594bc328d3',
      [...Array(7).fill(expect.stringMatching(/^\^/)), 'reply: There are 3 files.'],
      { kind: 'subagent', id: matchSubstring('61594bc328d3'), parentId: matchSubstring('89d0e1290cab') },
    ],
    [
      '6e36e285c2d5',
      [
        'typed: Fix the login bug',
        ...Array(4).fill(matchSubstring('[external_agent_tool')),
        'reply: Fixed it.',
        'typed: REWOUND prompt',
        'reply: REWOUND reply',
        matchSubstring('typed: See the picture'),
        'reply: Seen.',
      ],
      {},
    ],
    [
      'ec5f2db947cb',
      [
        'typed: What did Claude do?',
        '~relay: d1',
        matchSubstring('reply:'),
        'summary: ',
        'typed: Carry on',
        '~relay: d1',
        matchSubstring('reply:'),
      ],
      {},
    ],
  ])('parses the events and summary of rollout %s', (idSuffix, lines, summary) => {
    const file = findEntry(idSuffix);
    const conversation = readCodex(file.path);
    expect(formatEvents(conversation)).toEqual(lines);
    expect(conversation).toMatchObject({ skipped: 0, gaps: 0 });
    expect(codexSessions.readSummaries([{ entry: file }])[0]).toMatchObject({ cwd: '/home/dev/app', ...summary });
  });

  test('14 files are 13 threads, and the last name wins', () => {
    expect(codexSessions.listEntries(home)).toHaveLength(13);
    expect([...codexSessions.readTitles(home).values()]).toEqual(
      expect.arrayContaining(['Screenshot review', 'Generated title']),
    );
  });

  test('parses public transcripts of older versions', () => {
    const directory = path.join(referenceDir, 'public-transcripts');
    const { files } = JSON.parse(readFileSync(path.join(directory, 'expected.json'), 'utf8'));
    for (const { path: name, id, cwd, kind, ...expected } of files.filter(({ agent }) => agent === 'codex')) {
      const file = path.join(directory, name);
      const events = resolveEvents(readCodex(file));
      const text = events.flatMap((event) => Object.values(event)).join('\n');
      expect(codexSessions.isTranscript(file)).toBe(true);
      expect(codexSessions.readSummaries([{ entry: codexSessions.readEntry({ path: file }) }])[0]).toMatchObject({
        id,
        cwd,
        kind,
      });
      for (const snippet of expected.mustContain) expect(text).toContain(snippet);
      for (const snippet of expected.mustNotContain) expect(text).not.toContain(snippet);
      if (expected.shortFinalReply)
        expect(events.findLast(({ type }) => type === 'reply').text).toBe(expected.shortFinalReply);
    }
    for (const { path: name } of files.filter(({ agent }) => agent === 'claude')) {
      expect(codexSessions.isTranscript(path.join(directory, name))).toBe(false);
    }
  });
});
