import { existsSync, readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { getOriginPath } from '../../../../src/engine/core/homes/cloud-homes.ts';
import { getCopyId, readCloudCache } from '../../../../src/engine/workflows/cloud/cached.ts';
import { createHomeWithAgents } from '../handoff/stub-agents.ts';

// Both follow the published contracts, serve ~/cloud.json, and log what they were asked in ~/asked.
const PRELUDE = `
const fs = require('node:fs');
const cloud = JSON.parse(fs.readFileSync(process.env.HOME + '/cloud.json', 'utf8'));
const log = (line) => fs.appendFileSync(process.env.HOME + '/asked', line + '\\n');
const lines = (take) => require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => take(JSON.parse(line)));`;

const CLAUDE = `${PRELUDE}
lines(({ request_id, request: { subtype, session_id, cursor } }) => {
  const from = Number(cursor ?? 0);
  const entries = cloud.entries[session_id] ?? [];
  const page = { entries: entries.slice(from, from + 2), next_cursor: from + 2 < entries.length ? String(from + 2) : null };
  if (subtype !== 'initialize') log([subtype, session_id, cursor].join(' ').trim());
  const response = subtype === 'initialize' ? {} : (cloud.refusal ?? (session_id ? page : { sessions: cloud.sessions }));
  console.log(JSON.stringify({ type: 'control_response', response: { subtype: 'success', request_id, response } }));
});`;

const CODEX = `${PRELUDE}
const args = process.argv.slice(2);
if (args[0] === 'app-server') lines(({ id }) => id && console.log(JSON.stringify({ id, result: {} })));
else if (!cloud.tasks) console.error("error: unrecognized subcommand 'cloud'"), process.exit(2);
else {
  log(args.join(' '));
  fs.writeFileSync('error.log', '');
  const from = args.includes('--cursor') ? Number(args.at(-1)) : 0;
  const page = { tasks: cloud.tasks.slice(from, from + 1), cursor: from + 1 < cloud.tasks.length ? String(from + 1) : null };
  console.log(args[1] === 'diff' ? cloud.diff : JSON.stringify(page));
}`;

const buildSession = (id, title, name, more = {}) => ({
  id,
  title,
  status: 'idle',
  updated_at: 1_798_000_000,
  repository: { owner: 'acme', name },
  ...more,
});
const buildTask = (id, title, label, status = 'ready') => ({
  id,
  title,
  status,
  updated_at: '2027-01-01T12:10:00.123456789Z',
  environment_label: label,
});
const messageText = (...texts) =>
  texts.map((text, index) => {
    const type = index % 2 ? 'assistant' : 'user';
    return { type, uuid: `u${index}`, message: { role: type, content: [{ type: 'text', text }] } };
  });

function createHomeWithCloud(changes = {}) {
  const home = createHomeWithAgents();
  home.installStub('claude', CLAUDE);
  home.installStub('codex', CODEX);
  home.git(home.project, 'remote', 'add', 'origin', 'git@git.invalid:Acme/shop.git');
  const cloud = {
    sessions: [
      buildSession('session_1', 'Fix \x1b[2Jlogin', 'shop'),
      buildSession('session_2', 'Docs', 'workshop'),
      buildSession('session_3', 'Old', 'shop', { status: 'archived' }),
      buildSession('session_4', 'Remote', 'shop', { environment_kind: 'bridge' }),
      buildSession('--version', 'Bad id', 'shop'),
    ],
    entries: {
      session_1: messageText(
        'Fix the walrus login',
        'Looking',
        'Use key sk-ant-api03-Abcdefghijklmnop0123456789',
        'Fixed it',
      ),
    },
    tasks: [buildTask('task_1', 'Tax table', 'shop'), buildTask('task_2', 'Elsewhere', 'other/shop')],
    diff: 'diff --git a/README.md b/README.md\n+narwhal rates',
  };
  const serve = (more) => home.write('cloud.json', JSON.stringify(Object.assign(cloud, more)));
  serve(changes);
  const listRequests = () => (existsSync(path.join(home.dir, 'asked')) ? home.read('asked').trim().split('\n') : []);
  const prompt = async (target) => {
    const input = JSON.stringify({
      hook_event_name: 'UserPromptSubmit',
      session_id: target.id,
      transcript_path: target.path,
      cwd: home.project,
      prompt: 'go',
    });
    return (await home.ccx(['hook', target.agent], { input })).stdout;
  };
  const ageFile = (agent, id) => utimesSync(getOriginPath(home.ctx, getCopyId({ agent, id })), 1, 1);
  return { ...home, serve, asked: listRequests, prompt, age: ageFile };
}

test('nothing is fetched until asked; then each is listed under the project with its repository', async () => {
  const home = createHomeWithCloud();
  await home.ccx(['list']);
  await home.ccx(['menubar']);
  expect([readCloudCache(home.ctx).items, home.asked().filter((line) => /cloud/.test(line))]).toEqual([[], []]);
  const listed = await home.json(['cloud']);
  expect(listed.map(({ id, title, project }) => [id, title, project])).toEqual([
    ['task_1', 'Tax table', home.project],
    ['task_2', 'Elsewhere', null],
    ['session_1', 'Fix login', home.project],
    ['session_2', 'Docs', null],
  ]);
  const calls = home.asked().length;
  expect((await home.ccx(['cloud'])).stdout).toMatch(/^~\/code\/shop\n.*task_1.*\n.*session_1.*\nOther\n/);
  expect([home.asked().length, readdirSync(home.project).sort()]).toEqual([calls, ['.git', 'README.md']]);
});

test('importing a Claude session reads only that one and links it, and its later turns follow', async () => {
  const home = createHomeWithCloud();
  const { target } = await home.json(['cloud', 'login', '--no-open']);
  expect(target).toMatchObject({ agent: 'codex', cwd: home.project, title: 'Fix login' });
  expect(home.read(target.path)).toMatch(/walrus login[\s\S]*Fixed it/);
  expect(home.read(target.path)).not.toContain('Abcdefghijklmnop');
  expect(home.asked().filter((line) => line.startsWith('get'))).toEqual([
    'get_cloud_session_transcript session_1',
    'get_cloud_session_transcript session_1 2',
  ]);
  expect([existsSync(home.claudeDir), (await home.json(['list'])).length]).toEqual([false, 1]);
  expect((await home.ccx(['show', target.linkedTo])).stdout).toContain('Fixed it');

  home.serve({ entries: { session_1: messageText('', '', '', '', 'Now the otter page', 'Otter done') } });
  expect(await home.prompt(target)).toBe('');
  home.age('claude', 'session_1');
  const update = await home.prompt(target);
  expect(update).toContain('Otter done');
  expect(update).not.toContain('Fixed it');
  expect(await home.json(['cloud', 'session_1', '--no-open'])).toMatchObject({
    target: { id: target.id },
    operation: null,
  });
  expect(readCloudCache(home.ctx).items.find(({ id }) => id === 'session_1').localId).toBe(target.id);
});

test('a Codex task brings its status and diff, not applied, and a new diff follows', async () => {
  const home = createHomeWithCloud();
  const { target } = await home.json(['cloud', 'task_1', '--no-open']);
  expect(target.agent).toBe('claude');
  for (const part of ['narwhal rates', 'ready', 'has not applied']) expect(home.read(target.path)).toContain(part);
  expect(home.git(home.project, 'status', '--porcelain')).toBe('');
  expect(await home.json(['cloud', '--sync'])).toMatchObject([{ id: 'task_1', changed: false }]);
  home.serve({ diff: 'diff --git a/b b/b\n+beluga rates' });
  home.age('codex', 'task_1');
  expect(await home.prompt(target)).toContain('beluga rates');
});

test('a failed query reports its cause, and the other agent is still listed', async () => {
  const home = createHomeWithCloud({ refusal: { status: 'unavailable', reason: 'not_signed_in' } });
  expect(await home.ccx(['cloud'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('task_1'),
    stderr: expect.stringContaining('ccx account login default'),
  });
  home.serve({ tasks: undefined, refusal: undefined });
  expect(await home.ccx(['cloud', '--refresh'])).toMatchObject({
    stdout: expect.stringContaining('session_1'),
    stderr: expect.stringContaining('no way to read'),
  });
  home.serve({ refusal: { status: 'unavailable', reason: 'temporarily_unavailable', message: 'Try later.' } });
  expect(await home.ccx(['cloud', 'session_1'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Try later.'),
  });
  expect(await home.json(['links'])).toEqual([]);
});

test('an ambiguous, empty or dry-run import creates nothing', async () => {
  const home = createHomeWithCloud();
  expect((await home.ccx(['cloud', 'task_'])).stderr).toContain('task_1, task_2');
  expect((await home.ccx(['cloud', 'session_2'])).stderr).toContain('no turns yet');
  await home.json(['cloud', 'session_1', '--dry-run']);
  expect(await home.json(['log'])).toEqual([]);
});
