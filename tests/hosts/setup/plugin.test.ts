import { expect, test, vi } from 'vitest';
import { findSession } from '../../../src/engine/core/sessions/find.ts';
import { getPackageRoot } from '../../../src/engine/platform/install.ts';
import { makeHostHome } from '../support/host-home.ts';
import { runJson } from './support.ts';

async function createHomeWithPlugin(options?) {
  const home = await makeHostHome(options);
  await runJson(home, 'setup', '--yes');
  return home;
}

test('Claude Code finds the marketplace and the plugin valid', async () => {
  const home = await makeHostHome();
  for (const directory of [getPackageRoot(), `${getPackageRoot()}/plugin`]) {
    const { exitCode, stdout } = await home.claude(['plugin', 'validate', '--strict', directory]);
    expect(exitCode, stdout).toBe(0);
  }
});

test('at a limit, /ccx:to-codex opens Codex on the task with no model call', async () => {
  const home = await createHomeWithPlugin();
  home.model.script('claude', { limit: true });
  const terminal = await home.openClaude();
  await terminal.submit('Fix the login redirect');
  await terminal.waitFor('limit');
  await terminal.submit('/ccx:to-codex --note mind the cookie');
  await terminal.waitFor('Opened in tmux');
  await terminal.window(1).waitFor('Fix the login redirect');
  expect(home.model.requests).toHaveLength(1);
  expect(await runJson(home, 'links')).toHaveLength(1);
});

test('at a limit, !ccx to claude opens Claude Code on the task with no model call', async () => {
  const home = await createHomeWithPlugin();
  home.model.script('codex', { limit: true });
  const terminal = await home.openCodex();
  await terminal.submit('Fix the login redirect');
  await terminal.waitFor('usage limit');
  await terminal.submit('!ccx to claude');
  await terminal.waitFor('Opened in tmux');
  await terminal.window(1).waitFor('Fix the login redirect');
  expect(home.model.requests).toHaveLength(1);
});

test("each agent is offered its own skills, and Codex's to-claude hands off with a note", async () => {
  const home = await createHomeWithPlugin();
  await home.askClaude('Hello');
  expect(home.model.getLastRequest('claude').text).toMatch(/ccx:from-codex/);
  expect(home.model.getLastRequest('claude').text).not.toMatch(/ccx:(to|from)-claude/);

  home.model.script('codex', {
    tool: { namespace: 'mcp__ccx', name: 'hand_off', input: { note: 'Suspect the cookie path' } },
  });
  await home.askCodex('Hand this over with $ccx:to-claude');
  expect(home.model.listRequests('codex')[0].text).toContain('Call the ccx tool `hand_off`');
  expect(home.model.getLastRequest('codex').text).not.toMatch(/ccx:(to|from)-codex/);
  const [link] = await runJson(home, 'links');
  await home.askClaude('Go on', { resume: link.claude });
  expect(home.model.getLastRequest('claude').text).toContain('Suspect the cookie path');
});

test("the steps of from-codex find another project's session by title, link it and pull its turns", async () => {
  const home = await createHomeWithPlugin({ projects: ['billing'] });
  const codex = await home.askCodex('Invoice rounding is off by a cent', { cwd: `${home.dir}/code/billing` });
  const call = (name, input) => ({ tool: { name: `mcp__plugin_ccx_ccx__${name}`, input } });
  const getSessionId = ({ text }) => /`session` set to `([\w-]{36})`/.exec(text)[1];
  home.model.script(
    'claude',
    // A real model never answers before Claude has written the new transcript.
    (request) => ({
      ...call('search_sessions', { query: 'invoice rounding', agent: 'codex' }),
      after: vi.waitUntil(() => findSession(home.ctx, 'claude', getSessionId(request)), 30_000),
    }),
    (request) =>
      call('link', {
        partner: request.latest.includes(codex.id.slice(0, 8)) ? codex.id : 'none',
        session: getSessionId(request),
      }),
    (request) => call('pull', { session: getSessionId(request) }),
  );
  // The user's approval of `link`, which the skill does not grant.
  const args = ['--allowedTools=mcp__plugin_ccx_ccx__link'];
  const claude = await home.askClaude('/ccx:from-codex invoice rounding', { args });
  const results = home.model
    .listRequests('claude')
    .slice(1)
    .map(({ latest }) => latest);
  expect(results.at(-1), results.join('\n')).toContain('off by a cent');
  expect(await runJson(home, 'links')).toMatchObject([{ claude: claude.id, codex: codex.id }]);
});
