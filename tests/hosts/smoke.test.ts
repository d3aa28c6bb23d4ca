import { describe, expect, test } from 'vitest';
import { makeHostHome } from './support/host-home.ts';

describe.each([
  ['claude', 'askClaude', 'openClaude'],
  ['codex', 'askCodex', 'openCodex'],
])('the real %s against the mock', (agent, ask, open) => {
  test('runs a command, resumes, and stops at a usage limit', async () => {
    const home = await makeHostHome();
    home.model.script(agent, { shell: 'echo $((6 * 7))-from-the-shell' }, 'All done.', { limit: true });

    const first = await home[ask]('Work it out');
    expect(first.reply, first.stderr).toBe('All done.');
    expect(home.model.getLastRequest(agent).latest).toContain('42-from-the-shell');
    expect(home.model.getLastRequest(agent).token).toBe(agent === 'claude' ? 'claude-token-dev' : home.codexToken);

    const second = await home[ask]('And again', { resume: first.id });
    expect(second.exitCode).toBe(1);
    expect(second.stdout).toMatch(/hit your .*limit/);
    expect(home.model.getLastRequest(agent).text).toContain('Work it out');
    expect(home.model.getLastRequest(agent).latest).not.toContain('Work it out');
  });

  test('opens its interface with no question, and takes prompts and a compaction', async () => {
    const home = await makeHostHome();
    home.model.script(agent, 'First answer.', '<summary>So far, little.</summary>');
    const terminal = await home[open]();
    await terminal.submit('Say something');
    await terminal.waitFor('First answer.');
    // Codex refuses a compaction until the turn has ended.
    if (agent === 'codex') await terminal.waitFor('Worked for');
    await terminal.submit('/compact');
    await terminal.waitFor(/compacted/i);
    expect(home.model.listRequests(agent)).toHaveLength(2);
  });
});
