import { describe, expect, test, vi } from 'vitest';
import { findSession } from '../../src/engine/core/sessions/find.ts';
import { readSession } from '../../src/engine/core/sessions/read.ts';
import { createLinkedHosts } from './support/linked-hosts.ts';

const WAIT_OPTIONS = { timeout: 60_000 };

/** Abandons the last turn, and sends `prompt` in its place. */
async function rewindAndPrompt(hosts, agent, prompt) {
  if (agent === 'codex') {
    const threadId = hosts.ids.codex;
    await hosts.withCodex(async (call) => {
      const { thread } = await call('thread/resume', { threadId });
      await call('thread/revert', { threadId, beforeTurnId: thread.turns.at(-1).id });
    });
    return hosts.sendPrompt(agent, prompt);
  }
  const { events } = readSession(findSession(hosts.ctx, agent, hosts.ids.claude));
  const lastRetainedReply = events.filter(({ type }) => type === 'reply').at(-2);
  return hosts.sendPrompt(agent, prompt, { args: ['--resume-session-at', lastRetainedReply.id.slice(0, 36)] });
}

describe.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s', (from, to) => {
  test('a timeout, a killed hook, a blocked prompt and a 429 lose and repeat nothing', async () => {
    const hosts = await createLinkedHosts({ faulty: true });
    await hosts.sendPrompt(from, 'work-one');
    for (const fault of ['timeout', 'killed']) {
      hosts.injectFault(fault);
      await hosts.sendPrompt(to, `despite-${fault}`);
      expect([hosts.countOccurrences(to, `despite-${fault}`), hosts.countOccurrences(to, 'work-one')]).toEqual([1, 0]);
    }
    hosts.injectFault('blocked');
    await hosts.sendPrompt(to, 'never-sent');
    hosts.injectFault('');
    hosts.model.script(to, { limit: true });
    await hosts.sendPrompt(to, 'at-the-limit');
    await hosts.sendPrompt(to, 'after-the-reset');
    expect([hosts.countOccurrences(to, 'work-one'), hosts.countOccurrences(to, 'never-sent')]).toEqual([1, 0]);
    await hosts.sendPrompt(from, 'work-two');
    expect(['work-one', 'at-the-limit', 'never-sent'].map((text) => hosts.countOccurrences(from, text))).toEqual([
      1, 1, 0,
    ]);
  });

  test('both work at once, and one is killed in its turn', async () => {
    const hosts = await createLinkedHosts({ faulty: true });
    await hosts.sendPrompt(to, 'work-one');
    hosts.model.script(from, { text: 'halfway-there', shell: 'echo $$ > "$HOME/pid"; exec sleep 60' });
    const program = from === 'claude' ? ['-p', '--resume', hosts.ids.claude] : ['exec', 'resume', hosts.ids.codex];
    const running = hosts[from]([...program, 'long-job'], { detached: true });
    const shell = await vi.waitFor(() => Number(/\d+/.exec(hosts.read('pid'))[0]), WAIT_OPTIONS);
    await vi.waitFor(
      async () => expect((await hosts.ccx(['diff', hosts.ids[to]])).stdout).toContain('halfway'),
      WAIT_OPTIONS,
    );
    await hosts.sendPrompt(to, 'meanwhile');
    expect([hosts.countOccurrences(to, 'long-job'), hosts.countOccurrences(to, 'halfway-there')]).toEqual([1, 1]);

    process.kill(-running.pid, 'SIGKILL');
    await hosts.ctx.run(['sh', '-c', `kill -9 ${shell}`]);
    await running;
    await hosts.sendPrompt(from, 'after-the-kill');
    expect([hosts.countOccurrences(from, 'work-one'), hosts.countOccurrences(from, 'meanwhile')]).toEqual([1, 1]);
    await hosts.sendPrompt(to, 'at-last');
    expect(['long-job', 'halfway-there', 'after-the-kill'].map((text) => hosts.countOccurrences(to, text))).toEqual([
      1, 1, 1,
    ]);
    expect(hosts.countOccurrences(to, 'rewound')).toBe(0);
  });

  test('a rewind is reported to the partner, and an update that it removed is sent again', async () => {
    const hosts = await createLinkedHosts({ faulty: true });
    await hosts.sendPrompt(from, 'work-one');
    await hosts.sendPrompt(to, 'wrong-turn');
    await hosts.sendPrompt(from, 'work-two');
    await rewindAndPrompt(hosts, to, 'right-turn');
    await hosts.sendPrompt(to, 'go on');
    expect(['work-one', 'work-two', 'wrong-turn'].map((text) => hosts.countOccurrences(to, text))).toEqual([1, 1, 0]);
    await hosts.sendPrompt(from, 'work-three');
    expect(hosts.model.getLastRequest(from).latest).toMatch(
      /rewound .* past 1 request.*\n> - wrong-turn[\s\S]*right-turn/,
    );
    await hosts.sendPrompt(from, 'work-four');
    expect([hosts.countOccurrences(from, 'The user rewound'), hosts.countOccurrences(from, 'right-turn')]).toEqual([
      1, 1,
    ]);
  });
});
