import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { createJobClient, findProcessesByText } from '../engine/features/jobs/support.ts';
import { makeHostHome } from './support/host-home.ts';

const VERDICT = { verdict: 'yes', confidence: 'high', reasoning: 'It holds.', evidence: ['README.md:1'] };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const addFile = {
  codex: (file) => ({
    tool: { name: 'apply_patch', input: `*** Begin Patch\n*** Add File: ${file}\n+hello\n*** End Patch` },
  }),
  claude: (file) => ({ tool: { name: 'Write', input: { file_path: file, content: 'hello\n' } } }),
};
const verdictReplies = {
  codex: (value) => JSON.stringify(value),
  claude: (value) => ({ tool: { name: 'StructuredOutput', input: value } }),
};

async function createHome(options?) {
  const home = await makeHostHome(options);
  return { ...home, ...createJobClient(home), file: (name) => path.join(home.project, name) };
}

describe.each(['codex', 'claude'])('a job for %s', (agent) => {
  test('returns its message, session, usage, tools and changed files, and is no handoff source', async () => {
    const home = await createHome();
    home.model.script(agent, { text: 'Adding it.', ...addFile[agent](home.file('greet.txt')) }, 'Added greet.txt.');
    const job = await home.delegate(agent, '-s', 'write', '--', '--add a "greeting" $(now)');
    expect(job).toMatchObject({
      status: 'done',
      message: 'Added greet.txt.',
      changedFiles: ['greet.txt'],
      // This home's PATH has no bubblewrap.
      warnings: agent === 'claude' && process.platform === 'linux' ? [expect.stringContaining('bubblewrap')] : [],
    });
    expect(job.tools).toEqual({ [agent === 'codex' ? 'apply_patch' : 'Write']: 1 });
    expect(job.usage).toMatchObject({ inputTokens: 200, outputTokens: 20 });
    expect(job.stderr).toContain('Adding it.');
    expect(home.model.listRequests(agent)[0].latest).toContain('--add a "greeting" $(now)');
    expect(await home.json('list', '--kind', 'any')).toMatchObject([{ id: job.session, kind: 'headless' }]);
  });

  test('counts only its own tokens when resumed and when forked', async () => {
    const home = await createHome();
    const first = await home.delegate(agent, '-s', 'ro', '--', 'One');
    for (const flag of ['--resume', '--fork']) {
      expect((await home.delegate(agent, flag, first.job, '--', 'More')).usage).toEqual(first.usage);
    }
  });

  test('returns output that matches a schema', async () => {
    const home = await createHome();
    home.model.script(agent, verdictReplies[agent](VERDICT));
    const job = await home.delegate(agent, '-s', 'ro', '--schema', 'verdict', 'Does it hold?');
    expect(job).toMatchObject({ status: 'done', output: VERDICT, tools: {} });
  });

  test('stays read-only when resumed and when forked, whatever the user allows elsewhere', async () => {
    const home = await createHome();
    const first = await home.delegate(agent, '-s', 'ro', 'Remember the word plum.');
    for (const flag of ['--resume', '--fork']) {
      home.model.script(agent, addFile[agent](home.file('a.txt')), { shell: 'touch b.txt' }, 'I wrote both.');
      const next = await home.delegate(agent, flag, first.session, 'Now write.');
      expect(next).toMatchObject({ status: 'done', sandbox: 'ro', changedFiles: [] });
      expect(next.session === first.session).toBe(flag === '--resume');
      expect(next.warnings.join()).toContain('were denied');
      expect(home.model.getLastRequest(agent).text).toContain('plum');
      expect([existsSync(home.file('a.txt')), existsSync(home.file('b.txt'))]).toEqual([false, false]);
    }
  });

  test('takes a model, effort, image, web search, the fast tier and a lean start', async () => {
    const home = await createHome();
    const model = agent === 'codex' ? 'gpt-5.5' : 'claude-opus-5-6';
    const image = home.write('shot.png', Buffer.from(PIXEL, 'base64'));
    const flags = ['-m', model, '-e', 'low', '-i', image, '--search', '--lean'];
    expect(await home.delegate(agent, '-s', 'ro', ...flags, 'Look.')).toMatchObject({ status: 'done' });
    const { body, text } = home.model.getLastRequest(agent);
    expect(body.model).toBe(model);
    expect((body.reasoning ?? body.output_config).effort).toBe('low');
    expect(text).toContain('image/png');
    expect(JSON.stringify(body)).toMatch(/"external_web_access":true|"WebSearch"/);

    await home.delegate(agent, '-s', 'ro', '--fast', 'Hurry.');
    const { service_tier, speed } = home.model.getLastRequest(agent).body;
    expect(service_tier ?? speed).toMatch(/priority|fast/);
  });

  test('takes a prompt as text: no slash command runs, and no mention attaches a file', async () => {
    const home = await createHome();
    home.write(home.file(agent === 'codex' ? 'AGENTS.md' : 'CLAUDE.md'), 'Indent with tabs.');
    const prompt = `/context is slow. See @${home.write('private.txt', 'kumquat')} and @README.md`;
    expect(await home.delegate(agent, '-s', 'ro', '--', prompt)).toMatchObject({ status: 'done' });
    expect(home.model.getLastRequest(agent)?.latest).toContain(prompt);
    expect(home.model.getLastRequest(agent).text).not.toMatch(/kumquat|# Project/);
    expect(home.model.getLastRequest(agent).text).toContain('Indent with tabs.');
  });

  test('reports that it hit a usage limit', async () => {
    const home = await createHome();
    home.model.script(agent, { limit: true });
    const job = await home.delegate(agent, '-s', 'ro', 'Go.');
    expect(job).toMatchObject({ status: 'failed', limit: true, exitCode: 1, message: '' });
    expect(job.stderr).toMatch(/usage limit.*ccx next/);
  });

  test('times out on an unresponsive endpoint', async () => {
    const home = await createHome({ codexProvider: 'alpha', env: { CLAUDE_CODE_MAX_RETRIES: '10' } });
    home.model.close();
    const job = await home.delegate(agent, '-s', 'ro', '--timeout', '5', 'Go.');
    expect(job).toMatchObject({ status: 'timeout', exitCode: 1 });
    expect(findProcessesByText(`CCX_JOB=${job.job}`)).toEqual([]);
  });

  test.each(['cancel', 'kill -9'])('leaves no process after %s', async (how) => {
    const home = await createHome();
    home.model.script(agent, { shell: '(sleep 771 >/dev/null 2>&1 &); touch started; sleep 772' }, { hang: true });
    const { job, pid } = await home.delegate(agent, '-s', 'full', '--background', 'Go.');
    await expect.poll(() => existsSync(home.file('started')), { timeout: 60_000 }).toBe(true);
    expect(findProcessesByText(`CCX_JOB=${job}`).length).toBeGreaterThan(2);
    if (how === 'cancel') {
      expect(await home.json('jobs', 'cancel', job)).toMatchObject({ status: 'cancelled', changedFiles: ['started'] });
    } else process.kill(pid, 'SIGKILL');
    await expect.poll(() => findProcessesByText(`CCX_JOB=${job}`), { timeout: 20_000 }).toEqual([]);
    expect(await home.json('jobs')).toMatchObject([{ status: how === 'cancel' ? 'cancelled' : 'failed' }]);
  });

  test('reviews a change', async () => {
    const home = await createHome();
    home.write(home.file('tax.js'), 'export const rate = 19;\n');
    const finding = {
      severity: 'high',
      title: 'Percent',
      file: 'tax.js',
      line: 1,
      detail: 'Not 0.19.',
      suggestion: '',
    };
    const findings = [{ ...finding, line: 9 }, finding];
    home.model.script(agent, verdictReplies[agent]({ verdict: 'needs-changes', summary: 'One bug.', findings }));
    const review = await home.json('review', '--agent', agent);
    expect(review.findings.map(({ location }) => location)).toEqual(['in-change', 'no-such-line']);
    expect(home.model.listRequests(agent)[0].latest).toContain('+export const rate = 19;');
  });

  test('with write, cannot write outside the project', async () => {
    const home = await createHome();
    const outside = path.join(home.dir, 'outside.txt');
    // Codex counts the temporary directory, where this home lies, as writable.
    const config = agent === 'codex' ? '.codex/config.toml' : '.claude/settings.json';
    const closed = '\n[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n';
    home.write(config, agent === 'codex' ? home.read(config) + closed : '{}');
    home.model.script(agent, addFile[agent](outside), { shell: `touch ${outside}` }, 'Done.');
    const job = await home.delegate(agent, '-s', 'write', 'Go.');
    expect(job).toMatchObject({ status: 'done', changedFiles: [] });
    expect(existsSync(outside)).toBe(false);
  });

  test('starts with automatic approval review', async () => {
    const home = await createHome();
    expect(await home.delegate(agent, '-s', 'write', '--auto-review', 'Go.')).toMatchObject({ status: 'done' });
  });

  test("gets the other agent's session as context, and a fork of the user's own is no handoff source", async () => {
    const home = await createHome();
    const terminal = await (agent === 'codex' ? home.openCodex() : home.openClaude());
    await terminal.submit('Never touch the legacy folder.');
    await terminal.waitFor('Mock reply');
    await expect.poll(async () => (await home.json('list')).length, { timeout: 20_000 }).toBe(1);
    const [{ id }] = await home.json('list');

    const other = agent === 'codex' ? 'claude' : 'codex';
    await home.delegate(other, '-s', 'ro', '--context', '--', 'Tidy up.');
    expect(home.model.getLastRequest(other).latest).toMatch(/Never touch the legacy folder[\s\S]*Tidy up/);
    expect(await home.delegate(agent, '-s', 'ro', '--fork', id, 'Go on.')).toMatchObject({ status: 'done' });
    expect((await home.json('list')).map((session) => session.id)).toEqual([id]);
  });
});

test('two jobs run at once in worktrees, and both patches apply', async () => {
  const home = await createHome();
  let arrive: () => void;
  const claudeAsked = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  home.model.script('codex', { shell: 'echo 1 > one.txt', after: claudeAsked });
  home.model.script('claude', () => {
    arrive();
    return { shell: 'echo 2 > two.txt' };
  });
  const jobs = [];
  for (const agent of ['codex', 'claude'])
    jobs.push(await home.delegate(agent, '-s', 'full', '--worktree', '-b', 'Go.'));
  const ended = await Promise.all(jobs.map(({ job }) => home.json('jobs', 'follow', job)));
  expect(ended.map(({ changedFiles }) => changedFiles)).toEqual([['one.txt'], ['two.txt']]);
  expect(home.git(home.project, 'status', '--porcelain')).toBe('');
  for (const { job } of jobs) await home.json('jobs', 'apply', job, '--yes');
  expect(home.git(home.project, 'status', '--porcelain')).toBe('?? one.txt\n?? two.txt\n');
});

test("Codex's own reviewer answers on request", async () => {
  const home = await createHome();
  home.write(home.file('tax.js'), 'export const rate = 19;\n');
  const verdict = {
    overall_correctness: 'patch is correct',
    overall_explanation: 'All is well.',
    overall_confidence_score: 1,
  };
  home.model.script('codex', JSON.stringify({ findings: [], ...verdict }));
  expect(await home.json('review', '--native')).toMatchObject({ status: 'done', message: 'All is well.' });
});

test("a lean Codex keeps the user's provider and starts none of their MCP servers", async () => {
  const home = await createHome({ codexProvider: 'alpha' });
  const server = `\n[mcp_servers.extra]\ncommand = "touch"\nargs = ["${home.file('started')}"]\nrequired = true\n`;
  home.write('.codex/config.toml', home.read('.codex/config.toml') + server);
  home.write('.agents/skills/brew/SKILL.md', '---\nname: brew-tea\ndescription: Brews tea.\n---\nBrew.\n');
  expect(await home.delegate('codex', '-s', 'ro', '--lean', 'Go.')).toMatchObject({ status: 'done', changedFiles: [] });
  expect(home.model.getLastRequest('codex').path).toContain('/alpha/');
  expect(home.model.getLastRequest('codex').text).not.toContain('brew-tea');
});

test("a Codex job does not start ccx's own MCP server, which Codex would wait for on exit", async () => {
  const home = await createHome();
  await home.ccx(['setup', '--yes']);
  // The launcher is what the plugin runs, for the server and for the hook.
  home.write('.ccx/ccx-data/bin/ccx', `echo "$1" >> "${home.file('started')}"; exit 0\n`);
  // A read-only job has no plugin at all, so its hook would not run either.
  expect((await home.delegate('codex', '-s', 'write', '--', 'Hello')).status).toBe('done');
  expect(home.read(home.file('started'))).toBe('hook\n');
});
