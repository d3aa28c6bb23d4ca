import { expect, test } from 'vitest';
import { createLinkedHosts } from './support/linked-hosts.ts';

const TOOLS = {
  claude: (name, input = {}) => ({ tool: { name: `mcp__plugin_ccx_ccx__${name}`, input } }),
  codex: (name, input = {}) => ({ tool: { namespace: 'mcp__ccx', name, input } }),
  'codex in code mode': (name, input = {}) => ({
    tool: { name: 'exec', input: `text(await tools.mcp__ccx__${name}(${JSON.stringify(input)}))` },
  }),
};
const CLAUDE_ARGS = ['--allowedTools', 'mcp__plugin_ccx_ccx'];

test.each(Object.keys(TOOLS))('%s finds, links and pulls a session, and its hook does not repeat it', async (way) => {
  const hosts = await createLinkedHosts();
  const [agent, other] = way === 'claude' ? ['claude', 'codex'] : ['codex', 'claude'];
  const sendPrompt = (prompt) => hosts.sendPrompt(agent, prompt, { args: agent === 'claude' ? CLAUDE_ARGS : [] });
  const tool = TOOLS[way];
  hosts.model.script(other, 'partner-reply');
  const partner = await hosts.sendPrompt(other, 'Tax table', { resume: undefined });
  const results = [];
  const recordResultAndReply = (reply) => (request) => results.push(request.latest) && reply;
  hosts.model.script(
    agent,
    tool('search_sessions', { query: 'tax', agent: other }),
    recordResultAndReply(tool('link', { partner: partner.id })),
    recordResultAndReply(tool('pull')),
    recordResultAndReply('Caught up'),
  );
  await sendPrompt('continue the tax session');
  expect(results).toEqual([partner.id, 'Call pull', 'partner-reply'].map((text) => expect.stringContaining(text)));
  expect(await hosts.json('links')).toMatchObject([{ [agent]: hosts.ids[agent], [other]: partner.id }]);

  hosts.model.script(agent, tool('hand_off', { note: 'suspect-the-cache', new: true, open: false }), 'Handed off');
  await sendPrompt('hand it over');
  expect(hosts.countOccurrences(agent, 'partner-reply')).toBe(1);
  const [link] = await hosts.json('links');
  await hosts.sendPrompt(other, 'go on', { resume: link[other] });
  expect(hosts.model.getLastRequest(other).text).toMatch(/suspect-the-cache/);
  expect(hosts.countOccurrences(other, 'partner-reply')).toBe(1);
});

test('after /clear, a tool acts for the new Claude session', async () => {
  const hosts = await createLinkedHosts();
  const terminal = await hosts.openClaude(['--resume', hosts.ids.claude, ...CLAUDE_ARGS]);
  await terminal.submit('/clear');
  await terminal.waitUntilAbsent('The opening request');
  hosts.model.script('claude', 'Noted', TOOLS.claude('hand_off', { new: true, open: false }), 'Handed off');
  await terminal.submit('another task');
  await terminal.waitFor('Noted');
  await terminal.submit('hand it over');
  await terminal.waitFor('Handed off');
  const [link, ...otherLinks] = await hosts.json('links');
  expect(otherLinks).toEqual([]);
  expect(link.claude).not.toBe(hosts.ids.claude);
  expect(link.codex).not.toBe(hosts.ids.codex);
  expect((await hosts.json('show', link.codex)).markdown).toContain('another task');
});

test.each(['claude', 'codex'])('%s asks the user before link, also inside the skill', async (agent) => {
  const hosts = await createLinkedHosts();
  const isClaude = agent === 'claude';
  const partner = await hosts.sendPrompt(isClaude ? 'codex' : 'claude', 'Tax table', { resume: undefined });
  const terminal = await (isClaude
    ? hosts.openClaude()
    : hosts.openCodex(['-s', 'workspace-write', '-a', 'on-request']));
  hosts.model.script(agent, TOOLS[agent]('list_sessions'), TOOLS[agent]('link', { partner: partner.id }), 'Linked');
  await terminal.submit(isClaude ? '/ccx:from-codex tax' : 'continue the tax session');
  expect(await terminal.waitFor(/Do you want to proceed|Allow the ccx/)).toContain(partner.id);
});
