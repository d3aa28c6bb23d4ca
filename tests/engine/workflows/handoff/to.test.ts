import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { listLinks } from '../../../../src/engine/features/links/store.ts';
import { createHomeWithAgents } from './stub-agents.ts';

const KEY = `ghp_${'aB3'.repeat(12)}`;
const listTranscripts = (dir) =>
  existsSync(dir) ? readdirSync(dir, { recursive: true }).filter((name) => name.endsWith('.jsonl')) : [];

function createHomeWithSession(agent = 'claude', env = {}) {
  const home = createHomeWithAgents(env);
  const source = home
    .sample(agent, { title: 'Fix login' })
    .addRequest(`Fix the login redirect. Use ${KEY}`)
    .addCommand('npm test', 'boom', 1)
    .addEdit('src/login.ts', 'a', 'b')
    .addReply('Half done.')
    .save();
  return { home, source };
}

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s', (from, to) => {
  test('creates one private, linked session without modifying the source, and a repeat finds nothing new', async () => {
    const { home, source } = createHomeWithSession(from);
    const before = readFileSync(source.path);
    const created = await home.json(['to', to]);
    expect(created).toMatchObject({
      source: { id: source.id, linkedTo: created.target.id },
      target: { agent: to, cwd: home.project },
    });
    expect(created.command).toContain(created.target.id);
    expect(readFileSync(source.path)).toEqual(before);
    expect(statSync(created.target.path).mode & 0o077).toBe(0);
    expect(readFileSync(created.target.path, 'utf8')).not.toContain(KEY);
    expect(home.git(home.project, 'status', '--porcelain')).toBe('');
    const { events } = readSession({ agent: to, path: created.target.path });
    expect(events.every((event) => event.relayed)).toBe(true);
    expect(events[0].text).toContain('Fix the login redirect');

    const again = await home.ccx(['to', to, source.id, '--note', 'Mind the cache']);
    expect(again.stdout).toContain('receives the note with its next prompt');
    expect(again.stdout).toMatch(/nothing new[\s\S]*To open it: cd .*To go back: cd /s);
    expect((await home.json(['log'])).map((entry) => entry.kind)).toEqual(['handoff', 'handoff']);
  });

  test('a rollback unlinks and archives the session, and can be rolled back', async () => {
    const { home } = createHomeWithSession(from);
    const { target } = await home.json(['to', to]);
    await home.json(['rollback', '--yes']);
    expect([listLinks(home.ctx), existsSync(target.path)]).toEqual([[], false]);
    await home.json(['rollback', '2', '--yes']);
    expect(listLinks(home.ctx)).toHaveLength(1);
    expect((await home.json(['list', '--agent', to])).map((entry) => entry.id)).toEqual([target.id]);
  });

  test('the goal, a failure and a changed file survive three hops', async () => {
    const { home, source } = createHomeWithSession(from);
    let id = source.id;
    for (const agent of [to, from, from]) id = (await home.json(['to', agent, id, '--new'])).target.id;
    const { stdout } = await home.ccx(['to', to, id, '--print']);
    expect(stdout).toMatch(/\*\*User:\*\*\n> Fix the login redirect/);
    expect(stdout).toMatch(/not seen to pass since:\n.*npm test[\s\S]*src\/login\.ts[\s\S]*boom/);
    expect(stdout.match(/Handoff from|Half done/g)).toHaveLength(2);
  });
});

