import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHostHome } from '../support/host-home.ts';
import { runJson } from './support.ts';

const ID = '01a2d751-3407-7513-aad2-6e36e285c2d5';

function writeLegacyThread(home) {
  const timestamp = '2026-06-01T10:00:00.000Z';
  const meta = {
    id: ID,
    timestamp,
    cwd: home.project,
    originator: 'codex_cli_rs',
    cli_version: '0.100.0',
    source: 'cli',
    model_provider: 'openai',
  };
  const buildMessage = (role, type, text) => ({ type: 'message', role, content: [{ type, text }] });
  const records = [
    ['session_meta', meta],
    ['response_item', buildMessage('user', 'input_text', 'An old question')],
    ['event_msg', { type: 'user_message', message: 'An old question' }],
    ['event_msg', { type: 'agent_message', message: 'An old answer' }],
    ['response_item', buildMessage('assistant', 'output_text', 'An old answer')],
  ];
  const text = records.map(([type, payload]) => `${JSON.stringify({ timestamp, type, payload })}\n`).join('');
  return home.write(`.codex/sessions/2026/06/01/rollout-2026-06-01T10-00-00-${ID}.jsonl`, text);
}

test('repair has Codex migrate an old thread once, even one that it has not indexed, and sync repeats nothing', async () => {
  const home = await makeHostHome();
  await runJson(home, 'setup', '--yes');
  await home.askCodex('A current thread');
  const file = writeLegacyThread(home);
  const { mtimeMs } = statSync(file);
  const { target } = await runJson(home, 'to', 'claude', ID, '--no-open');

  expect((await runJson(home, 'repair', '--dry-run')).steps[0]).toContain('migrate 1 thread');
  expect(home.read(file)).not.toContain('paginated');
  await runJson(home, 'repair', '--yes');
  expect(home.read(file)).toContain('"history_mode":"paginated"');
  expect(statSync(file).mtimeMs).toBeCloseTo(mtimeMs, -1);
  expect((await runJson(home, 'repair', '--yes')).steps).toHaveLength(1);

  await home.askClaude('Anything new?', { resume: target.id });
  expect(home.model.getLastRequest('claude').latest).not.toContain('An old question');
});

test('a rollback of repair restores the exact bytes, and never discards later turns', async () => {
  const home = await makeHostHome({ agents: ['codex'] });
  const file = writeLegacyThread(home);
  const original = home.read(file);
  await runJson(home, 'repair', '--yes');
  await runJson(home, 'rollback', '--yes');
  expect(home.read(file)).toBe(original);
  await home.askCodex('After the rollback', { resume: ID });
  expect(home.model.getLastRequest('codex').text).toContain('An old answer');

  await runJson(home, 'repair', '--yes');
  await home.askCodex('After the migration', { resume: ID });
  expect((await home.ccx(['rollback', '--yes'])).exitCode).toBe(1);
  expect(home.read(file)).toContain('After the migration');
});

test('a repair in which Codex skips a thread exits 1 and is logged as partly applied', async () => {
  const home = await makeHostHome({ agents: ['codex'] });
  const file = writeLegacyThread(home);
  await home.askCodex('Index it', { resume: ID });
  await home.openCodex(['resume', ID]);
  expect((await home.ccx(['repair', '--yes'])).exitCode, home.read(file)).toBe(1);
  expect(await runJson(home, 'log')).toMatchObject([{ kind: 'repair', partlyApplied: true }]);
});
