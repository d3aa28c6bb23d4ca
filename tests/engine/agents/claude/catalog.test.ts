import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { encodeProjectPath } from '../../../../src/engine/agents/claude/paths.ts';
import { listLiveSessions } from '../../../../src/engine/core/sessions/live.ts';
import { makeHome } from '../../../support/home.ts';
import { buildAssistant, buildUser, createSample, readSummary, toJsonLines, writeTranscript } from './transcript.ts';

const buildPadding = (bytes) => ({ type: 'api-request-shape', shape: 'x'.repeat(bytes) });

it("names a project's directory as Claude does", () => {
  expect(encodeProjectPath('/a/my.app_v2 (x)/😀')).toBe('-a-my-app-v2--x----');
  const [one, other] = ['a', 'b'].map((end) => encodeProjectPath(`/${'x'.repeat(250)}${end}`));
  expect(one).toMatch(/^-x{199}-[\da-z]+$/);
  expect(one).not.toBe(other);
});

it('finds the request, title and latest directory past large records at both ends', () => {
  const file = writeTranscript([
    buildPadding(200_000),
    buildUser('0', null, 'instructions', { isMeta: true }),
    buildUser('1', '0', 'the real request'),
    buildPadding(150_000),
    { type: 'ai-title', aiTitle: 'Tax table' },
    buildPadding(900_000),
    buildAssistant('2', '1', 'done', '2', { cwd: '/work/shop/api', gitBranch: 'tax' }),
    buildPadding(300_000),
  ]);
  expect(readSummary(file)).toMatchObject({
    firstRequest: 'the real request',
    title: 'Tax table',
    resumeCwd: '/work/shop',
    cwd: '/work/shop/api',
    branch: 'tax',
  });
});

it("keeps the user's title over a generated one, after it has left the end of the file", () => {
  const file = writeTranscript([
    buildUser('1', null, 'go'),
    buildPadding(400_000),
    { type: 'custom-title', customTitle: 'Mine' },
    buildAssistant('2', '1', 'ok'),
  ]);
  const previous = { summary: readSummary(file), byteCount: statSync(file).size };
  appendFileSync(
    file,
    toJsonLines([buildPadding(5e6), { type: 'ai-title', aiTitle: 'Theirs' }, buildAssistant('3', '2', 'ok')]),
  );
  expect(readSummary(file, previous).title).toBe('Mine');
});

it('treats a session of local commands as a stub, and a skill as a request', () => {
  const local = [
    buildUser('1', null, '<command-name>/clear</command-name>'),
    buildUser('2', '1', '<local-command-stdout></local-command-stdout>'),
  ];
  expect(readSummary(writeTranscript(local)).firstRequest).toBeUndefined();
  const skill = [buildUser('3', '2', '<command-name>/init</command-name>'), buildAssistant('4', '3', 'ok')];
  expect(readSummary(writeTranscript([...local, ...skill])).firstRequest).toBe('/init');
});

it('is at a limit only until the conversation continues', () => {
  const session = createSample().addRequest('go').addUsageLimit(1_800_000_000_000).save();
  expect(readSummary(session.path).limitResetsAt).toBe(1_800_000_000_000);
  expect(readSummary(session.addRequest('again').save().path).limitResetsAt).toBeUndefined();
});

it('a headless session becomes interactive once the user opens it', () => {
  const start = buildUser('1', null, 'go', { entrypoint: 'sdk-cli' });
  expect(readSummary(writeTranscript([start])).kind).toBe('headless');
  expect(readSummary(writeTranscript([start, buildUser('2', '1', 'more', { entrypoint: 'cli' })])).kind).toBe(
    'interactive',
  );
});

it('counts a session as live only while its own process runs', () => {
  const home = makeHome();
  const states = [
    { sessionId: 'busy', pid: process.pid, status: 'busy' },
    { sessionId: 'idle', pid: process.pid, status: 'idle' },
    { sessionId: 'killed', pid: spawnSync('true').pid, status: 'busy' },
    ...(existsSync('/proc') ? [{ sessionId: 'reused', pid: process.pid, procStart: '-1' }] : []),
  ];
  for (const [n, state] of states.entries()) home.write(`.claude/sessions/${n}.json`, JSON.stringify(state));
  home.write('.claude/sessions/9.json', '{"pid');
  expect(Object.fromEntries(listLiveSessions(home.ctx))).toEqual({ busy: 'working', idle: 'idle' });
});