test('--print and --dry-run change nothing, and --print needs no agent', async () => {
  const { home } = createHomeWithSession();
  expect((await home.ccx(['to', 'codex', '--dry-run'])).stdout).toContain('Dry run');
  rmSync(path.join(home.dir, 'bin/codex'));
  const { stdout } = await home.ccx(['to', 'codex', '--print', '--note', 'mind the cache']);
  expect(stdout).toMatch(/# Handoff from Claude Code: Fix login[\s\S]*mind the cache[\s\S]*Half done/);
  expect([listTranscripts(home.codexDir), await home.json(['log'])]).toEqual([[], []]);
});

test('--budget is respected in both languages, down to its minimum', async () => {
  const home = createHomeWithAgents();
  const source = home.sample('claude', { title: '很长的标题'.repeat(40) });
  for (let turn = 0; turn < 80; turn += 1)
    source.addRequest(`请处理第 ${turn} 项。`.repeat(20)).addReply('好的。'.repeat(200));
  source.save();
  for (let file = 0; file < 300; file += 1) home.write(path.join(home.project, `未跟踪的文件${file}.txt`), '');
  for (const [kilobytes, language] of [
    [4, 'en'],
    [4, 'zh'],
    [20, 'zh'],
  ]) {
    const args = ['to', 'codex', '--print', '--budget', String(kilobytes), '--note', '说明'.repeat(900)];
    const { stdout } = await home.ccx(args, { env: { CCX_LANG: language } });
    expect(Buffer.byteLength(stdout)).toBeLessThan(kilobytes * 1024);
    expect(stdout).toContain('第 79 项');
  }
  expect((await home.ccx(['to', 'codex', '--budget', '1'])).exitCode).toBe(2);
});

test.each([
  ['a missing CLI', (home) => rmSync(path.join(home.dir, 'bin/codex')), {}, /not installed.*npm install/],
  ['a deleted directory', (home) => rmSync(home.project, { recursive: true }), {}, /does not exist.*--cwd/],
  ['a Codex that refuses the thread', () => {}, { FAIL_AT: 'thread/resume' }, /refused here/],
])('%s prints a one-line error and leaves no partial state', async (_, spoil, env, cause) => {
  const { home, source } = createHomeWithSession();
  spoil(home);
  const { exitCode, stderr } = await home.ccx(['to', 'codex', source.id], { cwd: home.dir, env });
  expect([exitCode, stderr.split('\n').length]).toEqual([1, 1]);
  expect(stderr).toMatch(cause);
  expect([listTranscripts(home.codexDir), listLinks(home.ctx)]).toEqual([[], []]);
});

test('a handoff that is killed midway is reverted by the next command', async () => {
  const { home } = createHomeWithSession();
  expect((await home.ccx(['to', 'codex'], { env: { KILL_AT: 'thread/name/set' } })).signal).toBe('SIGKILL');
  expect((await home.ccx(['log'])).stderr).toContain('ccx reverted it');
  expect([listTranscripts(path.join(home.codexDir, 'sessions')), listLinks(home.ctx)]).toEqual([[], []]);
});

test('a rollback keeps a session that has new turns', async () => {
  const { home } = createHomeWithSession('codex');
  const { target } = await home.json(['to', 'claude']);
  const lines = readFileSync(target.path, 'utf8').trim().split('\n');
  const prompt = {
    type: 'user',
    uuid: 'u',
    parentUuid: JSON.parse(lines.at(-2)).uuid,
    message: { role: 'user', content: 'more' },
  };
  home.write(target.path, `${[...lines, JSON.stringify(prompt)].join('\n')}\n`);
  expect((await home.json(['rollback', '--yes'])).warnings).toHaveLength(1);
  expect([listLinks(home.ctx), existsSync(target.path)]).toEqual([[], true]);
});

test('a deleted partner is replaced', async () => {
  const { home } = createHomeWithSession('codex');
  const first = await home.json(['to', 'cc']);
  rmSync(first.target.path);
  const second = await home.json(['to', 'cc']);
  expect(listLinks(home.ctx).map((link) => link.sessions[0].id)).toEqual([second.target.id]);
});

test("--here runs the agent with a short prompt, outside ccx's caller, and passes on its exit code", async () => {
  const { home } = createHomeWithSession('codex', {
    CLAUDECODE: '1',
    CLAUDE_CODE_CHILD_SESSION: '1',
    ANTHROPIC_MODEL: 'mine',
  });
  const { stdout, exitCode } = await home.ccx(['to', 'claude', '--here', '--go']);
  const { args, env } = JSON.parse(stdout.split('\n').at(-1).slice('claude '.length));
  expect([exitCode, args[0], args.at(-1).length < 200]).toEqual([3, '--resume', true]);
  expect(Object.keys(env).filter((name) => /CLAUDE|ANTHROPIC/.test(name))).toEqual(['ANTHROPIC_MODEL']);
});

test('an unfinished /goal goes to the clipboard and is not set', async () => {
  const { home, source } = createHomeWithSession();
  source.setGoal('all tests green').save();
  home.installStub(
    'pbcopy',
    `require('node:fs').writeFileSync(process.env.HOME + '/clip', require('node:fs').readFileSync(0))`,
  );
  const { target } = await home.json(['to', 'codex']);
  expect(home.read('clip')).toBe('/goal all tests green');
  expect(readSession({ agent: 'codex', path: target.path }).events.some((event) => event.type === 'goal')).toBe(false);
});

test('--full reports both costs and stays within the context', async () => {
  const home = createHomeWithAgents();
  const source = home.sample('codex');
  for (let turn = 0; turn < 300; turn += 1) source.addRequest(`step ${turn}`).addReply(`Result ${turn}. `.repeat(200));
  source.save();
  const { stdout, stderr } = await home.ccx(['to', 'claude', '--full', '--json']);
  expect(stderr).toMatch(/full conversation is about \d+k tokens.*summary about 1[12]k/);
  expect(JSON.parse(stdout).bytes / 390_000).toBeCloseTo(1, 1);
});

test('a Claude partner that is open already gets no second window, in which it would fork', async () => {
  const { home } = createHomeWithSession('codex');
  const { target } = await home.json(['to', 'claude']);
  home.write(`.claude/sessions/${process.pid}.json`, JSON.stringify({ pid: process.pid, sessionId: target.id }));
  home.installStub('tmux', '');
  const { stdout } = await home.ccx(['to', 'claude'], { env: { TMUX: 'x' } });
  expect(stdout).toContain('already open in Claude Code');
  expect(stdout).not.toContain('Opened');
});

test('a limit is shown as a ccx notice, and a later handoff does not treat it as a reply', async () => {
  const { home, source } = createHomeWithSession();
  source
    .addRequest('Go on')
    .addUsageLimit(Date.now() + 3_600_000)
    .save();
  const { target } = await home.json(['to', 'codex']);
  expect(readSession({ agent: 'codex', path: target.path }).events.map((event) => event.text)).toContainEqual(
    expect.stringMatching(/^⇄ Stopped at a usage limit/),
  );
  expect((await home.ccx(['to', 'claude', target.id, '--print'])).stdout).not.toContain('usage limit');
});
