import { appendFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { readSession } from '../../src/engine/core/sessions/read.ts';
import { readUndeliveredNotes } from '../../src/engine/features/links/notes.ts';
import { pruneLinkState } from '../../src/engine/features/links/prune.ts';
import { listLinks } from '../../src/engine/features/links/store.ts';
import { DAY } from '../../src/engine/platform/time.ts';
import { createLinkedPair } from '../engine/features/links/pair.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

async function createPair(options) {
  const pair = await createLinkedPair(options);
  const { home, ctx, sides } = pair;
  async function runHook(agent, session, fields = {}, env = {}) {
    const payload = { session_id: session.id, transcript_path: session.path, cwd: home.project, ...fields };
    const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', ...payload });
    const output = JSON.parse((await home.ccx(['hook', agent], { input, env, cwd: payload.cwd })).stdout || '{}');
    return { notice: output.systemMessage ?? '', context: output.hookSpecificOutput?.additionalContext ?? '' };
  }
  /** Claude Code's two events for `/clear` in the process `processId`. */
  async function clearClaude(previous = sides.claude, processId = '41') {
    const [next, env] = [pair.sample('claude'), { CLAUDE_PID: processId }];
    await runHook('claude', previous, { hook_event_name: 'SessionEnd', reason: 'clear' }, env);
    const output = await runHook('claude', next, { hook_event_name: 'SessionStart', source: 'clear' }, env);
    next.addRequest('Continue');
    if (output.context) next.addHookContext(output.context);
    next.addReply('Continuing').save();
    if (listLinks(ctx)[0].sessions[0].id === next.id) sides.claude = next;
    return { ...output, next };
  }
  const readLastId = (agent) => readSession({ agent, path: sides[agent].path }).events.at(-1).id;
  return { ...pair, runHook, clearClaude, readLastId };
}

describe('Claude Code', () => {
  test('/clear moves the link, and each side gets only what it had not received', async () => {
    const { runTurn, codex, clearClaude, getUpdateText } = await createPair();
    runTurn('claude', 'Unsent before the clear');
    codex.addRequest('Add an index').addReply('Index added').save();
    const { notice, context, next } = await clearClaude();
    expect(notice).toContain(`moved to this session. To unlink: ccx unlink ${next.id}`);
    expect([context.includes('Index added'), context.includes('Codex began')]).toEqual([true, false]);
    expect(getUpdateText('claude', { compacted: true })).not.toContain('Codex began');
    expect(runTurn('codex', 'Next')).toMatch(/Unsent before the clear[\s\S]*Continuing/);
    expect(getUpdateText('codex')).toBe('');
  });

  test("/clear in another process leaves the link, even between the linked session's two events", async () => {
    const { ctx, claude, sample, runHook, clearClaude } = await createPair();
    await runHook('claude', claude, { hook_event_name: 'SessionEnd', reason: 'clear' }, { CLAUDE_PID: '41' });
    const { notice } = await clearClaude(sample('claude').addRequest('Other task').save(), '42');
    expect([notice, listLinks(ctx)[0].sessions[0].id]).toEqual(['', claude.id]);
  });

  test('repeated clears retain every undelivered session, and only the latest delivered ones', async () => {
    const { runTurn, clearClaude, link } = await createPair();
    const prompts = ['alpha-task', 'beta-task', 'gamma-task', 'delta-task', 'epsilon-task'];
    for (const prompt of prompts) {
      runTurn('claude', prompt);
      await clearClaude();
    }
    expect(runTurn('codex', 'Catch up').match(/\w+-task/g)).toEqual(prompts);
    await clearClaude();
    expect(link().sessions[0].predecessors).toHaveLength(3);
    expect(runTurn('codex', 'Again')).toContain('New in Claude Code: 1 turn');
  });

  test('updates, links and unlink name the cleared session that has the turns', async () => {
    const { home, claude, runTurn, clearClaude } = await createPair();
    runTurn('codex', 'Receive the opening');
    claude.addRequest('Audit the schema').addReply('Every column was checked. '.repeat(4000)).save();
    const { next } = await clearClaude();
    const { stdout, stderr } = await home.ccx(['unlink', next.id, '--dry-run']);
    expect(stdout + stderr).toContain(`ccx show ${claude.id}; ccx show ${next.id}`);
    const update = runTurn('codex', 'Catch up');
    const [, offset] = new RegExp(`ccx show ${claude.id} --offset (\\d+); ccx show ${next.id} `).exec(update);
    const { stdout: page } = await home.ccx(['show', claude.id, '--offset', offset]);
    expect([page.includes('Audit the schema'), page.includes('Claude began')]).toEqual([true, false]);
    expect(update).toContain('Summarized: some text is omitted;');
    expect((await home.ccx(['links'])).stdout).toMatch(
      new RegExp(`everything: ccx show ${claude.id.slice(0, 8)} --offset 0$`),
    );
  });

  test('between /clear and the next prompt, the default session has the existing partner', async () => {
    const { home, ctx, claude, codex, sample, runHook } = await createPair({ home: createHomeWithAgents() });
    const [next, env] = [sample('claude').addHookContext('Session started').save(), { CLAUDE_PID: '41' }];
    await runHook('claude', claude, { hook_event_name: 'SessionEnd', reason: 'clear' }, env);
    await runHook('claude', next, { hook_event_name: 'SessionStart', source: 'clear' }, env);
    const runHandoff = async () => {
      const { stdout, stderr } = await home.ccx(['to', 'codex', '--no-open']);
      expect(stdout + stderr).toContain(`has moved to Claude Code ${next.id}`);
      return stdout;
    };
    expect(await runHandoff()).toMatch(new RegExp(`resume ${codex.id}.*resume ${next.id}`, 's'));
    expect(listLinks(ctx)).toHaveLength(1);
    claude.addRequest('Resumed after the clear').addReply('Done').save();
    await runHandoff();
    expect(listLinks(ctx)).toHaveLength(2);
  });

  test("after a rename of the project, an update treats the partner's old path as the same tree", async () => {
    const { home, claude, codex, runHook } = await createPair();
    await home.ccx(['show', claude.id]);
    codex.addRequest('Add the route').addEdit(`${home.project}/routes.ts`, '', 'route').addReply('Added').save();
    const cwd = `${home.project}-renamed`;
    renameSync(home.project, cwd);
    const { context } = await runHook('claude', claude, { cwd });
    expect([context.includes('`routes.ts`'), context.includes('works in /')]).toEqual([true, false]);
  });

  test('a resumed predecessor is notified once of where its link is, and moving it back repeats and loses nothing', async () => {
    const { home, claude, codex, sides, runTurn, runHook, clearClaude } = await createPair();
    await clearClaude();
    runTurn('codex', 'Receive both sessions');
    runTurn('claude', 'Only in the successor');
    expect((await runHook('claude', claude)).notice).toContain(`To move it back: ccx link ${claude.id} ${codex.id}`);
    expect((await runHook('claude', claude)).notice).toBe('');
    expect((await home.ccx(['link', claude.id, codex.id])).stdout).toContain('still receives 1 undelivered turn');
    sides.claude = claude;
    expect(runTurn('codex', 'Next')).toMatch(/Claude Code: 1 turn[\s\S]*Only in the successor/);
  });

  test('a plan that is approved with a cleared context reaches the partner as approved', async () => {
    const { clearClaude, getUpdateText } = await createPair();
    const { next } = await clearClaude();
    const message = { role: 'user', content: 'Implement the following plan: Split the parser' };
    const record = { type: 'user', uuid: 'p1', message, origin: { kind: 'auto-continuation' } };
    appendFileSync(next.path, `${JSON.stringify({ ...record, planContent: 'Split the parser' })}\n`);
    expect(getUpdateText('codex')).toMatch(/Plan \(approved\).*\n> Split the parser/);
  });

  test('a rollback returns the link to the cleared session', async () => {
    const { home, ctx, claude, clearClaude } = await createPair();
    await clearClaude();
    await home.ccx(['rollback', '--yes']);
    expect(listLinks(ctx)[0].sessions[0].id).toBe(claude.id);
  });

  test('a fork takes the link only if it has the last turn of its parent', async () => {
    const { ctx, claude, codex, runTurn, sample, runHook, readLastId } = await createPair();
    const previousId = readLastId('claude');
    runTurn('claude', 'Latest turn');
    codex.addRequest('Rename it').addReply('Renamed').save();
    const partial = await runHook('claude', sample('claude'), { ccx_last_message: previousId });
    expect(partial.notice).toContain(`stays with ${claude.id}`);
    const fork = sample('claude');
    const { context } = await runHook('claude', fork, { ccx_last_message: readLastId('claude') });
    expect([context.includes('Renamed'), context.includes('Codex began')]).toEqual([true, false]);
    expect(listLinks(ctx)[0].sessions[0].id).toBe(fork.id);
  });

  test('an update counts as delivered only up to the last message that the model has', async () => {
    const { claude, runTurn, runHook, readLastId } = await createPair();
    const beforeUpdate = readLastId('claude');
    runTurn('claude', 'Brings the update');
    expect((await runHook('claude', claude, { ccx_last_message: readLastId('claude') })).context).toBe('');
    for (const lastMessage of [beforeUpdate, '']) {
      expect((await runHook('claude', claude, { ccx_last_message: lastMessage })).context).toContain('Codex began');
    }
  });

  test('an unwritten rewind is reported to the partner, and its turns return if the session resumes with them', async () => {
    const { claude, runTurn, getUpdateText, runHook, readLastId } = await createPair();
    const retainedId = readLastId('claude');
    runTurn('claude', 'Drop the table');
    runTurn('codex', 'Receive it');
    await runHook('claude', claude, { hook_event_name: 'Rewind', ccx_last_message: retainedId });
    expect(runTurn('codex', 'Next')).toMatch(/rewound .* past 1 request.*\n> - Drop the table/);
    expect(getUpdateText('codex')).toBe('');
    await runHook('claude', claude, { ccx_last_message: readLastId('claude') });
    expect(getUpdateText('codex')).toMatch(/Claude Code: 1 turn[\s\S]*Drop the table/);
  });
});

describe('Codex', () => {
  /** One row for each `[thread, connectionId, requestId]`. Without `connectionId`, the opening row was pruned. */
  function writeLog(home, rows) {
    using database = new DatabaseSync(path.join(home.codexDir, 'logs_2.sqlite'));
    database.exec('CREATE TABLE logs (id INTEGER PRIMARY KEY, target, feedback_log_body, thread_id, process_uuid)');
    const insert = database.prepare("INSERT INTO logs VALUES (NULL, 'codex_core::shell_snapshot', ?, ?, 'pid:7')");
    for (const [{ id }, connectionId, requestId = 9] of rows) {
      const span = `rpc.method="thread/start" rpc.request_id=${requestId} app_server.connection_id=${connectionId}`;
      insert.run(connectionId ? `app_server.request{${span}}` : 'shutdown', id);
    }
  }

  test.each([
    ['follows it in the same window', 'linked:1 other:2 next:1', /moved to this session/],
    ['follows another thread', 'linked:1 other:2 next:2', /^$/],
    ['follows a later thread of its window', 'linked:1 other:1 next:1', /^$/],
    ['opens a window', 'linked next:3:startup-1 linked', /^$/],
    ['follows the only thread whose window is unknown', 'linked other:2 next:1 linked', /moved to this session/],
    ['may follow either of two threads', 'linked other next:1 linked other', /not linked.*To move it here: ccx link/],
  ])('for a linked thread and a new one that %s', async (_, log, expectedNotice) => {
    const { home, ctx, codex, sample, runHook } = await createPair();
    const threads = {
      linked: codex,
      other: sample('codex').addRequest('Other task').save(),
      next: sample('codex').save(),
    };
    const rows = log.split(' ').map((row) => row.split(':'));
    writeLog(
      home,
      rows.map(([name, ...rest]) => [threads[name], ...rest]),
    );
    const { notice } = await runHook('codex', threads.next);
    expect(notice).toMatch(expectedNotice);
    expect(listLinks(ctx)[0].sessions[1].id).toBe(notice.includes('moved') ? threads.next.id : codex.id);
  });
});

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('with %s as the source and %s as its partner', (source, partner) => {
  test("--new delivers the previous partner's turns to the source once, and reports it", async () => {
    const { home, sides, runTurn, getUpdateText } = await createPair({ home: createHomeWithAgents() });
    runTurn(source, 'Receive the opening');
    runTurn(partner, 'Stranded work');
    const { stderr } = await home.ccx(['to', partner, sides[source].id, '--new', '--no-open']);
    expect(stderr).toContain('still receives 1 undelivered turn');
    expect(runTurn(source, 'Next')).toMatch(/: 1 turn[\s\S]*Stranded work/);
    expect(getUpdateText(source)).toBe('');
  });

  test("--new on both sides delivers the first partner's turns to the new session, and reports it", async () => {
    const { home, ctx, sides, runTurn, runHook } = await createPair({ home: createHomeWithAgents() });
    runTurn(source, 'Receive the opening');
    runTurn(partner, 'Stranded work');
    const findLinked = (agent) => listLinks(ctx)[0].sessions.find((session) => session.agent === agent);
    await home.ccx(['to', partner, sides[source].id, '--new', '--no-open']);
    const { stderr } = await home.ccx(['to', source, findLinked(partner).id, '--new', '--no-open']);
    const { id, location } = findLinked(source);
    expect(stderr).toContain(`${id} still receives 1 undelivered turn`);
    expect((await runHook(source, { id, path: location.path })).context).toMatch(/: 1 turn[\s\S]*Stranded work/);
  });

  test('a note reaches an existing partner once, redacted, and again only if a rewind removes it', async () => {
    const { home, sides, runTurn, getUpdateText } = await createPair({ home: createHomeWithAgents() });
    runTurn(partner, 'Receive the opening');
    const runHandoff = (...args) => home.ccx(['to', partner, sides[source].id, '--no-open', ...args]);
    await runHandoff('--dry-run', '--note', 'Only a rehearsal');
    expect((await runHandoff('--note', 'word '.repeat(900))).stderr).toContain('at most 4000');
    expect(getUpdateText(partner)).toBe('');
    await runHandoff('--note', 'Use https://dev:Zq81kfm2Lp@db.example.com for staging');
    const update = runTurn(partner, 'Next');
    expect([update.includes('for staging'), update.includes('Zq81kfm2Lp')]).toEqual([true, false]);
    expect(getUpdateText(partner)).toBe('');
    sides[partner].rewindTurns(1).addRequest('Retyped').addReply('Done').save();
    expect(getUpdateText(partner)).toContain('for staging');
  });

  test('pruning deletes an old note only once its receiver is unlinked', async () => {
    const { home, ctx, sides } = await createPair({ home: createHomeWithAgents() });
    await home.ccx(['to', partner, sides[source].id, '--no-open', '--note', 'Check the locale']);
    const countNotesAfterPruning = () => {
      pruneLinkState({ ...ctx, now: () => Date.now() + 31 * DAY }, []);
      return readUndeliveredNotes(ctx, sides[partner].id, { updates: [] }).length;
    };
    expect(countNotesAfterPruning()).toBe(1);
    await home.ccx(['unlink', sides[source].id]);
    expect(countNotesAfterPruning()).toBe(0);
  });

  test('replacing and ending a link name the turns that will not arrive', async () => {
    const { home, sides, sample } = await createPair();
    const replacement = sample(partner).addRequest('Fresh start').addReply('Started').save();
    const linked = await home.ccx(['link', sides[source].id, replacement.id]);
    expect(linked.stdout).toContain(`${sides[partner].id} will not receive 1 undelivered turn`);
    const unlinked = await home.ccx(['unlink', sides[source].id]);
    expect(unlinked.stdout).toContain(`${sides[source].id} will not receive 2 undelivered turns`);
  });
});
