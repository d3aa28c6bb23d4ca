import { existsSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { listJobs } from '../../../../src/engine/features/jobs/jobs.ts';
import { readLogTail } from '../../../../src/engine/features/jobs/log.ts';
import { recordJob } from '../../../../src/engine/features/jobs/record.ts';
import { getJobDirectory, writeJob } from '../../../../src/engine/features/jobs/store.ts';
import { createHomeWithCodex } from './fake-agent.ts';
import { filterRunningPids } from './support.ts';

// A child in its own session that ignores SIGTERM, and a daemon whose parent has exited.
const SPAWN_ORPHANS_SCRIPT = `
  const detachedChild = spawn('sh', ['-c', 'trap "" TERM; exec sleep 600'], { detached: true, stdio: 'inherit' });
  detachedChild.unref();
  const daemon = require('node:child_process').spawnSync('sh', ['-c', 'sleep 600 >/dev/null 2>&1 & echo $!'], { detached: true });
  say('pids ' + [process.pid, detachedChild.pid, Number(daemon.stdout)]);`;

const WAIT_OPTIONS = { timeout: 20_000 };
async function readOrphanPids(home) {
  const readFirstLogEntry = () => listJobs(home.ctx).flatMap(({ id }) => readLogTail(home.ctx, id))[0]?.text;
  return (await vi.waitUntil(readFirstLogEntry, WAIT_OPTIONS)).slice(5).split(',').map(Number);
}

test.concurrent.for([
  ['cancel', 'cancelled', (home, job) => home.json('jobs', 'cancel', job.id)],
  ['Ctrl-C', 'cancelled', (_, job) => process.kill(job.pid, 'SIGINT')],
  ['kill -9', 'failed', (_, job) => process.kill(job.pid, 'SIGKILL')],
])('%s leaves no process', async ([, status, stop], { expect }) => {
  const home = createHomeWithCodex(`${SPAWN_ORPHANS_SCRIPT} hang()`);
  const command = home.ccx(['delegate', 'codex', '-s', 'ro', 'go']);
  const pids = await readOrphanPids(home);
  expect(filterRunningPids(pids)).toHaveLength(3);
  await stop(home, listJobs(home.ctx)[0]);
  expect((await command).exitCode).not.toBe(0);
  expect(listJobs(home.ctx)).toMatchObject([{ status, session: expect.any(String) }]);
  await expect.poll(() => listJobs(home.ctx)[0].endedAt, WAIT_OPTIONS).toBeDefined();
  expect(filterRunningPids(pids)).toEqual([]);
});

test.concurrent.for([
  ['a timeout', 'hang()', '3', 'timeout'],
  ['a normal exit', 'done()', '60', 'done'],
  ['an agent that keeps running after its result', 'done(); hang()', '60', 'done'],
])('%s leaves no process', async ([, script, seconds, status], { expect }) => {
  const home = createHomeWithCodex(SPAWN_ORPHANS_SCRIPT + script);
  expect(await home.codex('-s', 'ro', '--timeout', seconds, 'go')).toMatchObject({ status });
  expect(filterRunningPids(await readOrphanPids(home))).toEqual([]);
});

test('a job with no runner is not running, even if its process id is in use', async () => {
  const home = createHomeWithCodex();
  const job = await recordJob(home.ctx, { agent: 'codex', title: 'Lost', cwd: home.project, message: '' });
  writeJob(home.ctx, { ...job, status: 'running', endedAt: undefined, pid: process.pid });
  expect(await home.json('jobs')).toMatchObject([{ status: 'failed', error: expect.stringContaining('killed') }]);
});

test('background jobs run concurrently, can be followed, and reject a resume while running', async () => {
  const home = createHomeWithCodex(
    `say('Working.'); setInterval(() => fs.existsSync(process.env.HOME + '/go') && (done(prompt), process.exit()), 20)`,
  );
  const [one, two] = await Promise.all(['one', 'two'].map((prompt) => home.codex('-s', 'ro', '--background', prompt)));
  expect([one.status, two.status]).toEqual(['running', 'running']);
  expect(await home.json('jobs', 'follow', one.job, '--wait', '0')).toMatchObject({ status: 'running' });
  expect((await home.ccx(['delegate', 'codex', '--resume', one.job, 'more'])).stderr).toContain('still running');
  home.write('go', '');
  expect(await home.ccx(['jobs', 'follow', one.job])).toMatchObject({
    stdout: 'one',
    stderr: expect.stringContaining('Working.'),
  });
  expect(await home.json('jobs', 'follow', two.job)).toMatchObject({ status: 'done', message: 'two' });
});

test('an invalid job hides no other, and expired jobs are deleted unless their patch is unapplied', async () => {
  const home = createHomeWithCodex();
  const createJob = (title, edits?) =>
    recordJob(home.ctx, { agent: 'codex', title, cwd: home.project, message: 'x', edits });
  const old = [
    await createJob('plain'),
    await createJob('waiting', { 'a.txt': 'a' }),
    await createJob('applied', { 'b.txt': 'b' }),
  ];
  await home.json('jobs', 'apply', old[2].id, '--yes');
  for (const { id } of old) utimesSync(getJobDirectory(home.ctx, id), 1, 1);
  home.write(path.join(getJobDirectory(home.ctx, 'aaaaaa'), 'job.json'), '{');
  await home.codex('-s', 'ro', 'new');
  const { stdout, stderr } = await home.ccx(['jobs', '--json']);
  expect(JSON.parse(stdout).map(({ title }) => title)).toEqual(['new', 'waiting']);
  expect(stderr).toMatch(/Invalid .*job\.json/);
  expect(old.slice(1).map(({ worktree }) => existsSync(worktree.path))).toEqual([true, false]);
});
