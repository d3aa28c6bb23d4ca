import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readHookLog } from '../../src/engine/features/links/hook-log.ts';
import { getPackageRoot } from '../../src/engine/platform/install.ts';
import { createJobClient, findProcessesByText } from '../engine/features/jobs/support.ts';
import { dismissDialog } from './support/dialog.ts';
import { makeHostHome } from './support/host-home.ts';

const PLUGIN = ['--plugin-dir', path.join(getPackageRoot(), 'plugin')];
const FOREGROUND = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' };

const buildSpawnReply = (prompt, type = 'ccx:codex') => ({
  tool: { name: 'Agent', input: { description: 'Ask Codex', subagent_type: type, prompt } },
});
const buildNoteReply = (message) => ({
  tool: { namespace: 'mcp__ccx_notes', name: 'message_claude', input: { message } },
});

async function createHome(env = {}) {
  const home = await makeHostHome({ env });
  const sendPrompt = (...args) => home.askClaude('Ask Codex.', { args: [...PLUGIN, ...args] });
  return { ...home, ...createJobClient(home), sendPrompt };
}

test('Claude spawns Codex on a configured model, with a header, and makes no request for it', async () => {
  const home = await createHome(FOREGROUND);
  home.write('.ccx/config.toml', '[delegate]\nsubagent_models = ["gpt-5.5"]\n');
  home.model.script('claude', buildSpawnReply('--effort low\nIs the tax right?', 'ccx:codex-gpt-5-5'), 'Codex agrees.');
  home.model.script('codex', 'The tax is right.');
  expect((await home.sendPrompt()).reply).toBe('Codex agrees.');

  expect(home.model.listRequests('claude')).toHaveLength(2);
  expect(home.model.getLastRequest('claude').latest).toMatch(/The tax is right\.[\s\S]*\(Codex, ro\): done/);
  const { body, latest } = home.model.getLastRequest('codex');
  expect([body.model, body.reasoning.effort]).toEqual(['gpt-5.5', 'low']);
  expect(latest).toContain('Is the tax right?');
  expect(latest).not.toContain('--effort');
});

test('notes reach Claude while Codex works, and a follow-up resumes the same thread', async () => {
  const home = await createHome();
  const terminal = await home.openClaude(PLUGIN);
  let finish: () => void;
  const allowed = new Promise<void>((resolve) => {
    finish = resolve;
  });
  home.model.script(
    'claude',
    buildSpawnReply('Remember the word plum.'),
    'Codex is on it.',
    'Still waiting.',
    'Codex is done.',
  );
  home.model.script('codex', buildNoteReply('Found the fruit bowl.'), { text: 'Remembered.', after: allowed });
  await terminal.submit('Ask Codex.');
  await terminal.waitFor('Found the fruit bowl.');
  await terminal.waitFor('Codex is on it.');
  const agentId = /agentId: (\w+)/.exec(home.model.getLastRequest('claude').text)[1];
  await terminal.submit('Any news?');
  await terminal.waitFor('Still waiting.');
  expect(home.model.getLastRequest('claude').latest).toContain('Found the fruit bowl.');
  finish();
  await terminal.waitFor('Codex is done.');

  const followUp = { to: agentId, summary: 'Ask again', message: '--effort low\nWhich word?' };
  home.model.script('claude', { tool: { name: 'SendMessage', input: followUp } });
  home.model.script('codex', 'The word was plum.');
  await terminal.submit('Ask it again.');
  await expect
    .poll(() => home.model.getLastRequest('claude').text, { timeout: 60_000 })
    .toContain('The word was plum.');
  expect(home.model.getLastRequest('codex').text).toMatch(/Remember the word plum[\s\S]*Which word\?/);
  expect(home.model.getLastRequest('codex').body.reasoning.effort).toBe('low');
  const [second, first] = await home.json('jobs');
  expect(second.session).toBe(first.session);
});

test('a message sent while Codex works becomes its next turn, and the task is not run twice', async () => {
  const home = await createHome();
  const terminal = await home.openClaude(PLUGIN);
  let finish: () => void;
  const allowed = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const sendMore = ({ text }) => ({
    tool: {
      name: 'SendMessage',
      input: { to: /agentId: (\w+)/.exec(text)[1], summary: 'More', message: 'Also the pears.' },
    },
  });
  home.model.script('claude', buildSpawnReply('Count the plums.'), 'Started.', sendMore, 'Sent.');
  home.model.script('codex', { text: 'Three plums.', after: allowed }, 'Two pears.');
  await terminal.submit('Ask Codex.');
  await terminal.waitFor('Started.');
  await expect.poll(() => home.model.listRequests('codex').length, { timeout: 60_000 }).toBe(1);
  await terminal.submit('Add to it.');
  await terminal.waitFor('Sent.');
  finish();
  await expect.poll(() => home.model.getLastRequest('claude').text, { timeout: 20_000 }).toContain('Two pears.');
  expect(home.model.getLastRequest('claude').text).toContain('Three plums.');
  expect(home.model.getLastRequest('codex').latest).toContain('Also the pears.');
  expect(home.model.getLastRequest('codex').latest).not.toContain('plums');
});

