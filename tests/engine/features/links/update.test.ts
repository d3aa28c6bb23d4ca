import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { renderMarkdown } from '../../../../src/engine/core/sessions/markdown.ts';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { readCachedUndeliveredCount } from '../../../../src/engine/features/links/cached-count.ts';
import { planLinkTransferSteps } from '../../../../src/engine/features/links/plan.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { makeHome } from '../../../support/home.ts';
import { createLinkedPair, getLinkedSession, moveTranscript, readBacklogs } from './pair.ts';

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s', (from, to) => {
  test('a turn is delivered once, is never echoed back, and an idle pair exchanges nothing', async () => {
    const { runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    expect(getUpdateText(to)).toBe('');
    runTurn(from, 'keep the old API');
    const update = runTurn(to, 'now the tests');
    expect(update).toContain('keep the old API');
    expect(update).not.toContain('opening');
    expect(getUpdateText(to)).toBe('');
    expect(getUpdateText(from)).toContain('now the tests');
    expect(getUpdateText(from)).not.toContain('keep the old API');
  });

  test('an update is resent until the transcript contains it, even if its prompt got a 429', async () => {
    const { sides, getUpdateText } = await createLinkedPair();
    expect(getUpdateText(to)).toContain('opening');
    sides[to].addRequest('the hook timed out').addReply('Done').save();
    const update = getUpdateText(to);
    expect(update).toContain('opening');
    sides[to].addRequest('over the limit').addHookContext(update).addUsageLimit(Date.now()).save();
    expect(getUpdateText(to)).toBe('');
  });

  test('an update that the user pasted into a prompt is not a delivery', async () => {
    const { sides, getUpdateText } = await createLinkedPair();
    sides[to].addRequest(getUpdateText(to)).addReply('Done').save();
    expect(getUpdateText(to)).toContain('opening');
    expect(getUpdateText(from).match(/<\/?ccx-/g)).toHaveLength(2);
  });

  test('a rewind of delivered turns is reported once, and one of undelivered turns never', async () => {
    const { sides, runTurn, getUpdateText, readState } = await createLinkedPair({ handoff: from });
    runTurn(from, 'drop the table');
    runTurn(to, 'go on');
    runTurn(from, 'never seen');
    sides[from].rewindTurns(2).addRequest('keep the table').addReply('Done').save();
    const update = runTurn(to, 'go on');
    expect(update).toMatch(/rewound .* past 1 request.*\n> - drop the table\n[\s\S]*keep the table/);
    expect(update).not.toContain('never seen');
    expect(getUpdateText(to)).toBe('');
    expect(readState()[to === 'codex' ? 'toCodex' : 'toClaude']).toBe(0);
  });

  test('an update that was rewound away is sent again, and no other', async () => {
    const { sides, runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    runTurn(from, 'first step');
    runTurn(to, 'one');
    runTurn(from, 'second step');
    const later = getUpdateText(to);
    // Claude's hook runs before its rewind shows on the disk.
    sides[to].rewindTurns(1).addRequest('one, again').addHookContext(later).addReply('Done').save();
    const again = runTurn(to, 'two');
    expect(again).toMatch(/Earlier turns[\s\S]*first step/);
    expect(again).not.toContain('second step');
    expect(getUpdateText(to)).toBe('');
  });

  test('a receiver that compacts gets one labelled recap, and its partner no summary', async () => {
    const { sides, runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    runTurn(from, 'never touch billing');
    runTurn(to, 'go on');
    runTurn(from, 'later work');
    sides[to].addCompaction('The user said never touch billing').save();
    expect(getUpdateText(from)).toBe('');
    expect(runTurn(to, 'go on')).toMatch(
      /## Recap[\s\S]*opening[\s\S]*never touch billing[\s\S]*## New[\s\S]*later work/,
    );
    expect(getUpdateText(to)).toBe('');
  });

  test('a compaction before any delivery causes no recap', async () => {
    const { sides, runTurn, getUpdateText } = await createLinkedPair();
    sides[to].addCompaction('Summary').save();
    runTurn(from, 'keep the old API');
    const update = runTurn(to, 'go on');
    expect(update).toContain('keep the old API');
    expect(update).not.toContain('Recap');
    expect(getUpdateText(to)).toBe('');
  });

  test('a running turn of the partner is delivered incrementally', async () => {
    const { sides, runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    sides[from].addRequest('build it').addCommand('make all').save();
    expect(runTurn(to, 'meanwhile')).toMatch(/make all.*no result/);
    expect(getUpdateText(to)).toBe('');
    sides[from].addReply('The build is under way').save();
    const rest = getUpdateText(to);
    expect(rest).toContain('The build is under way');
    expect(rest).not.toContain('build it');
  });

  test.each([
    ['English', 'Rename the column and update every caller. '],
    ['Chinese', '请把这一列改名，并更新所有调用方。😀'],
  ])('a long backlog in %s fills the limit and stays under it', async (_, sentence) => {
    const { sides, getUpdateText } = await createLinkedPair();
    for (let index = 0; index < 60; index += 1) {
      sides[from].addRequest(`Step ${index}. ${sentence.repeat(20)}`).addReply(`${index} ${sentence.repeat(30)}`);
    }
    sides[from].save();
    const update = getUpdateText(to);
    const size = to === 'claude' ? update.length : Buffer.byteLength(update);
    expect(size).toBeLessThanOrEqual(10_000);
    expect(size).toBeGreaterThan(7000);
    expect(update.isWellFormed()).toBe(true);
    expect(update).toContain('Step 59.');
    expect(update.slice(0, 600)).toContain(`ccx show ${sides[from].id}`);
  });

  test('the pointer opens the partner at the first new turn', async () => {
    const { ctx, sides, runTurn, getUpdateText } = await createLinkedPair({ handoff: from });
    runTurn(from, 'older work');
    runTurn(to, 'go on');
    runTurn(from, 'newer work');
    const offset = Number(/--offset (\d+)/.exec(getUpdateText(to))[1]);
    const session = findSession(ctx, from, sides[from].id);
    expect(renderMarkdown(session, readSession(session), { offset }).text).toMatch(/## Turn 3\n\n.*\n> newer work/);
  });

  test('secrets reach neither the partner nor the delivery log', async () => {
    const { home, sides, runTurn } = await createLinkedPair();
    const key = `sk-${'A1b2'.repeat(8)}`;
    sides[from].addRequest(`use ${key}`).addCommand('env', `OPENAI_API_KEY=${key}`, 1).addReply('Done').save();
    expect(runTurn(to, 'go on')).toMatch(/use \[redacted/);
    expect((await home.ctx.run(['grep', '-r', 'A1b2', path.join(home.dir, '.ccx')])).exitCode).toBe(1);
  });

  test('a new session that inherits the link loses and repeats nothing', async () => {
    const { ctx, sides, sample, runTurn, getUpdateText } = await createLinkedPair();
    runTurn(from, 'was delivered');
    runTurn(to, 'partner work');
    runTurn(from, 'still due');
    const source = findSession(ctx, from, sides[from].id);
    const successor = sample(from).addRequest('fresh work').addReply('Done').save();
    const steps = planLinkTransferSteps(ctx, source, readSession(source), {
      agent: source.agent,
      id: successor.id,
      path: successor.path,
      cwd: source.cwd,
    });
    await applyPlan(ctx, { kind: 'handoff', summary: 'Take over', steps });
    sides[from].addRequest('after it was replaced').addReply('Done').save();
    sides[from] = successor;
    expect(getUpdateText(from)).toBe('');
    const update = runTurn(to, 'go on');
    expect(update).toMatch(/still due[\s\S]*fresh work/);
    expect(update).not.toMatch(/was delivered|was replaced|rewound/);
    rmSync(source.path);
    rmSync(getCachePath(ctx), { recursive: true });
    expect(getUpdateText(to)).toBe('');
  });
});

test('moved, rewritten and archived transcripts and a lost cache repeat nothing', async () => {
  const { home, ctx, claude, codex, runTurn, getUpdateText } = await createLinkedPair();
  runTurn('claude', 'one');
  runTurn('codex', 'two');
  runTurn('claude', 'three');
  runTurn('codex', 'four');
  const stub = claude.path;
  moveTranscript(claude, '-a-worktree');
  writeFileSync(stub, '{"type":"relocated"}\n');
  const retagged = readFileSync(codex.path, 'utf8').replace(
    /"model_provider":"\w+"/,
    '"model_provider":"a-longer-name"',
  );
  writeFileSync(codex.path, retagged);
  writeFileSync(claude.path, `{"type":"mode"}\n${readFileSync(claude.path, 'utf8')}`);
  const findRequests = (update) => update.match(/(?<=\*\*User:\*\*\n> ).*/g);
  expect(getUpdateText('codex')).toBe('');
  expect(findRequests(getUpdateText('claude'))).toEqual(['four']);

  mkdirSync(path.join(home.codexDir, 'archived_sessions'));
  renameSync(codex.path, path.join(home.codexDir, 'archived_sessions', path.basename(codex.path)));
  rmSync(getCachePath(ctx), { recursive: true });
  expect(findRequests(getUpdateText('claude'))).toEqual(['four']);
  expect(getUpdateText('codex')).toBe('');
});

test('a record that is still being written waits for the next prompt', async () => {
  const { claude, runTurn, getUpdateText } = await createLinkedPair({ handoff: 'claude' });
  const before = readFileSync(claude.path);
  const complete = readFileSync(claude.addRequest('torn request').save().path);
  writeFileSync(claude.path, complete.subarray(0, before.length + 40));
  expect(runTurn('codex', 'go on')).toBe('');
  appendFileSync(claude.path, complete.subarray(before.length + 40));
  expect(getUpdateText('codex')).toContain('torn request');
});

test('different worktrees are stated with both branches', async () => {
  const home = makeHome();
  const worktree = path.join(home.dir, 'code', 'shop-tax');
  home.git(home.project, 'worktree', 'add', '-b', 'tax-fix', worktree);
  const { getUpdateText } = await createLinkedPair({ home, codex: { cwd: worktree } });
  expect(getUpdateText('claude')).toContain(
    `Codex works in ${worktree} on branch tax-fix; you work in ${home.project} on branch main. Its edits were made there`,
  );
  expect(getUpdateText('claude', { cwd: worktree })).not.toContain('works in /');
});

test('Claude is told to wait after a limit reset only if Codex has continued the task', async () => {
  const { claude, runTurn, getUpdateText } = await createLinkedPair({ handoff: 'codex' });
  claude.addRequest('big task').addUsageLimit(Date.now()).save();
  expect(getUpdateText('claude', { unattended: true })).toBe('');
  runTurn('codex', 'take it over');
  expect(getUpdateText('claude', { unattended: true })).toMatch(/^<ccx-update .*\nSTOP AND WAIT/);
  expect(getUpdateText('claude')).not.toContain('STOP');
});

test('messages queued behind one Claude turn share one update', async () => {
  const { claude, getUpdateText } = await createLinkedPair();
  // Until the turn is on the disk, a second call can only mean that the first prompt was blocked.
  expect([getUpdateText('claude', { turn: 'p1' }), getUpdateText('claude', { turn: 'p1' })]).not.toContain('');
  appendFileSync(claude.path, '{"type":"mode","promptId":"p1"}\n');
  expect(getUpdateText('claude', { turn: 'p1' })).toBe('');
  expect(getUpdateText('claude', { turn: 'p2' })).toContain('Codex opening');
});

test('counts follow both transcripts, and the status line reads the last one', async () => {
  const { ctx, codex, link, runTurn, readState } = await createLinkedPair({ handoff: 'claude' });
  expect(readCachedUndeliveredCount(ctx, link(), getLinkedSession(link(), 'claude'))).toBe('changed');
  expect(readState()).toEqual({ status: 'behind', toClaude: 1, toCodex: 0 });
  runTurn('codex', 'two');
  expect(readState().toClaude).toBe(2);
  expect(readCachedUndeliveredCount(ctx, link(), getLinkedSession(link(), 'claude'))).toBe(2);
  runTurn('claude', 'go on');
  expect(readCachedUndeliveredCount(ctx, link(), getLinkedSession(link(), 'claude'))).toBe(0);
  expect(readState()).toEqual({ status: 'behind', toClaude: 0, toCodex: 1 });
  codex.rewindTurns(1).save();
  expect(readBacklogs(ctx, link()).toClaude).toMatchObject({ turns: 0, rewound: ['two'] });
  rmSync(path.join(ctx.home, '.codex'), { recursive: true });
  expect(readState()).toMatchObject({ status: 'broken', missing: 'codex' });
  expect(readCachedUndeliveredCount(ctx, link(), getLinkedSession(link(), 'claude'))).toBe('broken');
});
