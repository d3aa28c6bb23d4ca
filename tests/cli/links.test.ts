import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listLinks } from '../../src/engine/features/links/store.ts';
import { createLinkedPair } from '../engine/features/links/pair.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

const listLinkedIds = (home) => listLinks(home.ctx).map(({ sessions }) => sessions.map(({ id }) => id));

test('link, links, diff, unlink and rollback', async () => {
  const home = createHomeWithAgents();
  const claude = home
    .sample('claude')
    .addRequest('Fix login')
    .addReply('Half done')
    .addRequest('keep the API')
    .addReply('Kept')
    .save();
  const codex = home.sample('codex').addRequest('Fix login').addEdit('a.ts', 'old', 'new').addReply('Edited').save();
  expect(await home.json(['link', codex.id, 'fix login', '--dry-run'])).toMatchObject({ operation: null });
  expect(await home.json(['links'])).toEqual([]);

  expect((await home.ccx(['link', codex.id, 'fix login'])).stdout).toContain(
    'Claude Code receives 1 turn and Codex 2 turns',
  );
  expect(await home.json(['link', claude.id, codex.id])).toMatchObject({ operation: null });
  const state = { claude: claude.id, codex: codex.id, undelivered: { toClaude: 1, toCodex: 2 } };
  const summarized = { toClaude: 0, toCodex: 0 };
  const sessions = [
    { agent: 'claude', id: claude.id, undeliveredTurns: 1, summarizedTurns: 0 },
    { agent: 'codex', id: codex.id, undeliveredTurns: 2, summarizedTurns: 0 },
  ];
  expect(await home.json(['links'])).toEqual([{ ...state, sessions, summarized, status: 'behind', missing: null }]);
  expect((await home.ccx(['links'])).stdout).toMatch(
    /↻ 1 turn to Claude Code, 2 turns to Codex +~\/code\/shop +Fix login/,
  );
  expect((await home.ccx(['diff'])).stdout).toMatch(/to Claude Code .*: 1 turn[\s\S]*\+new[\s\S]*to Codex .*: 2 turns/);
  expect(await home.json(['diff', claude.id])).toMatchObject(state);

  await home.json(['unlink'], { env: { CODEX_THREAD_ID: codex.id } });
  expect(await home.ccx(['diff'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is not linked') });
  await home.json(['rollback', '--yes']);
  expect(listLinkedIds(home)).toEqual([[claude.id, codex.id]]);
});

test('a new link ends the old ones, and its rollback restores those whose sessions are still free', async () => {
  const home = createHomeWithAgents();
  const [a, b, c, d, e] = ['claude', 'codex', 'claude', 'codex', 'codex'].map(
    (agent) => home.sample(agent).addRequest('Work').addReply('Done').save().id,
  );
  expect((await home.ccx(['link', a, a])).stderr).toContain('cannot be linked with itself');
  await home.json(['link', a, b]);
  await home.json(['link', c, d]);
  const { operation, warnings } = await home.json(['link', a, d]);
  expect([listLinkedIds(home), warnings.filter((warning) => warning.startsWith('This ends')).length]).toEqual([
    [[a, d]],
    2,
  ]);
  await home.json(['link', c, e]);
  // The link of c with d cannot be restored, so the rollback is reported as partial.
  expect(await home.ccx(['rollback', operation, '--yes'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('is not undone'),
  });
  expect(listLinkedIds(home)).toEqual([
    [c, e],
    [a, b],
  ]);
});

test('linking the same pair again does not repeat what arrived', async () => {
  const { home, claude, codex, runTurn, readState } = await createLinkedPair({ home: createHomeWithAgents() });
  runTurn('claude', 'go on');
  await home.json(['unlink', claude.id]);
  await home.json(['link', claude.id, codex.id]);
  expect(readState()).toMatchObject({ toClaude: 0, toCodex: 2 });
});

test('a missing partner shows as a broken link, which its own id removes', async () => {
  const { home, claude } = await createLinkedPair({ home: createHomeWithAgents() });
  rmSync(claude.path);
  expect(await home.json(['links'])).toMatchObject([{ status: 'broken', missing: 'claude' }]);
  expect((await home.ccx(['links'])).stdout).toMatch(/✗ broken[\s\S]*ccx unlink/);
  expect(await home.ccx(['diff'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ccx unlink') });
  await home.json(['unlink', claude.id.slice(0, 8)]);
  expect(listLinkedIds(home)).toEqual([]);
});

test('links reports the turns that arrived only as a summary', async () => {
  const { home, claude, runTurn } = await createLinkedPair({ home: createHomeWithAgents(), handoff: 'claude' });
  claude.addRequest('Import this row. '.repeat(2000)).addReply('Imported').save();
  runTurn('codex', 'go on');
  expect(await home.json(['links'])).toMatchObject([{ summarized: { toClaude: 0, toCodex: 1 } }]);
  expect((await home.ccx(['links'])).stdout).toMatch(
    /\(1 turn summarized\)[\s\S]*Codex \S+ received 1 turn summarized.*ccx show/,
  );
});
