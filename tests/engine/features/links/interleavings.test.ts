import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { planLinkSteps } from '../../../../src/engine/features/links/plan.ts';
import { planMove } from '../../../../src/engine/features/links/succession.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { getPairedAgent } from '../../../support/agent-pair.ts';
import { makeHome } from '../../../support/home.ts';
import { createLinkedPair, moveTranscript, readBacklogs } from './pair.ts';

const action = fc.record({
  agent: fc.constantFrom('claude', 'codex'),
  kind: fc.constantFrom(
    ...['turn', 'turn', 'turn', 'rewind', 'rewind', 'timeout', 'blocked', 'limit', 'unfinished'],
    ...['compact', 'move', 'rewrite', 'clearCache', 'count'],
  ),
  turns: fc.integer({ min: 1, max: 3 }),
});

const findTokens = (text = '') => text.match(/\b(?:claude|codex)#\d+/g) ?? [];
const findNewTokens = (context) =>
  findTokens(
    context
      .split(/## New in|## ↶ Earlier/)
      .slice(1)
      .join(),
  );
const findRewoundTokens = (context) => findTokens(context.split('\n## ')[0]);

test('in any interleaving, each live turn reaches the other side exactly once', async () => {
  const home = makeHome();
  const property = fc.asyncProperty(fc.array(action, { maxLength: 24, size: 'max' }), async (actions) => {
    for (const directory of ['.ccx', '.claude', '.codex'])
      rmSync(`${home.dir}/${directory}`, { recursive: true, force: true });
    const { ctx, sides, link, getUpdateText, readState } = await createLinkedPair({ home });
    // What each model would be sent: its live turns, each with the context that came with it.
    const live = { claude: [], codex: [] };
    const compactedCounts = { claude: 0, codex: 0 };
    let count = 0;

    const sendPrompt = (agent, kind, token = `${agent}#${++count}`) => {
      const offered = getUpdateText(agent);
      expect(findTokens(offered).filter((match) => match.startsWith(agent))).toEqual([]);
      if (kind === 'blocked') return;
      const context = kind === 'timeout' ? '' : offered;
      const side = sides[agent].addRequest(token);
      if (context) side.addHookContext(context);
      if (kind === 'limit') side.addUsageLimit(0);
      else if (kind === 'unfinished') side.addCommand('make');
      else side.addReply('Done');
      side.save();
      live[agent].push({ token, context });
    };

    for (const { agent, kind, turns } of actions) {
      const side = sides[agent];
      if (kind === 'rewind') {
        const dropped = Math.min(turns, live[agent].length - compactedCounts[agent]);
        live[agent].length -= dropped;
        if (dropped) side.rewindTurns(dropped).save();
        sendPrompt(agent, 'turn');
      } else if (kind === 'compact') {
        side.addCompaction(live[agent].flatMap(({ context }) => findNewTokens(context)).join(' ')).save();
        compactedCounts[agent] = live[agent].length;
      } else if (kind === 'move') moveTranscript(sides.claude, `directory-${++count}`);
      else if (kind === 'rewrite') {
        writeFileSync(sides.claude.path, readFileSync(sides.claude.path, 'utf8').replace('\n', '  \n'));
      } else if (kind === 'clearCache') rmSync(getCachePath(ctx), { recursive: true, force: true });
      else if (kind === 'count') {
        const counted = readState();
        const { toClaude, toCodex } = readBacklogs(ctx, link());
        expect(counted).toMatchObject({ toClaude: toClaude.turns, toCodex: toCodex.turns });
      } else sendPrompt(agent, kind);
    }

    for (const agent of ['claude', 'codex']) {
      sendPrompt(agent, 'turn', 'anything');
      expect(getUpdateText(agent)).toBe('');
      const contexts = live[agent].map(({ context }) => context);
      const received = contexts.flatMap(findNewTokens);
      const partnerTokens = live[getPairedAgent(agent)].flatMap(({ token }) => findTokens(token));
      expect(received.filter((token) => partnerTokens.includes(token)).sort()).toEqual(partnerTokens.sort());
      const reportedRewound = contexts.flatMap(findRewoundTokens);
      expect(reportedRewound.filter((token) => partnerTokens.includes(token))).toEqual([]);
      if (!contexts.join().includes('more)')) {
        expect(reportedRewound).toEqual(
          expect.arrayContaining(received.filter((token) => !partnerTokens.includes(token))),
        );
      }
    }
  });
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.CCX_TEST_RUNS ?? 80) });
});

test('across /clear and --new on either side, a model of the other agent reads each turn exactly once', async () => {
  const home = makeHome();
  const replacementAction = fc.record({
    agent: fc.constantFrom('claude', 'codex'),
    kind: fc.constantFrom('turn', 'turn', 'turn', 'limit', 'clear', 'clear', 'new', 'new', 'clearCache'),
  });
  const property = fc.asyncProperty(fc.array(replacementAction, { maxLength: 16, size: 'max' }), async (actions) => {
    for (const directory of ['.ccx', '.claude', '.codex'])
      rmSync(`${home.dir}/${directory}`, { recursive: true, force: true });
    const { ctx, sides, sample, getUpdateText } = await createLinkedPair({ home });
    const describeSide = (agent, { id, path } = sides[agent]) => ({ agent, id, path, cwd: home.project });
    // Per current session: the tokens of its own turns, and those of updates that its model has not answered yet.
    const ownTokens = { claude: [], codex: [] };
    const unreadTokens = { claude: [], codex: [] };
    const [allTokens, readTokens] = [[], []];

    const receiveUpdate = (agent, context) => {
      if (context) sides[agent].addHookContext(context);
      unreadTokens[agent].push(...findNewTokens(context));
    };
    const sendPrompt = (agent, kind, text) => {
      const context = getUpdateText(agent);
      sides[agent].addRequest(text);
      receiveUpdate(agent, context);
      if (kind === 'limit') sides[agent].addUsageLimit(0);
      else {
        sides[agent].addReply('Done');
        readTokens.push(...unreadTokens[agent].splice(0));
      }
      sides[agent].save();
    };
    const replaceSide = (agent, session) => {
      sides[agent] = session;
      [ownTokens[agent], unreadTokens[agent]] = [[], []];
    };

    for (const { agent, kind } of actions) {
      if (kind === 'clear') {
        const next = sample(agent).save();
        const call = { session: next.id, transcript: next.path };
        await applyPlan(ctx, planMove(ctx, agent, call, { id: sides[agent].id }));
        replaceSide(agent, next);
        if (agent === 'claude') receiveUpdate(agent, getUpdateText(agent));
        next.save();
      } else if (kind === 'new') {
        const [source, partner] = [describeSide(agent), getPairedAgent(agent)];
        const next = sample(partner).save();
        const steps = planLinkSteps(ctx, source, describeSide(partner, next), readSession(source));
        await applyPlan(ctx, { kind: 'link', summary: 'Link', steps });
        replaceSide(partner, next);
        // The handoff digest has the source's own turns.
        readTokens.push(...ownTokens[agent].filter((token) => !readTokens.includes(token)));
      } else if (kind === 'clearCache') rmSync(getCachePath(ctx), { recursive: true, force: true });
      else {
        const token = `${agent}#${allTokens.length}`;
        for (const tokens of [allTokens, ownTokens[agent]]) tokens.push(token);
        sendPrompt(agent, kind, token);
      }
    }

    for (const agent of ['claude', 'codex']) sendPrompt(agent, 'turn', 'anything');
    expect(readTokens.sort()).toEqual(allTokens.sort());
  });
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.CCX_TEST_RUNS ?? 40) });
});