test("a hook of the user's that prevents the subagent from stopping does not run the task again", async () => {
  const home = await createHome(FOREGROUND);
  const hooks = { SubagentStop: [{ hooks: [{ type: 'command', command: '[ -e seen ] || { touch seen; exit 2; }' }] }] };
  home.model.script('claude', buildSpawnReply('Count the plums.'));
  home.model.script('codex', 'Three plums.');
  await home.sendPrompt('--settings', JSON.stringify({ hooks }));
  expect(existsSync(path.join(home.project, 'seen'))).toBe(true);
  expect(home.model.listRequests('codex')).toHaveLength(1);
  expect(home.model.getLastRequest('claude').latest).toContain('Three plums.');
});

test('Codex can send 20 notes and no more, and a long answer names the file that holds it', async () => {
  const home = await createHome(FOREGROUND);
  const notes = Array.from({ length: 21 }, (_, index) => buildNoteReply(`Note number ${index + 1}.`));
  const answer = `Verdict first.\n${'Detail. '.repeat(5000)}The end.`;
  home.model.script('claude', buildSpawnReply('Survey.'));
  home.model.script('codex', ...notes, answer);
  await home.sendPrompt();
  expect(home.model.getLastRequest('codex').latest).toContain('No notes are left');
  const { latest } = home.model.getLastRequest('claude');
  expect(latest.match(/Note number \d+/g)).toHaveLength(20);
  expect(latest).toContain('Verdict first.');
  expect(home.read(/The full answer is in (\S+)\]/.exec(latest)[1])).toBe(`${answer}\n`);
});

test.each([
  ['default', 'write', false],
  ['acceptEdits', 'write', true],
  ['acceptEdits', 'full', false],
])("in Claude's %s mode, a header with --sandbox %s runs unasked: %s", async (mode, sandbox, runs) => {
  const home = await createHome(FOREGROUND);
  home.model.script('claude', buildSpawnReply(`--sandbox ${sandbox}\nAdd a file.`));
  await home.sendPrompt('--permission-mode', mode);
  expect(home.model.listRequests('codex').length > 0).toBe(runs);
  expect(home.model.getLastRequest('claude').latest).toContain(runs ? '(Codex, write): done' : 'has not allowed');
});

test('the user can allow more than the mode does, and Escape stops the job', async () => {
  const home = await createHome(FOREGROUND);
  const terminal = await home.openClaude(PLUGIN);
  home.model.script('claude', buildSpawnReply('--sandbox full\nAdd a file.'));
  home.model.script('codex', { shell: 'touch made' }, { hang: true });
  await terminal.submit('Ask Codex.');
  await terminal.waitFor('Let Codex run with no sandbox?');
  await dismissDialog(terminal, 'Enter', 'Let Codex run with no sandbox?');
  await expect.poll(() => existsSync(path.join(home.project, 'made')), { timeout: 60_000 }).toBe(true);
  terminal.press('Escape');
  await expect.poll(async () => (await home.json('jobs'))[0].status, { timeout: 20_000 }).not.toBe('running');
  const [{ job }] = await home.json('jobs');
  await expect.poll(() => findProcessesByText(`CCX_JOB=${job}`), { timeout: 20_000 }).toEqual([]);
});

test('after ccx setup, each agent has its skills and delegates from its shell, and the job runs no sync hook', async () => {
  const home = await createHome(FOREGROUND);
  await home.json('setup', '--yes');
  // Codex runs a login shell, which on some systems resets PATH.
  home.write('.bash_profile', `PATH=${home.env.PATH}\n`);
  const getLastRun = (agent) => readHookLog(home.ctx, agent).lastRun;
  home.model.script('codex', { shell: "ccx delegate claude --sandbox ro - <<'PROMPT'\nIs $(this) right?\nPROMPT" });
  home.model.script('claude', 'Claude agrees.');
  await home.askCodex('Ask Claude.');
  expect(home.model.getLastRequest('claude').latest).toContain('Is $(this) right?');
  expect(home.model.getLastRequest('codex').latest).toContain('Claude agrees.');
  expect(home.model.getLastRequest('codex').text).toContain('ccx:claude');
  expect([getLastRun('codex') !== undefined, getLastRun('claude') !== undefined]).toEqual([true, false]);

  home.model.script('claude', buildSpawnReply('Is it right?'));
  home.model.script('codex', 'Codex agrees.');
  await home.askClaude('Ask Codex.');
  expect(home.model.getLastRequest('claude').latest).toContain('Codex agrees.');
  expect(home.model.getLastRequest('claude').text).toContain('ccx:computer-use');
});
