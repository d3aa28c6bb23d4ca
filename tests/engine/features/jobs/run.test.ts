import path from 'node:path';
import { expect, test } from 'vitest';
import { buildReplyScript, createHomeWithCodex } from './fake-agent.ts';

const VERDICT = { verdict: 'no', confidence: 'low', reasoning: 'r', evidence: [] };
const openInput = () => ({ input: undefined, stdin: 'pipe' });

test('the prompt is sent on stdin, an open stdin does not block, and large stderr output is drained', async () => {
  const home = createHomeWithCodex(`process.stderr.write('noise\\n'.repeat(100000), () => done('Fine.'))`, {
    CLAUDECODE: '1',
  });
  const prompt = '--last "$(id)"\nsecond line';
  const { stdout, exitCode } = await home.ccx(['delegate', 'codex', '-s', 'ro', '--', prompt], openInput());
  expect([stdout, exitCode]).toEqual(['Fine.', 0]);
  const [{ args, env, prompt: received }] = home.calls();
  expect(received).toBe(prompt);
  expect(args.join(' ')).not.toMatch(/second line|bypass|--model/);
  expect([env.CCX_DELEGATED, env.CLAUDECODE]).toEqual(['1', undefined]);
});

test('a piped prompt is read, and a silent pipe is a usage error', async () => {
  const home = createHomeWithCodex();
  const long = '中'.repeat(100_000);
  await home.ccx(['delegate', 'codex', '-s', 'ro'], { input: `\ufeff${long}` });
  expect(home.calls()[0].prompt).toBe(long);
  expect(await home.ccx(['delegate', 'codex', '-s', 'ro'], openInput())).toMatchObject({ exitCode: 2 });
});

test.each([
  [['go'], 2, '--sandbox'],
  [['-s', 'yolo', 'go'], 2, 'ro, write, full'],
  [['-s', 'ro', '--auto-review', 'go'], 2, '--sandbox write'],
  [['-s', 'ro', '--image', 'none.png', 'go'], 1, 'no file'],
  [['-s', 'ro', '--image', 'README.md', 'go'], 1, 'README.md is not one'],
  [['-s', 'ro', '--profile', 'bee', 'go'], 1, 'bee.config.toml'],
  [['-s', 'ro', '--schema', 'README.md', 'go'], 1, 'not a JSON object'],
  [['-s', 'ro', '--schema', 'verdikt', 'go'], 1, 'task-report'],
  [['-s', 'ro', '--resume', 'some-thread-name', 'go'], 1, 'No job or Codex session'],
])('rejects %j before starting the agent', async (args, exitCode, cause) => {
  const home = createHomeWithCodex();
  expect(await home.ccx(['delegate', 'codex', ...args])).toMatchObject({
    exitCode,
    stderr: expect.stringContaining(cause),
  });
  expect(home.calls()).toEqual([]);
});

test('a job cannot delegate', async () => {
  const home = createHomeWithCodex('done()', { CCX_DELEGATED: '1' });
  expect((await home.ccx(['delegate', 'codex', '-s', 'ro', 'go'])).stderr).toContain('cannot delegate');
});

test('reads the model from a flag, then the environment, then the config', async () => {
  const home = createHomeWithCodex('done()', { CCX_CODEX_MODEL: 'from-env' });
  home.write('.ccx/config.toml', '[delegate]\ncodex_model = "from-config"\ncodex_effort = "high"\n');
  const runDryRun = (...flags) => home.codex('-s', 'ro', '--dry-run', ...flags, 'go');
  expect(await runDryRun()).toMatchObject({ model: 'from-env', effort: 'high' });
  expect(await runDryRun('-m', 'from-flag')).toMatchObject({ model: 'from-flag' });
  await home.codex('-s', 'ro', '--local', 'ollama', 'go');
  expect(home.calls()).toHaveLength(1);
  expect(home.calls()[0].args.join(' ')).toMatch(/^(?!.*--model).*--oss --local-provider=ollama/);
});

test('a named account runs without an exported key, in the background too, and is inherited on resume', async () => {
  const home = createHomeWithCodex('done()', { CODEX_API_KEY: 'made-up' });
  await home.ccx(['account', 'add', 'work', '--agent', 'codex', '--no-login', '--yes']);
  const { job } = await home.codex('-s', 'ro', '--account', 'work', '--background', 'one');
  await home.json('jobs', 'follow', job);
  expect(await home.codex('--resume', job, 'two')).toMatchObject({ account: 'work' });
  const environments = home
    .calls()
    .filter(({ args }) => args[0] === 'exec')
    .map(({ env }) => [env.CODEX_API_KEY, env.CODEX_HOME]);
  expect(environments).toEqual(Array(2).fill([undefined, expect.stringContaining('work')]));
});

