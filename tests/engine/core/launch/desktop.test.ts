import { existsSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findAgentProgram } from '../../../../src/engine/agents/program.ts';
import { openDatabase } from '../../../../src/engine/platform/sqlite.ts';
import { makeHome } from '../../../support/home.ts';
import { createHomeWithAgents } from '../../workflows/handoff/stub-agents.ts';

const SUPPORT = 'Library/Application Support/Claude';

function createHomeWithApps() {
  const home = createHomeWithAgents();
  home.write('Applications/Claude.app/Contents/Info.plist', '');
  home.write('Applications/Codex.app/Contents/Info.plist', '');
  home.installStub('open', `require('node:fs').appendFileSync(process.env.HOME + '/opened', process.argv[2] + '\\n')`);
  const fromApp = (title) => {
    const session = home.sample('claude', { title }).addRequest('Fix login').addReply('ok').save();
    home.write(session.path, home.read(session.path).replaceAll('"entrypoint":"cli"', '"entrypoint":"claude-desktop"'));
    return session;
  };
  const listInApp = (id, fields) =>
    home.write(
      `${SUPPORT}/claude-code-sessions/a/o/local_${id}.json`,
      JSON.stringify({ sessionId: 'local_7', cliSessionId: id, ...fields }),
    );
  const opened = () => (existsSync(path.join(home.dir, 'opened')) ? home.read('opened').trim().split('\n') : []);
  return { ...home, fromApp, listInApp, opened };
}

test("sessions are listed with the apps' titles, and a corrupt store hides none", async () => {
  const home = createHomeWithApps();
  home.listInApp(home.fromApp().id, { title: 'Named in\nthe app' });
  home.write(`${SUPPORT}/claude-code-sessions/a/o/local_torn.json`, '{"cliSess');
  const thread = home.sample('codex').addRequest('rates').addReply('ok').save();
  const file = home.write('.codex/sqlite/codex-dev.db', '');
  const database = openDatabase(file);
  database.exec('CREATE TABLE local_thread_catalog (host_id, thread_id, display_title)');
  database.prepare("INSERT INTO local_thread_catalog VALUES ('local', ?, 'Tax table')").run(thread.id);
  database.close();
  const listTitles = async () => (await home.json(['list'])).map(({ title }) => title).sort();
  expect(await listTitles()).toEqual(['Named in the app', 'Tax table']);
  home.write(file, 'not a database');
  expect(await listTitles()).toEqual(['Named in the app', 'rates']);
});

test('the bundled CLIs are found, newest first, when none is on PATH', () => {
  const home = makeHome();
  const getClaudePath = (directory) =>
    home.write(`${SUPPORT}/claude-code/${directory}/claude.app/Contents/MacOS/claude`, '', 0o755);
  const older = getClaudePath('2.1.99');
  expect(findAgentProgram(home.ctx, 'claude')).toBe(older);
  const newer = getClaudePath('2.1.358/abc');
  const codex = home.write('Applications/ChatGPT.app/Contents/Resources/codex-cli/bin/codex', '', 0o755);
  expect(['claude', 'codex'].map((agent) => findAgentProgram(home.ctx, agent))).toEqual([newer, codex]);
  const onPath = home.installStub('claude', '');
  expect(findAgentProgram(home.ctx, 'claude')).toBe(onPath);
});

test('a session from an app goes to the other app, and back to its own entry there', async () => {
  const home = createHomeWithApps();
  const source = home.fromApp('Login');
  home.listInApp(source.id, {});
  const { target } = await home.json(['to', 'codex']);
  await home.json(['to', 'claude', '--app']);
  await home.json(['to', 'codex', '--no-app']);
  await home.json(['to', 'codex', '--no-open']);
  expect(home.opened()).toEqual([`codex://threads/${target.id}`, 'claude://code/continue?session=local_7']);
  home.listInApp(source.id, { isArchived: true });
  expect((await home.ccx(['to', 'claude', '--app'])).stdout).toMatch(/archived this session[\s\S]*--resume/);
});

test('a terminal session goes to the app only with --app, which imports it', async () => {
  const home = createHomeWithApps();
  home.sample('codex').addRequest('rates').addReply('ok').save();
  const { target } = await home.json(['to', 'claude']);
  await home.json(['to', 'claude', '--app']);
  expect(home.opened()).toEqual([`claude://resume?session=${target.id}`]);
});

test('with no CLI, the app gets a filled-in prompt that names a private handoff', async () => {
  const home = createHomeWithApps();
  rmSync(path.join(home.dir, 'bin', 'claude'));
  const cwd = home.makeProject('a&b #1 项目');
  home.sample('codex', { cwd }).addRequest('The walrus rates').addReply('ok').save();
  await home.json(['to', 'claude', '--app'], { cwd });
  const { searchParams } = new URL(home.opened()[0]);
  const file = /\/\S+\.md/.exec(searchParams.get('q'))[0];
  expect([searchParams.get('folder'), statSync(file).mode & 0o777]).toEqual([cwd, 0o600]);
  expect(home.read(file)).toContain('The walrus rates');
});

test('--app without the app creates nothing; the chat-only app does not count', async () => {
  const home = createHomeWithAgents();
  home.write('Applications/ChatGPT.app/Contents/Info.plist', '');
  home.sample('claude').addRequest('Fix login').addReply('ok').save();
  expect(await home.ccx(['to', 'codex', '--app'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('desktop app is not in'),
  });
  expect(await home.json(['log'])).toEqual([]);
});
