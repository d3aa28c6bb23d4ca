import { appendFileSync, closeSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { readClaudeConversation } from '../../../../src/engine/agents/claude/reader.ts';
import {
  buildAssistant,
  buildResult,
  buildUser,
  call,
  createSample,
  describeEvents,
  readSummary,
  toJsonLines,
  writeTranscript,
} from './transcript.ts';

const roundTripCursor = ({ cursor }) => ({ after: JSON.parse(JSON.stringify(cursor)) });

it('reads only what follows a cursor, without parsing previous records', () => {
  const session = createSample().addRequest('first').addCommand('cat big', 'x'.repeat(50_000)).addReply('one').save();
  const early = readClaudeConversation(session.path);
  const descriptor = openSync(session.path, 'r+');
  writeSync(descriptor, 'not JSON\n'.repeat(100), 0);
  closeSync(descriptor);
  expect(readClaudeConversation(session.path, roundTripCursor(early))).toMatchObject({
    continued: true,
    events: [],
    skipped: 0,
  });
  const later = readClaudeConversation(
    session.addRequest('second').addCompaction('short').addReply('two').save().path,
    roundTripCursor(early),
  );
  expect(describeEvents(later)).toEqual(['typed: second', 'summary: short', 'reply: two']);
  expect(later).toMatchObject({ continued: true, skipped: 0 });
});

it('emits a running call again, under the same id, once it has ended', () => {
  const file = writeTranscript([buildUser('u', null, 'go'), call('c', 'u', 'Bash', { command: 'make' })]);
  const early = readClaudeConversation(file);
  const idle = readClaudeConversation(file, roundTripCursor(early));
  expect(idle.events).toEqual([]);
  appendFileSync(file, toJsonLines([buildResult('r', 'c', 'built'), buildAssistant('a', 'r', 'done')]));
  expect(readClaudeConversation(file, roundTripCursor(idle))).toMatchObject({
    continued: true,
    events: [{ id: early.events[1].id, outcome: 'ok' }, { text: 'done' }],
  });
});

it('stores the task list in the cursor, with secrets redacted', () => {
  const key = `ghp_${'a1B2'.repeat(9)}`;
  const create = (n, parent, subject) => [
    call(`c${n}`, parent, 'TaskCreate', { subject }),
    buildResult(`r${n}`, `c${n}`, 'made', { toolUseResult: { task: { id: `${n}` } } }),
  ];
  const file = writeTranscript([
    buildUser('u', null, 'go'),
    ...create(1, 'u', 'Docs'),
    ...create(2, 'r1', `Revoke ${key}`),
  ]);
  const early = readClaudeConversation(file);
  expect(JSON.stringify(early.cursor)).not.toContain(key);
  appendFileSync(
    file,
    toJsonLines([call('c3', 'r2', 'TaskUpdate', { taskId: '1', status: 'completed' }), buildResult('r3', 'c3', 'ok')]),
  );
  expect(readClaudeConversation(file, roundTripCursor(early)).events).toMatchObject([
    { tasks: [{ text: 'Docs', status: 'completed' }, { status: 'pending' }] },
  ]);
});

it('detects a rewind, a rewrite, a truncation and a foreign cursor', () => {
  const session = createSample().addRequest('first').addReply('one').addRequest('dropped').addReply('no').save();
  const early = readClaudeConversation(session.path);
  const original = readFileSync(session.path, 'utf8');
  const rewound = readClaudeConversation(
    session.rewindTurns(1).addRequest('second').save().path,
    roundTripCursor(early),
  );
  expect(rewound.continued).toBe(false);
  expect(describeEvents(rewound)).toEqual(['typed: first', 'reply: one', 'typed: second']);
  for (const text of [original.replace('dropped', 'changed'), ` ${original}`, original.slice(0, 900), '']) {
    writeFileSync(session.path, text);
    expect(readClaudeConversation(session.path, roundTripCursor(early)).continued).toBe(false);
  }
  expect(readClaudeConversation(session.path, { after: { offset: 'x' } }).continued).toBe(false);
});

const STEPS = {
  turn: (session, n) => session.addRequest(`request ${n}`).addReply(`reply ${n}`),
  request: (session, n) => session.addRequest(`request ${n}`),
  command: (session, n) => session.addCommand(`run ${n}`, 'out '.repeat(n * 90), n % 3),
  running: (session, n) => session.addCommand(`wait ${n}`),
  edit: (session, n) => session.addEdit('a.ts', `${n}`, 'b'),
  midTurn: (session, n) => session.addMidTurnRequest(`also ${n}`),
  compact: (session, n) => session.addCompaction(`summary ${n}`),
  subagent: (session, n) => session.addSubagent(`task ${n}`, 'found'),
  rewind: (session, n) => session.rewindTurns(1 + (n % 2)).addRequest(`again ${n}`),
  limit: (session) => session.addUsageLimit(1e12),
};
const stepSequences = fc.array(fc.constantFrom(...Object.keys(STEPS)), { minLength: 1, maxLength: 14 });

function buildTranscriptBytes(stepNames) {
  const session = createSample().addRequest('start');
  for (const [n, step] of stepNames.entries()) STEPS[step](session, n);
  return readFileSync(session.save().path);
}

it('yields the complete conversation for any sequence of incremental reads', async () => {
  const property = fc.property(stepSequences, fc.array(fc.nat(), { maxLength: 8 }), (stepNames, cuts) => {
    const bytes = buildTranscriptBytes(stepNames);
    const file = writeTranscript('');
    let held = new Map();
    let options = {};
    for (const end of [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length]) {
      writeFileSync(file, bytes.subarray(0, end));
      const part = readClaudeConversation(file, options);
      if (!part.continued) held = new Map();
      for (const event of part.events) held.set(event.id, event);
      options = roundTripCursor(part);
    }
    expect(JSON.stringify([...held.values()])).toBe(JSON.stringify(readClaudeConversation(file).events));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it('tolerates truncated, shuffled and mistyped records', async () => {
  const junk = [null, 7, '', 'x', [], [null], {}, true, { type: 'constructor' }];
  const corruptTypes = (value, pick) => {
    const keys = value && typeof value === 'object' ? Object.keys(value) : [];
    if (keys.length === 0 || pick % 7 === 0) return junk[pick % junk.length];
    const key = keys[pick % keys.length];
    return Object.assign(value, { [key]: corruptTypes(value[key], Math.floor(pick / keys.length)) });
  };
  const mutations = [
    (all, at, n) => all.with(at, all[at].slice(0, n % (all[at].length + 1))),
    (all, at, n) => all.with(at, all[n % all.length]),
    (all, at, n) => all.with(at, all[at].slice(0, n % 300) + all[n % all.length]),
    (all, at, n) =>
      all.with(
        at,
        all[at].replace(/"parentUuid":[^,]+/, `"parentUuid":${/"uuid":("[^"]+")/.exec(all[n % all.length])?.[1]}`),
      ),
    (all, at, n) => {
      try {
        return all.with(at, JSON.stringify(corruptTypes(JSON.parse(all[at]), n)));
      } catch {
        return all;
      }
    },
  ];
  const edits = fc.array(fc.tuple(fc.nat(mutations.length - 1), fc.nat(), fc.noBias(fc.nat())), {
    minLength: 3,
    maxLength: 25,
  });
  const property = fc.property(stepSequences, edits, (stepNames, changes) => {
    const original = buildTranscriptBytes(stepNames).toString().trimEnd().split('\n');
    const file = writeTranscript(
      changes.reduce((all, [kind, at, n]) => mutations[kind](all, at % all.length, n), original),
    );
    const conversation = readClaudeConversation(file);
    const ids = conversation.events.map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    for (const event of conversation.events) {
      expect(typeof (event.text ?? event.output?.() ?? event.diff?.() ?? '')).toBe('string');
    }
    expect(readClaudeConversation(file, roundTripCursor(conversation))).toMatchObject({ continued: true, events: [] });
    expect(typeof (readSummary(file)?.cwd ?? '')).toBe('string');
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});
