import { expect, onTestFinished, test, vi } from 'vitest';
import { openTerminal } from '../support/tmux.ts';
import { createLinkedHosts } from './support/linked-hosts.ts';

const WAIT_OPTIONS = { timeout: 60_000 };
const CODEX_READY = /^› Ask[\s\S]*gpt-.* · [\s\S]*for shortcuts/im;
const LINK_MOVED = /ccx: the link with [\s\S]*moved to this\s+session[\s\S]*ccx\s+unlink/;

async function createHosts() {
  const hosts = await createLinkedHosts();
  return {
    ...hosts,
    /** One turn in an agent's terminal. Resolves to the screen that shows its reply. */
    async submitTurn(terminal, agent, prompt) {
      hosts.model.script(agent, `reply:${prompt.toUpperCase()}`);
      await terminal.submit(prompt);
      // Both agents end a turn with a line such as "Worked for 1s", and refuse /clear before that.
      return terminal.waitFor(new RegExp(`reply:${prompt.toUpperCase()}\\n[\\s\\S]* for <?\\d`));
    },
    countAll: (agent, texts) => texts.map((text) => hosts.countOccurrences(agent, text)),
    readLinkedId: async (agent) => (await hosts.json('links'))[0][agent],
  };
}

test('in Claude Code, the prompt after Esc or a rewind gets the removed update, and the partner is notified immediately', async () => {
  const hosts = await createHosts();
  await hosts.sendPrompt('codex', 'partner-one');
  const terminal = await hosts.openClaude(['--resume', hosts.ids.claude]);
  hosts.model.script('claude', { hang: true });
  await terminal.submit('mistyped');
  await vi.waitFor(() => expect(hosts.countAll('claude', ['mistyped', 'partner-one'])).toEqual([1, 1]), WAIT_OPTIONS);
  terminal.press('Escape');
  await terminal.waitUntilAbsent('ccx: added');
  terminal.press('C-u');
  await terminal.waitUntilAbsent('mistyped');
  await hosts.submitTurn(terminal, 'claude', 'retyped');
  expect(hosts.countAll('claude', ['mistyped', 'partner-one'])).toEqual([0, 1]);

  await hosts.sendPrompt('codex', 'partner-two');
  await terminal.submit('/rewind');
  await terminal.waitFor('(current)');
  terminal.press('Up');
  await terminal.waitFor(/❯ retyped[\s\S]*\n {3,}\(current\)/);
  terminal.press('Enter');
  await terminal.waitFor('Restore conversation');
  terminal.press('Enter');
  await terminal.waitUntilAbsent(/reply:RETYPED|Restore conversation/);
  await terminal.waitFor(/─\n❯\sretyped/);
  terminal.press('C-u');
  await terminal.waitUntilAbsent('retyped');
  await vi.waitFor(
    async () => expect((await hosts.ccx(['diff', hosts.ids.codex])).stdout).toMatch(/rewound/i),
    WAIT_OPTIONS,
  );
  await hosts.sendPrompt('codex', 'partner-three');
  expect(hosts.model.getLastRequest('codex').latest).toMatch(/rewound .* past 1 request.*\n> - retyped/);
  await hosts.submitTurn(terminal, 'claude', 'after-rewind');
  expect(hosts.countAll('claude', ['retyped', 'partner-one', 'partner-two'])).toEqual([0, 1, 1]);
  await hosts.submitTurn(terminal, 'claude', 'one-more');
  expect(hosts.countOccurrences('claude', 'partner-one')).toBe(1);
});

