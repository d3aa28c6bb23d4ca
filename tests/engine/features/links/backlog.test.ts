import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { getAgent } from '../../../../src/engine/agents/registry.ts';
import { expandRelays } from '../../../../src/engine/core/digest/relays.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { readSummarizedTurns } from '../../../../src/engine/features/links/link-state.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { getPairedAgent } from '../../../support/agent-pair.ts';
import { makeHome } from '../../../support/home.ts';
import { createLinkedPair, getLinkedSession, readBacklogs } from './pair.ts';

const SENTENCES = { en: 'Sort the invoices by due date. ', zh: '按到期日给发票排序。' };

/** A message of about `size` in the unit by which `to` limits an update. It starts and ends with `name`. */
function createMessage(name, size, to, language = 'en') {
  const sentence = SENTENCES[language];
  return `<${name}> ${sentence.repeat(Math.floor(size / getAgent(to).hook.measure(sentence)))}</${name}>`;
}

/** Sends prompts until one receives no update, and returns the updates. */
function drainBacklog({ runTurn }, agent) {
  const updates = [];
  for (let update = runTurn(agent, 'go on'); update; update = runTurn(agent, 'go on')) {
    updates.push(update);
    expect(updates.length).toBeLessThan(10);
  }
  return updates;
}

const countOccurrences = (updates, message) => updates.join('\n').split(message).length - 1;
const getField = (agent) => (agent === 'claude' ? 'toClaude' : 'toCodex');

