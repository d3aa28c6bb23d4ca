import { rmSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { iterateEvents } from '../../../../src/engine/agents/paging.ts';
import { buildDigest } from '../../../../src/engine/core/digest/digest.ts';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { readSummarizedTurns } from '../../../../src/engine/features/links/link-state.ts';
import { planLinkSteps } from '../../../../src/engine/features/links/plan.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { createLinkedPair, getLinkedSession } from './pair.ts';

// About 20 short turns.
vi.mock('../../../../src/engine/agents/memory-limits.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  MAX_RESIDENT_BYTES: 20_000,
}));

function appendTurns(sample, prefix, turnCount) {
  for (let index = 0; index < turnCount; index += 1) sample.addRequest(`${prefix} ${index}`).addReply(`Done ${index}`);
  sample.save();
}

describe.each([
  ['claude', 'codex', 'toCodex'],
  ['codex', 'claude', 'toClaude'],
])('past the memory limit, from %s to %s', (from, to, field) => {
  const read = ({ sides }) => readSession({ agent: from, path: sides[from].path });
  const clearCache = ({ ctx }) => rmSync(getCachePath(ctx), { recursive: true, force: true });
  function readPointerTarget(pair, update) {
    const [event] = iterateEvents(read(pair), Number(/--offset (\d+)/.exec(update)[1]));
    return event.text;
  }

  test.each([true, false])('every turn is counted and delivered once (cache: %s)', async (isCached) => {
    const pair = await createLinkedPair({ handoff: from });
    let summarizedCount = 0;
    for (const [prefix, turnCount] of [
      ['first', 90],
      ['second', 2],
      ['third', 70],
    ]) {
      appendTurns(pair.sides[from], prefix, turnCount);
      if (!isCached) clearCache(pair);
      expect(pair.readState()[field]).toBe(turnCount);
      const update = pair.runTurn(to, 'go on');
      expect(update).toContain(`${turnCount} turns`);
      expect(readPointerTarget(pair, update)).toBe(`${prefix} 0`);
      if (turnCount > 2) summarizedCount += turnCount;
      if (!isCached) clearCache(pair);
      expect([pair.readState()[field], pair.getUpdateText(to)]).toEqual([0, '']);
    }
    expect(readSummarizedTurns(pair.ctx, pair.link(), getLinkedSession(pair.link(), to)).turnCount).toBe(
      summarizedCount,
    );
  });

  test('after a handoff, a rewind reports only the rewound turn', async () => {
    const pair = await createLinkedPair();
    const source = pair.sides[from];
    appendTurns(source, 'old', 90);
    const receiver = pair.sample(to).addRequest('handoff').addReply('ok').save();
    pair.sides[to] = receiver;
    const toSide = (agent, { id, path }) => ({ agent, id, path, cwd: pair.home.project });
    const steps = planLinkSteps(pair.ctx, toSide(from, source), toSide(to, receiver), read(pair));
    await applyPlan(pair.ctx, { kind: 'link', summary: 'Link', steps });

    appendTurns(source.rewindTurns(1), 'new', 1);
    const update = pair.getUpdateText(to);
    expect(update.match(/(?:old|new) \d+/g)).toEqual(['old 89', 'new 0']);
    expect(readPointerTarget(pair, update)).toBe('new 0');
  });

  test('an update in the omitted part of the receiver stays delivered', async () => {
    const pair = await createLinkedPair({ handoff: from });
    appendTurns(pair.sides[to], 'before', 30);
    appendTurns(pair.sides[from], 'sent', 1);
    expect(pair.runTurn(to, 'go on')).toContain('sent 0');
    appendTurns(pair.sides[to], 'after', 60);
    appendTurns(pair.sides[from], 'later', 1);
    clearCache(pair);
    expect(pair.getUpdateText(to).match(/(?:sent|later) \d/g)).toEqual(['later 0']);
  });

  test('a handoff numbers turns as show does', async () => {
    const pair = await createLinkedPair();
    appendTurns(pair.sides[from], 'ask', 90);
    const { text, totalTurns } = buildDigest({
      events: read(pair).events,
      budget: 48_000,
      from,
      cwd: '/',
      pointer: 'P',
    });
    expect(totalTurns).toBe(91);
    expect(text).toMatch(/### Turn 91\n\n.*\n> ask 89/);
    expect(text).toMatch(/\d+ of 91 turns omitted/);
  });
});
