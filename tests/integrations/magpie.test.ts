import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { runCcx } from '../../integrations/magpie/ccx/ccx.mjs';
import plugin from '../../integrations/magpie/ccx/index.mjs';
import { getSelfCommand } from '../../src/engine/platform/install.ts';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

afterEach(() => vi.unstubAllEnvs());

async function loadPlugin({ installed = true } = {}) {
  const home = createHomeWithAgents();
  if (installed) symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
  vi.stubEnv('HOME', home.dir);
  vi.stubEnv('PATH', home.env.PATH);
  const { tool } = await plugin();
  return { home, call: (name, args) => tool[name].execute(args, { abort: new AbortController().signal }) };
}

test('lists every project, one project, one agent or a search', async () => {
  const { home, call } = await loadPlugin();
  home.sample('claude', { title: 'Fix login' }).addRequest('the --all walrus').addReply('ok').save();
  home
    .sample('codex', { title: 'Tax', cwd: home.makeProject('tax') })
    .addRequest('rates')
    .addReply('ok')
    .save();
  const listTitles = async (args) => (await call('sessions', args)).sessions.map(({ title }) => title).sort();
  expect(await listTitles({})).toEqual(['Fix login', 'Tax']);
  expect(await listTitles({ cwd: home.project })).toEqual(['Fix login']);
  expect(await listTitles({ agent: 'codex' })).toEqual(['Tax']);
  expect(await listTitles({ query: '--all walrus' })).toEqual(['Fix login']);
});

test('reads a long session page by page, redacted', async () => {
  const { home, call } = await loadPlugin();
  const session = home.sample('claude').addRequest('key sk-ant-api03-Abcdefghijklmnop0123456789');
  for (let turn = 0; turn < 12; turn += 1)
    session.addReply(`Answer ${turn}: ${'word '.repeat(600)}`).addRequest('more');
  session.save();
  const pages = [await call('read', { session_id: session.id, cwd: home.project })];
  while (pages.at(-1).next_offset !== null) {
    pages.push(await call('read', { session_id: session.id, cwd: home.project, offset: pages.at(-1).next_offset }));
  }
  const text = pages.map(({ markdown }) => markdown).join('');
  expect(pages.length).toBeGreaterThan(1);
  expect(text.match(/Answer \d+/g)).toHaveLength(12);
  expect(text).not.toContain('Abcdefghijklmnop');
});

test("withholds another project's text until its session is linked", async () => {
  const { home, call } = await loadPlugin();
  const cwd = home.project;
  const projectSession = home.sample('claude', { title: 'Login' }).addRequest('a walrus here').addReply('ok').save();
  const taxProject = home.makeProject('tax');
  const other = home
    .sample('codex', { title: 'Tax', cwd: taxProject })
    .addRequest('walrus rates')
    .addReply('ok')
    .save();

  const { sessions } = await call('sessions', { query: 'walrus rates' });
  expect(sessions.map(({ title }) => title)).toEqual(['Tax']);
  expect(JSON.stringify(sessions)).not.toContain('walrus');
  expect((await call('sessions', { query: 'walrus', cwd })).sessions[0].snippet).toContain('a walrus here');
  await expect(call('read', { session_id: other.id, cwd })).rejects.toThrow('belongs to another project');

  await runCcx(['link'], [projectSession.id, other.id], { cwd });
  expect((await call('read', { session_id: other.id, cwd })).markdown).toContain('walrus rates');
});

test('errors name the invalid argument or the missing ccx', async () => {
  const { call } = await loadPlugin({ installed: false });
  await expect(call('read', {})).rejects.toThrow('session_id must be a string');
  await expect(call('read', { session_id: './notes.jsonl', cwd: '/' })).rejects.toThrow('must be an id');
  await expect(call('read', { session_id: 'abcd', cwd: '/', offset: -1 })).rejects.toThrow('offset must be');
  await expect(call('read', { session_id: 'abcd' })).rejects.toThrow('cwd must be a string');
  await expect(call('read', { session_id: 'abcd', cwd: '' })).rejects.toThrow('cwd must be an absolute path');
  await expect(call('sessions', { agent: 'gemini' })).rejects.toThrow('claude or codex');
  await expect(call('sessions', {})).rejects.toThrow('ccx was not found');
});

test('both plugins have identical copies of ccx.mjs', () => {
  const [magpie, cloudcli] = ['magpie/ccx', 'cloudcli'].map((directory) =>
    readFileSync(`integrations/${directory}/ccx.mjs`, 'utf8'),
  );
  expect(magpie).toBe(cloudcli);
});
