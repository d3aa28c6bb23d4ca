import { expect, it } from 'vitest';
import { listLiveSessions } from '../../src/engine/core/sessions/live.ts';
import { createSampleSession } from '../support/sessions.ts';
import { makeHostHome } from './support/host-home.ts';

it('lists, shows and searches what both real agents wrote', async () => {
  const home = await makeHostHome();
  for (const [agent, ask] of [
    ['claude', home.askClaude],
    ['codex', home.askCodex],
  ]) {
    home.model.script(agent, { shell: 'seq 1 3000' }, `${agent} 数完了`);
    const { id } = await ask('count the ledger');
    expect((await home.ccx(['show', id])).stdout).toMatch(/> count the ledger[\s\S]*`seq 1 3000`[\s\S]*数完了/);
    const found = JSON.parse((await home.ccx(['search', '数完', '--agent', agent, '--json'])).stdout);
    expect(found).toMatchObject([{ id, kind: 'headless', cwd: home.project, snippet: `${agent} 数完了` }]);
    expect((await home.ccx(['show', id])).stdout).not.toContain('Skipped');
  }
  expect(JSON.parse((await home.ccx(['list', '--json'])).stdout)).toEqual([]);
});

it('sees an open Claude Code session, and reads it while it works', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  const session = createSampleSession(home, 'claude')
    .addRequest('sample request')
    .addCommand('ls', 'a.ts')
    .addReply('sample reply')
    .save();
  const terminal = await home.openClaude(['--resume', session.id]);
  await terminal.waitFor('sample reply');
  await expect.poll(() => listLiveSessions(home.ctx).get(session.id), { timeout: 20_000 }).toBe('idle');
  home.model.script('claude', { hang: true });
  await terminal.submit('keep going');
  await expect.poll(() => listLiveSessions(home.ctx).get(session.id), { timeout: 20_000 }).toBe('working');
  await expect
    .poll(async () => (await home.ccx(['show'])).stdout, { timeout: 20_000 })
    .toMatch(/sample reply[\s\S]*keep going/);
});

it('labels the turns that Claude Code copied into a fork', async () => {
  const home = await makeHostHome({ agents: ['claude'] });
  const { id } = await home.askClaude('one');
  const fork = await home.askClaude('two', { resume: id, args: ['--fork-session'] });
  const listHeadings = async (session) => (await home.ccx(['show', session])).stdout.match(/^## .*/gm);
  expect(await listHeadings(id)).toEqual(['## Turn 1']);
  expect(await listHeadings(fork.id)).toEqual(['## Turn 1 (inherited)', '## Turn 2']);
});