afterEach(() => delete process.env.CCX_LANG);

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s', (from, to) => {
  async function createBacklog(turnCount, size) {
    const pair = await createLinkedPair({ handoff: from });
    const requests = Array.from({ length: turnCount }, (_, index) => createMessage(`ask${index}`, size, to));
    for (const request of requests) pair.sides[from].addRequest(request).addReply('Sorted');
    pair.sides[from].save();
    return {
      ...pair,
      requests,
      countSummarized: () => readSummarizedTurns(pair.ctx, pair.link(), getLinkedSession(pair.link(), to)).turnCount,
    };
  }

  test.each(['en', 'zh'])('a message in %s that nearly fills an update is untruncated', async (language) => {
    const { sides, runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    const request = createMessage('ask', 9300, to, language);
    sides[from].addRequest(request).addCommand('make', 'line\n'.repeat(900)).addReply('Sorted').save();
    expect(runTurn(to, 'go on')).toContain(request);
    expect(getUpdateText(to)).toBe('');
  });

  test('turns that exceed one update follow, newest first and labelled as earlier', async () => {
    const pair = await createBacklog(6, 4000);
    const first = pair.runTurn(to, 'go on');
    expect(first).toMatch(/4 earlier turns will follow[\s\S]*## New in .*: 2 turns[\s\S]*<ask4>[\s\S]*<ask5>/);
    expect(pair.readState()).toMatchObject({ status: 'behind', [getField(to)]: 4 });
    const [second, third, ...rest] = drainBacklog(pair, to);
    expect(second).toMatch(/2 earlier turns will follow[\s\S]*Earlier turns in .*: 2 turns[\s\S]*<ask2>[\s\S]*<ask3>/);
    expect(third).toMatch(/Earlier turns[\s\S]*<ask0>[\s\S]*<ask1>/);
    expect(rest).toEqual([]);
    expect(pair.requests.map((request) => countOccurrences([first, second, third], request))).toEqual([
      1, 1, 1, 1, 1, 1,
    ]);
    expect(pair.countSummarized()).toBe(0);
  });

  test('deferred turns are read back in their original order', async () => {
    const pair = await createBacklog(6, 4000);
    drainBacklog(pair, to);
    const events = expandRelays(readSession({ agent: to, path: pair.sides[to].path }).events);
    const numbers = events.flatMap(({ text }) => /^<ask(\d)>/.exec(text ?? '')?.[1] ?? []);
    expect(numbers).toEqual(['0', '1', '2', '3', '4', '5']);
  });

  test('the first update has the failures and changed files of deferred turns', async () => {
    const { sides, runTurn } = await createLinkedPair({ handoff: from });
    sides[from]
      .addRequest(createMessage('old', 7000, to))
      .addEdit('due.ts', 'a', 'b')
      .addCommand('make lint', 'E42', 2);
    sides[from]
      .addReply('Lint fails')
      .addRequest(createMessage('new', 7000, to))
      .addReply('Sorted')
      .save();
    expect(runTurn(to, 'go on')).toMatch(/due\.ts[\s\S]*make lint[\s\S]*E42[\s\S]*<new>/);
  });

  test('a backlog of more than five updates is summarized once, until the receiver rewinds past it', async () => {
    const pair = await createBacklog(40, 2000);
    const updates = drainBacklog(pair, to);
    expect(updates).toEqual([expect.stringContaining('Summarized: 40 turns')]);
    expect(updates[0]).toContain(pair.requests.at(-1));
    expect(pair.countSummarized()).toBe(40);
    pair.sides[to].rewindTurns(2).addRequest('again').addReply('Done').save();
    expect(pair.countSummarized()).toBe(0);
  });

  test('a message longer than an update is summarized, and its neighbours are untruncated', async () => {
    const pair = await createBacklog(2, 4000);
    pair.sides[from]
      .addRequest(createMessage('paste', 60_000, to))
      .addReply('Read the paste')
      .save();
    const updates = drainBacklog(pair, to);
    expect(updates[0]).toMatch(/Summarized: 1 turn[\s\S]*<paste>[\s\S]*Read the paste/);
    expect(pair.requests.map((request) => countOccurrences(updates, request))).toEqual([1, 1]);
    expect(pair.countSummarized()).toBe(1);
  });

  test('a deferred turn is summarized when new turns keep filling every update', async () => {
    const { sides, runTurn, countSummarized } = await createBacklog(1, 8000);
    const updates = Array.from({ length: 8 }, (_, index) => {
      sides[from]
        .addRequest(createMessage(`next${index}`, 8000, to))
        .addReply('Sorted')
        .save();
      return runTurn(to, 'go on');
    });
    expect(updates.at(-1)).toMatch(/Summarized: 2 turns[\s\S]*<ask0>/);
    expect(countSummarized()).toBe(2);
  });

  test('a rewind is reported when only the reply of the turn was delivered', async () => {
    const { sides, runTurn } = await createLinkedPair({ handoff: from });
    sides[from]
      .addRequest(createMessage('ask', 6000, to))
      .addReply(createMessage('answer', 6000, to))
      .save();
    expect(runTurn(to, 'go on')).toMatch(/1 earlier turn will follow[\s\S]*<answer>/);
    sides[from].rewindTurns(1).addRequest('something else').addReply('Done').save();
    expect(runTurn(to, 'go on')).toMatch(/past 1 request.*\n> - <ask>/);
  });

  test('a recap defers a long message instead of truncating it', async () => {
    const pair = await createBacklog(1, 8500);
    pair.sides[to].addCompaction('Summary').save();
    const updates = drainBacklog(pair, to);
    expect(updates[0]).toContain('## Recap');
    expect(countOccurrences(updates, pair.requests[0])).toBe(1);
  });

  test('a deferred message is cached without its secrets', async () => {
    const { home, sides, runTurn } = await createLinkedPair({ handoff: from });
    sides[from].addRequest(`use sk-${'Q7w3'.repeat(8)} ${createMessage('old', 6000, to)}`).addReply('Sorted');
    sides[from]
      .addRequest(createMessage('new', 6000, to))
      .addReply('Sorted')
      .save();
    runTurn(to, 'go on');
    const grep = async (text) => (await home.ctx.run(['grep', '-rq', text, getCachePath(home.ctx)])).exitCode;
    expect([await grep('<old>'), await grep('Q7w3')]).toEqual([0, 1]);
  });
});

