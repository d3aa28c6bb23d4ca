import { describe, expect, test, vi } from 'vitest';
import { findSession } from '../../src/engine/core/sessions/find.ts';
import { createLinkedHosts } from './support/linked-hosts.ts';

const WAIT_OPTIONS = { timeout: 60_000 };
const AGENTS = ['codex', 'claude'];

test('in ten round trips, each turn reaches the other model exactly once', async () => {
  const hosts = await createLinkedHosts();
  const sentPrompts = [];
  for (let round = 0; round < 10; round += 1) {
    for (const agent of AGENTS) {
      const [request, reply] = [`${agent}-request-${round}`, `${agent}-reply-${round}`];
      hosts.model.script(agent, reply);
      await hosts.sendPrompt(agent, request);
      expect(sentPrompts.filter((text) => hosts.countOccurrences(agent, text) !== 1)).toEqual([]);
      sentPrompts.push(request, reply);
    }
  }
  expect(await hosts.json('links')).toMatchObject([{ undelivered: { toClaude: 0, toCodex: 1 } }]);
});

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s', (from, to) => {
  test('a long backlog in Chinese arrives untruncated', async () => {
    const hosts = await createLinkedHosts();
    const lines = Array.from({ length: 900 }, (_, index) => `第${index}条：请把第${index * 7}列改名，并更新调用方。😀`);
    hosts.model.script(from, lines.join('\n'));
    await hosts.sendPrompt(from, lines.toReversed().join('\n'));
    await hosts.sendPrompt(to, 'go on');
    const [update] = /<ccx-update[\s\S]*<\/ccx-update>/.exec(hosts.model.getLastRequest(to).latest);
    expect(Buffer.byteLength(update)).toBeGreaterThan(to === 'claude' ? 12_000 : 7000);
    expect(update).not.toMatch(/persisted-output|truncated|hook_outputs/);
  });

  test('a receiver that compacts automatically gets one recap, and its summary is not synced', async () => {
    const hosts = await createLinkedHosts({ codexProvider: 'alpha' });
    await hosts.sendPrompt(from, 'never-touch-billing');
    hosts.model.script(to, { text: 'Full', inputTokens: 990_000 }, '<summary>the-summary</summary>');
    await hosts.sendPrompt(to, 'fill the context');
    await hosts.sendPrompt(to, 'this one compacts');
    const getCounts = () =>
      ['the-summary', '## Recap', 'never-touch-billing'].map((text) => hosts.countOccurrences(to, text));
    expect(getCounts()).toEqual([1, 1, 1]);
    await hosts.sendPrompt(to, 'and one more');
    expect(getCounts()).toEqual([1, 1, 1]);
    await hosts.sendPrompt(from, 'back again');
    expect(['the-summary', 'this one compacts', 'rewound'].map((text) => hosts.countOccurrences(from, text))).toEqual([
      0, 1, 0,
    ]);
  });
});

test('a transcript that moves to a worktree is followed, and both branches are stated', async () => {
  const hosts = await createLinkedHosts();
  const getCurrentPath = () => findSession(hosts.ctx, 'claude', hosts.ids.claude).path;
  const before = getCurrentPath();
  await hosts.sendPrompt('codex', 'work-one');
  hosts.model.script('claude', { tool: { name: 'EnterWorktree', input: { name: 'tax' } } });
  await hosts.sendPrompt('claude', 'use-a-worktree', { args: ['--allowedTools', 'EnterWorktree'] });
  expect(getCurrentPath()).not.toBe(before);
  await hosts.sendPrompt('codex', 'work-two');
  expect(hosts.model.getLastRequest('codex').latest).toMatch(
    /worktrees\/tax on branch \S*tax; you work in .*shop on branch main/,
  );
  await hosts.sendPrompt('claude', 'go on');
  expect(['work-one', 'work-two'].map((text) => hosts.countOccurrences('claude', text))).toEqual([1, 1]);
});

test('a provider switch and its rollback repeat nothing', async () => {
  const hosts = await createLinkedHosts({ codexProvider: 'alpha' });
  const sentPrompts = [];
  for (const command of [['links'], ['provider', 'switch', 'openai', '--yes'], ['rollback', '--yes']]) {
    await hosts.json(...command);
    for (const agent of ['claude', 'codex']) {
      await hosts.sendPrompt(agent, `${agent}-after-${command[0]}`);
      sentPrompts.push(`${agent}-after-${command[0]}`);
      expect(sentPrompts.filter((text) => hosts.countOccurrences(agent, text) !== 1)).toEqual([]);
    }
  }
});

