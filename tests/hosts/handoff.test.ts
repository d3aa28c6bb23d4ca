import { existsSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withAppServer } from '../../src/engine/agents/codex/app-server.ts';
import { createRuntime } from '../../src/engine/agents/program.ts';
import { getAgent } from '../../src/engine/agents/registry.ts';
import { openTerminal } from '../support/tmux.ts';
import { makeHostHome } from './support/host-home.ts';

const KEY = `ghp_${'aB3'.repeat(12)}`;
const sendPrompt = (home, agent, ...args) => (agent === 'claude' ? home.askClaude(...args) : home.askCodex(...args));
const runJson = async (home, args, options?) => {
  const { stdout, stderr } = await home.ccx([...args, '--json'], options);
  return stdout ? JSON.parse(stdout) : Promise.reject(new Error(stderr));
};

async function createHomeWithSession(agent) {
  const home = await makeHostHome();
  home.model.script(agent, { shell: `echo half-$((20+1)) ${KEY}; exit 4` }, 'The heron test still fails 😀');
  const { id } = await sendPrompt(home, agent, 'Repair the pelican importer. 不要改接口');
  return { home, id };
}

const listThreads = (home) =>
  withAppServer(
    home.ctx,
    createRuntime(home.ctx, getAgent('codex').getDefaultHome(home.ctx)),
    async (call) => (await call('thread/list', {})).data,
  );

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('the model of a session handed off from %s to %s is sent its history and handoff context', async (from, to) => {
  const { home, id } = await createHomeWithSession(from);
  const { target } = await runJson(home, ['to', to, id]);
  expect(home.model.listRequests(to)).toEqual([]);

  home.model.script(to, 'Understood.');
  expect((await sendPrompt(home, to, 'go on', { resume: target.id })).reply).toBe('Understood.');
  const { text, body } = home.model.getLastRequest(to);
  for (const fact of [
    'pelican importer. 不要改接口',
    'half-21',
    'exit 4',
    'heron test still fails 😀',
    'Branch `main`',
    'short recap',
  ]) {
    expect(text).toContain(fact);
  }
  expect(JSON.stringify(body)).not.toMatch(new RegExp(`${KEY}|No response requested|"text":""`));
  expect((await runJson(home, ['links']))[0].undelivered).toEqual({
    toClaude: +(to === 'codex'),
    toCodex: +(to === 'claude'),
  });
});

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])(
  'from %s, a new tmux window opens in %s with the conversation on screen, and makes no model request',
  async (from, to) => {
    const { home, id } = await createHomeWithSession(from);
    // Codex's daemon would copy 400 MB into this home.
    if (to === 'codex') {
      const real = realpathSync(path.join(home.dir, 'bin/codex'));
      rmSync(path.join(home.dir, 'bin/codex'));
      home.write('bin/codex', `#!/bin/sh\n[ "$1" = resume ] && set -- --no-daemon "$@"\nexec ${real} "$@"\n`, 0o755);
    }
    const terminal = openTerminal(home, ['sh', '-c', `ccx to ${to} ${id}; cat`], { cwd: home.dir });
    await terminal.waitFor('Opened in tmux');
    const screen = await terminal.window(1).waitFor('Handed off from');
    expect(screen).toMatch(/pelican importer[\s\S]*heron test/);
    expect(screen).not.toContain('short recap');
    expect(terminal.windows()[1].cwd).toBe(home.project);
    expect(home.model.listRequests(to)).toEqual([]);
  },
);

test('--go sends the recap prompt', async () => {
  const { home, id } = await createHomeWithSession('codex');
  home.model.script('claude', 'Here is the recap.');
  await openTerminal(home, ['ccx', 'to', 'claude', id, '--here', '--go']).waitFor('Here is the recap.');
  expect(home.model.getLastRequest('claude').latest).toContain('Recap where this task stands');
});

test("the session is in Claude's own picker under its title", async () => {
  const { home, id } = await createHomeWithSession('codex');
  const { target } = await runJson(home, ['to', 'claude', id]);
  expect(await openTerminal(home, ['claude', '--resume']).waitFor(/pelican/)).toContain(target.title.slice(0, 25));
});

test('Codex lists the thread under its title; a rollback archives it, and its rollback restores it', async () => {
  const { home, id } = await createHomeWithSession('claude');
  const { target } = await runJson(home, ['to', 'codex', id]);
  expect(await listThreads(home)).toMatchObject([{ id: target.id, name: target.title }]);
  await runJson(home, ['rollback', '--yes']);
  expect([await listThreads(home), existsSync(target.path)]).toEqual([[], false]);
  await runJson(home, ['rollback', '2', '--yes']);
  expect(await listThreads(home)).toMatchObject([{ id: target.id }]);
});

test('an exported session, imported elsewhere, reaches the model there', async () => {
  const { home, id } = await createHomeWithSession('claude');
  const there = await makeHostHome();
  const { stdout: input } = await home.ccx(['export', id]);
  const { target } = await runJson(there, ['import', '-', '--to', 'codex'], { input });
  await there.askCodex('go on', { resume: target.id });
  expect(there.model.getLastRequest('codex').text).toMatch(/pelican importer[\s\S]*half-21/);
});
