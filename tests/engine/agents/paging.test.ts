import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { startsTurn } from '../../../src/engine/agents/events.ts';
import { getEventCount, iterateEvents } from '../../../src/engine/agents/paging.ts';
import { loadCapability } from '../../../src/engine/agents/registry.ts';
import { renderMarkdown } from '../../../src/engine/core/sessions/markdown.ts';
import { splitConversation } from '../../../src/engine/core/sessions/omitted-events.ts';
import { readSession } from '../../../src/engine/core/sessions/read.ts';
import { resolveEvents } from './codex/format-events.ts';

const createSample = (agent) =>
  loadCapability(agent, 'fixtures')({ dir: mkdtempSync(path.join(tmpdir(), agent)), cwd: '/shop' });
const readAll = (conversation, start = 0) => resolveEvents({ events: [...iterateEvents(conversation, start)] });

const ACTIONS = {
  request: (sample, label) => sample.addRequest(`request ${label}`),
  turn: (sample, label) => sample.addRequest(`request ${label}`).addReply(`reply ${label} `.repeat(40)),
  midTurn: (sample, label) => sample.addMidTurnRequest(`steer ${label}`),
  command: (sample, label) => sample.addCommand(`make ${label}`, `output ${label}`, label % 2),
  running: (sample, label) => sample.addCommand(`serve ${label}`),
  edit: (sample, label) => sample.addEdit(`${label}.ts`, 'old', `new ${label}`),
  tasks: (sample, label) => sample.addTasks([{ text: `task ${label}`, status: 'pending' }]),
  goal: (sample, label) => sample.setGoal(`goal ${label}`),
  subagent: (sample, label) => sample.addSubagent(`task ${label}`, `answer ${label}`),
  compact: (sample, label) => sample.addCompaction(`summary ${label}`),
  rewind: (sample, label) =>
    sample
      .addRequest('a')
      .addReply('b')
      .addRequest('c')
      .addReply('d')
      .rewindTurns(1 + (label % 2))
      .addRequest('e'),
};
const actionList = fc.array(fc.constantFrom(...Object.keys(ACTIONS)), { minLength: 10, maxLength: 60, size: 'max' });
const byteLimit = fc.integer({ min: 1, max: 30_000 });

function applyActions(sample, actions) {
  for (const [label, action] of actions.entries()) ACTIONS[action](sample, label);
  return sample.save();
}

function expectEquivalent(paged, unbounded, start) {
  const expected = resolveEvents(unbounded);
  expect(getEventCount(paged)).toBe(expected.length);
  expect(readAll(paged)).toEqual(expected);
  expect(readAll(paged, start)).toEqual(expected.slice(start));
  expect([paged.cursor, paged.setting, paged.gaps]).toEqual([unbounded.cursor, unbounded.setting, unbounded.gaps]);

  let [index, turnCount] = [0, 0];
  for (const { omittedBefore, ...event } of resolveEvents(paged)) {
    index += omittedBefore?.eventCount ?? 0;
    turnCount += (omittedBefore?.turnCount ?? 0) + Number(startsTurn(event));
    expect(event).toEqual(expected[index++]);
  }
  expect([index, turnCount]).toEqual([expected.length, expected.filter(startsTurn).length]);
}

describe.each(['claude', 'codex'])('a %s conversation past the memory limit', (agent) => {
  test('yields the same events as an unbounded read, from the start and from a cursor', async () => {
    const property = fc.property(actionList, actionList, byteLimit, fc.nat(40), (first, second, maxBytes, start) => {
      const sample = applyActions(createSample(agent).addRequest('start'), first);
      const unbounded = readSession({ agent, path: sample.path });
      const paged = readSession({ agent, path: sample.path }, { maxBytes });
      applyActions(sample, second);
      // After the append: a read that is in progress must not see the new records.
      expectEquivalent(paged, unbounded, start);
      const after = unbounded.cursor;
      expectEquivalent(
        readSession({ agent, path: sample.path }, { after, maxBytes }),
        readSession({ agent, path: sample.path }, { after }),
        start,
      );
    });
    await fc.assert(property, { seed: 96, numRuns: 40 });
  });

  test('renders the same page at every offset, and scrolls to any event', () => {
    const actions = Array(6).fill(Object.keys(ACTIONS)).flat();
    const sample = applyActions(createSample(agent).addRequest('start'), actions);
    const [unbounded, paged] = [
      readSession({ agent, path: sample.path }),
      readSession({ agent, path: sample.path }, { maxBytes: 9000 }),
    ];
    expect(paged.events.length).toBeLessThan(unbounded.events.length / 3);
    const session = { agent, id: sample.id, title: 'T', cwd: '/shop' };
    for (let offset = 0; offset <= unbounded.events.length; offset += 1) {
      const options = { offset, limit: 600 };
      expect(renderMarkdown(session, paged, options)).toEqual(renderMarkdown(session, unbounded, options));
    }

    const { head, middleCount, tail, readMiddleEvent } = splitConversation(paged, 2000);
    const indexes = [...Array(middleCount).keys()];
    const expectedIds = unbounded.events.map(({ id }) => id);
    const backwards = indexes.toReversed().map(readMiddleEvent).reverse();
    for (const middle of [backwards, indexes.map(readMiddleEvent)]) {
      expect([...head, ...middle, ...tail].map(({ id }) => id)).toEqual(expectedIds);
    }
  });

  test('retains the last goal and task list when they are in the omitted part', () => {
    const sample = applyActions(createSample(agent).addRequest('start').setGoal('old goal'), Array(20).fill('turn'));
    sample
      .addRequest('plan')
      .setGoal('new goal')
      .addTasks([{ text: 'migrate', status: 'pending' }]);
    applyActions(sample, Array(20).fill('turn'));
    const { events } = readSession({ agent, path: sample.path }, { maxBytes: 9000 });
    expect(events.findLast(({ type }) => type === 'goal').text).toBe('new goal');
    expect(events.findLast(({ type }) => type === 'tasks').tasks).toEqual([{ text: 'migrate', status: 'pending' }]);
  });
});

test('Claude events resume in the middle of a long branch with the task list of that point', () => {
  const actions = Array(40).fill(Object.keys(ACTIONS)).flat();
  const { path: file } = applyActions(createSample('claude').addRequest('start'), actions);
  for (const start of [255, 400])
    expectEquivalent(
      readSession({ agent: 'claude', path: file }, { maxBytes: 9000 }),
      readSession({ agent: 'claude', path: file }),
      start,
    );
});

test('a compressed rollout past the memory limit yields the same events', () => {
  const actions = Array(6).fill(['turn', 'command', 'edit', 'running', 'compact']).flat();
  const { path: file } = applyActions(createSample('codex').addRequest('start'), actions);
  const expected = resolveEvents(readSession({ agent: 'codex', path: file }));
  writeFileSync(`${file}.zst`, zstdCompressSync(readFileSync(file)));
  rmSync(file);
  expect(readAll(readSession({ agent: 'codex', path: `${file}.zst` }, { maxBytes: 5000 }))).toEqual(expected);
});