test('two messages queued behind a Claude turn produce one update in total', async () => {
  const hosts = await createLinkedHosts();
  const terminal = await hosts.openClaude(['--resume', hosts.ids.claude]);
  let release;
  hosts.model.script('claude', { shell: 'true', after: new Promise((resolve) => (release = resolve)) }, 'All done');
  await terminal.submit('a slow turn');
  await vi.waitFor(() => expect(hosts.countOccurrences('claude', 'a slow turn')).toBe(1), WAIT_OPTIONS);
  await hosts.sendPrompt('codex', 'work-one');
  for (const message of ['first aside', 'second aside']) {
    await terminal.submit(message);
    await terminal.waitFor(new RegExp(`${message}[\\s\\S]*queued messages`));
  }
  release();
  expect(await terminal.waitFor('All done')).toContain('ccx: added 1 turn from Codex');
  expect([hosts.countOccurrences('claude', 'second aside'), hosts.countOccurrences('claude', 'work-one')]).toEqual([
    1, 1,
  ]);
});

test('at its limit Claude hands off with no model call, and a repeat finds nothing new', async () => {
  const hosts = await createLinkedHosts();
  const terminal = await hosts.openClaude();
  hosts.model.script('claude', { limit: true });
  await terminal.submit('the big task');
  await terminal.waitFor(/hit your .*limit/);
  const requests = hosts.model.requests.length;
  await terminal.submit('/ccx:to-codex --note mind the cache');
  await terminal.waitFor('To go back');
  await terminal.window(1).waitFor('the big task');
  await terminal.submit('/to-codex --no-open');
  await terminal.waitFor(/nothing new/i);
  await terminal.submit('/ccx:unlink now');
  await terminal.waitFor('ccx rollback');
  expect(hosts.model.requests).toHaveLength(requests);
});

test('at its limit Codex hands off with no model call, and shows the notice of the next update', async () => {
  const hosts = await createLinkedHosts();
  // Codex runs `!` commands in a login shell, which starts from the system's PATH.
  hosts.write('.profile', `export PATH='${hosts.env.PATH}'\n`);
  const terminal = await hosts.openCodex();
  hosts.model.script('codex', { limit: true });
  await terminal.submit('the big task');
  await terminal.waitFor(/hit your .*limit[\s\S]*Mock title/);
  const requests = hosts.model.requests.length;
  await terminal.submit('!ccx to claude --no-open');
  await terminal.waitFor('--resume');
  expect(hosts.model.requests).toHaveLength(requests);

  const [link] = await hosts.json('links');
  expect(link.undelivered).toEqual({ toClaude: 0, toCodex: 0 });
  await hosts.askClaude('claude-took-over', { resume: link.claude });
  await terminal.submit('back again');
  await terminal.waitFor('ccx: added 1 turn from Claude Code');
  await vi.waitFor(() => expect(hosts.countOccurrences('codex', 'claude-took-over')).toBe(1), WAIT_OPTIONS);
});

test('Claude is told to wait when it resumes automatically after Codex took over', async () => {
  const hosts = await createLinkedHosts();
  const terminal = await hosts.openClaude(['--resume', hosts.ids.claude]);
  hosts.model.script('claude', { limit: true, usage: { resetsAt: Date.now() + 20_000 } }, 'Waiting for you');
  await terminal.submit('the big task');
  await terminal.waitFor(/hit your .*limit/);
  await hosts.sendPrompt('codex', 'codex-took-over');
  await terminal.waitFor('Waiting for you', 180_000);
  expect(hosts.model.getLastRequest('claude').latest).toMatch(/STOP AND WAIT[\s\S]*codex-took-over/);
});

test.each(AGENTS)('two %s sessions receive each of their turns exactly once', async (agent) => {
  const hosts = await createLinkedHosts();
  const sendPrompt = (prompt, resume) => hosts.sendPrompt(agent, prompt, { resume });
  const sentPrompts = ['left-start', 'right-start'];
  const ids = await Array.fromAsync(sentPrompts, async (prompt) => (await sendPrompt(prompt)).id);
  await hosts.json('link', ...ids);
  for (let round = 0; round < 6; round += 1) {
    const [request, reply] = [`request-${round}`, `reply-${round}`];
    hosts.model.script(agent, reply);
    await sendPrompt(request, ids[round % 2]);
    expect(sentPrompts.map((text) => hosts.countOccurrences(agent, text))).toEqual(sentPrompts.map(() => 1));
    sentPrompts.push(request, reply);
  }
});