test('in any interleaving, each request and final reply arrives untruncated exactly once or is reported as summarized', async () => {
  const size = fc.constantFrom(0, 0, 0, 900, 2500, 4600, 8000, 9100, 9400, 15_000);
  const action = fc.record({
    agent: fc.constantFrom('claude', 'codex'),
    kind: fc.constantFrom(
      'turn',
      'turn',
      'turn',
      'turn',
      'timeout',
      'timeout',
      'rewind',
      'compact',
      'clearCache',
      'count',
    ),
    requestSize: size,
    replySize: size,
    commandCount: fc.constantFrom(0, 0, 3, 30),
    language: fc.constantFrom('en', 'zh'),
  });
  const home = makeHome();
  const property = fc.asyncProperty(fc.array(action, { maxLength: 16, size: 'max' }), async (actions) => {
    for (const name of ['.ccx', '.claude', '.codex']) rmSync(`${home.dir}/${name}`, { recursive: true, force: true });
    const { ctx, sides, link, getUpdateText, readState } = await createLinkedPair({ home });
    const liveTurns = { claude: [], codex: [] };
    const compactedCounts = { claude: 0, codex: 0 };
    let serial = 0;

    const runTurn = ({ agent, kind, requestSize = 0, replySize = 0, commandCount = 0, language }) => {
      const offered = getUpdateText(agent);
      expect(getAgent(agent).hook.measure(offered)).toBeLessThanOrEqual(getAgent(agent).hook.limit);
      const update = kind === 'timeout' ? '' : offered;
      const messages = [requestSize, replySize].map((size) =>
        createMessage(`m${++serial}`, size, getPairedAgent(agent), language),
      );
      const side = sides[agent].addRequest(messages[0]);
      if (update) side.addHookContext(update);
      for (let index = 0; index < commandCount; index += 1)
        side.addCommand(`make ${index}`, 'output\n'.repeat(40), index % 2);
      side.addReply(messages[1]).save();
      liveTurns[agent].push({ messages, update });
      return update;
    };

    for (const step of actions) {
      const { agent, kind, language } = step;
      process.env.CCX_LANG = language;
      if (kind === 'clearCache') rmSync(getCachePath(ctx), { recursive: true, force: true });
      else if (kind === 'compact') {
        sides[agent].addCompaction('Summary').save();
        compactedCounts[agent] = liveTurns[agent].length;
      } else if (kind === 'count') {
        const counts = readState();
        const { toClaude, toCodex } = readBacklogs(ctx, link());
        expect(counts).toMatchObject({ toClaude: toClaude.turns, toCodex: toCodex.turns });
      } else {
        if (kind === 'rewind' && liveTurns[agent].length > compactedCounts[agent]) {
          liveTurns[agent].pop();
          sides[agent].rewindTurns(1).save();
        }
        runTurn(step);
      }
    }

    for (const agent of ['claude', 'codex']) {
      for (let promptCount = 0; runTurn({ agent }); promptCount += 1) expect(promptCount).toBeLessThan(8);
      const updates = liveTurns[agent].map(({ update }) => update);
      // Recaps repeat turns on purpose, and rewind notes quote them.
      const bodies = updates.map((update) =>
        update
          .split(/^## (?!Recap|回顾)/m)
          .slice(1)
          .join(),
      );
      let incompleteTurnCount = 0;
      for (const { messages } of liveTurns[getPairedAgent(agent)]) {
        const counts = messages.map((message) => countOccurrences(bodies, message));
        expect(Math.max(...counts)).toBeLessThanOrEqual(1);
        if (counts.includes(0)) incompleteTurnCount += 1;
      }
      const reportedCount = updates
        .map((update) => Number(/^(?:Summarized: |已摘要：)(\d+)/m.exec(update)?.[1] ?? 0))
        .reduce((sum, count) => sum + count);
      expect(incompleteTurnCount).toBeLessThanOrEqual(reportedCount);
      expect(readSummarizedTurns(ctx, link(), getLinkedSession(link(), agent)).turnCount).toBe(reportedCount);
      expect(readState()[getField(agent)]).toBe(0);
    }
  });
  await fc.assert(property, { seed: 12, numRuns: Number(process.env.CCX_TEST_RUNS ?? 30) });
});