test('resumes by id, restating the sandbox and the model', async () => {
  const home = createHomeWithCodex();
  const first = await home.codex('-s', 'ro', '-m', 'mini', 'one');
  await home.codex('-s', 'full', 'a newer job');
  expect(await home.codex('--resume', first.job, 'two')).toMatchObject({ session: first.session, sandbox: 'ro' });
  const line = home.calls()[2].args.join(' ');
  expect(line).toMatch(/--sandbox=read-only -c sandbox_mode="read-only" .*--model=mini resume/);
  expect(line).toContain(first.session);
});

test.each([
  ['exit 0 with no final event', `say('All done!')`, 'without a result'],
  ['a failed turn with exit 0', `emit({ type: 'turn.failed', error: { message: 'Bad gateway' } })`, 'Bad gateway'],
  [
    'an unknown flag',
    `console.error("error: unexpected argument '--x'\\nUsage: codex"); process.exit(2)`,
    'lacks a flag',
  ],
  [
    'a progress message that matches the schema',
    `say(${JSON.stringify(JSON.stringify(VERDICT))}); done('Sorry.')`,
    'not a JSON object',
  ],
  ['a reply that violates the schema', buildReplyScript({ ...VERDICT, verdict: 'maybe' }), 'reply/verdict'],
])('%s is a failure', async (_, script, cause) => {
  const job = await createHomeWithCodex(script).codex('-s', 'ro', '--schema', 'verdict', 'go');
  expect(job).toMatchObject({ status: 'failed', exitCode: 1, output: null, stderr: expect.stringContaining(cause) });
});

test("a user's non-strict schema is sent as strict, and secrets in the reply are redacted", async () => {
  const home = createHomeWithCodex(buildReplyScript({ name: `sk-ant-api03-${'Ab1'.repeat(20)}`, tags: [{ id: 1 }] }));
  const tags = { type: 'array', items: { type: 'object', properties: { id: { type: 'integer' } } } };
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    properties: { name: { type: 'string' }, tags },
  };
  const job = await home.codex(
    '-s',
    'ro',
    '--schema',
    home.write('s.json', `\ufeff${JSON.stringify(schema)}\r\n`),
    'go',
  );
  expect(job.output).toEqual({ name: expect.stringContaining('[redacted'), tags: [{ id: 1 }] });
  const sent = JSON.parse(home.read(`.ccx/ccx-data/jobs/${job.job}/schema.json`));
  expect(sent.properties.tags.items).toMatchObject({ required: ['id'], additionalProperties: false });
  expect(JSON.stringify(job) + home.read(`.ccx/ccx-data/jobs/${job.job}/log.jsonl`)).not.toContain('Ab1Ab1');
});

test('lists what changed on disk, not what was dirty before or only claimed', async () => {
  const claim = { id: 'p', type: 'file_change', changes: [{ path: '../claimed.txt' }, { path: '../out/ignored.txt' }] };
  const home = createHomeWithCodex(`
    sh('echo more >> ../edited.txt; rm ../README.md; echo x > "新 file.txt"; echo x > ../out/ignored.txt; echo x > ../committed.txt');
    sh('git add ../committed.txt ../dirty.txt; git -c user.name=a -c user.email=a@b.invalid commit -qm x');
    emit({ type: 'item.completed', item: ${JSON.stringify(claim)} });
    done();`);
  for (const name of ['dirty.txt', 'edited.txt', 'claimed.txt', 'out/old.txt', 'src/old.txt'])
    home.write(home.file(name), 'x\n');
  home.write(home.file('.gitignore'), 'out\n');
  const { changedFiles } = await home.codex('-s', 'write', '--cwd', 'src', 'go');
  expect(changedFiles).toEqual(['README.md', 'committed.txt', 'edited.txt', 'out/ignored.txt', 'src/新 file.txt']);
});

test('lists changes outside git too', async () => {
  const home = createHomeWithCodex(`sh('rm gone.txt; mkdir a; echo x > a/new.txt'); done()`);
  for (const name of ['kept.txt', 'gone.txt']) home.write(`plain/${name}`, 'x');
  const job = await home.codex('-s', 'write', '--cwd', path.join(home.dir, 'plain'), 'go');
  expect(job.changedFiles).toEqual(['a/new.txt', 'gone.txt']);
});
