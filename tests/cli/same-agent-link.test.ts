import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

function createHome(agent) {
  const home = createHomeWithAgents();
  const runHook = async (session, fields = {}) => {
    const input = { session_id: session.id, transcript_path: session.path, cwd: home.project, prompt: 'Next' };
    const { stdout } = await home.ccx(['hook', agent], {
      input: JSON.stringify({ ...input, hook_event_name: 'UserPromptSubmit', ...fields }),
      env: { CLAUDE_PID: '7' },
    });
    return JSON.parse(stdout || '{}').hookSpecificOutput?.additionalContext ?? '';
  };
  /** Returns the update that came with the prompt. */
  const runTurn = async (session, request, fields) => {
    const context = await runHook(session, fields);
    session.addRequest(request);
    if (context) session.addHookContext(context);
    session.addReply('Done').save();
    return context;
  };
  return { home, runHook, runTurn };
}

const listSteps = (context) => [...new Set(context.match(/Step \w+/g))];

test.each(['claude', 'codex'])('two %s sessions sync each turn once in both directions', async (agent) => {
  const { home, runTurn } = createHome(agent);
  const [first, second] = ['Step one', 'Step two'].map((text) =>
    home.sample(agent).addRequest(text).addReply('Done').save(),
  );
  const { stdout } = await home.ccx(['link', first.id, second.id]);
  expect(stdout).toMatch(new RegExp(`${first.id} receives 1 turn and .*${second.id} 1 turn`));
  expect((await home.json(['diff', second.id])).sessions).toEqual([
    { agent, id: first.id, undeliveredTurns: 1, markdown: expect.stringContaining('Step two') },
    { agent, id: second.id, undeliveredTurns: 1, markdown: expect.stringContaining('Step one') },
  ]);

  expect(listSteps(await runTurn(first, 'Step three'))).toEqual(['Step two']);
  expect(listSteps(await runTurn(second, 'Step four'))).toEqual(['Step one', 'Step three']);
  expect(listSteps(await runTurn(second, 'Step five'))).toEqual([]);
  expect((await home.ccx(['links'])).stdout).toContain(
    `2 turns to ${agent === 'codex' ? 'Codex' : 'Claude Code'} ${first.id.slice(0, 8)}`,
  );
  expect((await home.json(['links']))[0].sessions).toMatchObject([{ undeliveredTurns: 2 }, { undeliveredTurns: 0 }]);
  expect(listSteps(await runTurn(first, 'Step six'))).toEqual(['Step four', 'Step five']);
  expect((await home.json(['to', agent, first.id, '--no-open'])).target.id).toBe(second.id);

  expect((await home.json(['unlink', second.id])).warnings).toEqual([expect.stringContaining('1 undelivered turn')]);
  expect(await home.json(['links'])).toEqual([]);
});

test('a session and its fork exchange only the turns after their common history, also after /clear', async () => {
  const { home, runHook, runTurn } = createHome('claude');
  const parent = home.sample('claude').addRequest('Step shared').addReply('Done').save();
  const history = readFileSync(parent.path, 'utf8');
  parent.addRequest('Step parent').addReply('Done').save();
  const fork = home.sample('claude');
  writeFileSync(fork.path, history.replaceAll(parent.id, fork.id));
  await home.json(['link', parent.id, fork.id]);
  expect((await home.json(['links']))[0].sessions).toMatchObject([{ undeliveredTurns: 0 }, { undeliveredTurns: 1 }]);

  const cleared = home.sample('claude');
  await runHook(fork, { hook_event_name: 'SessionEnd', reason: 'clear' });
  const context = await runTurn(cleared, 'Step cleared', { hook_event_name: 'SessionStart', source: 'clear' });
  expect(listSteps(context)).toEqual(['Step parent']);
  expect(listSteps(await runTurn(parent, 'Step last'))).toEqual(['Step cleared']);
  expect(listSteps(await runTurn(cleared, 'Step end'))).toEqual(['Step last']);
});

test("two imported Codex threads, whose turn ids are the same, receive each other's turns", async () => {
  const { home, runTurn } = createHome('codex');
  const [first, second] = ['Step one', 'Step two'].map((text) =>
    home.sample('codex').addRequest(text).addReply('Done').save(),
  );
  for (const { path } of [first, second])
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(?<="turn_id":")[^"]+/g, 'external-import-turn-1'));
  await home.json(['link', first.id, second.id]);
  expect(listSteps(await runTurn(first, 'Step three'))).toEqual(['Step two']);
  expect(listSteps(await runTurn(second, 'Step four'))).toEqual(['Step one', 'Step three']);
});

test('relinking to a second imported Codex thread delivers its turns, and relinking to the first repeats none', async () => {
  const { home, runTurn } = createHome('claude');
  const receiver = home.sample('claude').addRequest('Start').addReply('Done').save();
  const [first, second] = ['Step one', 'Step two'].map((text) =>
    home.sample('codex').addRequest(text).addReply('Done').save(),
  );
  for (const { path } of [first, second])
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(?<="turn_id":")[^"]+/g, 'external-import-turn-1'));
  const deliveredSteps = [];
  for (const partner of [first, second, first]) {
    await home.json(['link', receiver.id, partner.id]);
    deliveredSteps.push(listSteps(await runTurn(receiver, 'Continue')));
    await home.json(['unlink', receiver.id]);
  }
  expect(deliveredSteps).toEqual([['Step one'], ['Step two'], []]);
});