test('in Claude Code, the link follows /clear, /branch and --fork-session in its own window only', async () => {
  const hosts = await createHosts();
  await hosts.sendPrompt('codex', 'partner-one');
  const [terminal, other] = await Promise.all([hosts.openClaude(['--resume', hosts.ids.claude]), hosts.openClaude()]);
  await hosts.submitTurn(terminal, 'claude', 'before-clear');
  await hosts.submitTurn(other, 'claude', 'other-window');
  await other.submit('/clear');
  await other.waitUntilAbsent('reply:OTHER-WINDOW');
  await hosts.submitTurn(other, 'claude', 'still-other-window');
  expect(await hosts.readLinkedId('claude')).toBe(hosts.ids.claude);

  await hosts.sendPrompt('codex', 'partner-two');
  await hosts.submitTurn(terminal, 'claude', 'last-before-clear');
  await hosts.sendPrompt('codex', 'partner-three');
  await terminal.submit('/clear');
  await terminal.waitFor(LINK_MOVED);
  await hosts.submitTurn(terminal, 'claude', 'after-clear');
  expect(hosts.countAll('claude', ['partner-one', 'partner-two', 'partner-three'])).toEqual([0, 0, 1]);

  const clearedId = await hosts.readLinkedId('claude');
  await terminal.submit('/clear');
  await vi.waitFor(async () => expect(await hosts.readLinkedId('claude')).not.toBe(clearedId), WAIT_OPTIONS);
  await terminal.waitFor(LINK_MOVED);
  await hosts.sendPrompt('codex', 'partner-four');
  await hosts.submitTurn(terminal, 'claude', 'before-branch');
  await terminal.submit('/branch');
  await terminal.waitFor('Branched session');
  await hosts.submitTurn(terminal, 'claude', 'in-branch');
  expect(hosts.countAll('claude', ['partner-three', 'partner-four'])).toEqual([0, 1]);
  await terminal.submit('/exit');
  await terminal.waitForExit();

  await hosts.sendPrompt('codex', 'partner-five');
  const fork = await hosts.askClaude('in-fork', {
    resume: await hosts.readLinkedId('claude'),
    args: ['--fork-session'],
  });
  expect(hosts.countAll('claude', ['partner-four', 'partner-five'])).toEqual([1, 1]);
  expect(await hosts.readLinkedId('claude')).toBe(fork.id);
  await hosts.sendPrompt('codex', 'partner-six');
  const prompts = [
    'last-before-clear',
    'after-clear',
    'before-branch',
    'in-branch',
    'in-fork',
    'other-window',
    'rewound',
  ];
  expect(hosts.countAll('codex', prompts)).toEqual([1, 1, 1, 1, 1, 0, 0]);
});

test('in Codex, the link follows /clear, /fork and /new in its own window only', async () => {
  const hosts = await createHosts();
  await hosts.sendPrompt('claude', 'partner-one');
  // By default one daemon serves every window, which makes them hard to tell apart.
  onTestFinished(() => hosts.codex(['app-server', 'daemon', 'stop']));
  const openCodex = async (...args) => {
    const opened = openTerminal(hosts, ['codex', ...args]);
    await opened.waitFor(CODEX_READY);
    return opened;
  };
  const terminal = await openCodex('resume', hosts.ids.codex);
  const other = await openCodex();
  await hosts.submitTurn(terminal, 'codex', 'before-clear');
  await hosts.submitTurn(other, 'codex', 'other-window');
  await other.submit('/clear');
  await other.waitUntilAbsent('reply:OTHER-WINDOW');
  await other.waitFor(CODEX_READY);
  await hosts.submitTurn(other, 'codex', 'still-other-window');
  expect(await hosts.readLinkedId('codex')).toBe(hosts.ids.codex);

  await terminal.submit('/clear');
  await terminal.waitUntilAbsent('reply:BEFORE-CLEAR');
  await terminal.waitFor(CODEX_READY);
  const clearedScreen = await hosts.submitTurn(terminal, 'codex', 'after-clear');
  expect(clearedScreen).toMatch(LINK_MOVED);
  expect(hosts.countOccurrences('codex', 'partner-one')).toBe(0);

  for (const [command, question] of [
    ['fork', 'forked conversation'],
    ['new', 'new conversation'],
  ]) {
    await hosts.sendPrompt('claude', `partner-before-${command}`);
    const previousId = await hosts.readLinkedId('codex');
    await terminal.submit(`/${command}`);
    await terminal.waitFor(`Where should the ${question} run?`);
    terminal.press('Enter');
    await terminal.waitFor(CODEX_READY);
    await hosts.submitTurn(terminal, 'codex', `after-${command}`);
    expect(await hosts.readLinkedId('codex')).not.toBe(previousId);
    expect(hosts.countAll('codex', [`partner-before-${command}`, 'partner-one'])).toEqual([1, 0]);
  }
  await hosts.sendPrompt('claude', 'partner-last');
  const prompts = ['before-clear', 'after-clear', 'after-fork', 'after-new', 'other-window', 'rewound'];
  expect(hosts.countAll('claude', prompts)).toEqual([1, 1, 1, 1, 0, 0]);
});
