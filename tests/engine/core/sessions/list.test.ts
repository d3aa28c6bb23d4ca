import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { listSessions } from '../../../../src/engine/core/sessions/list.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { getProjectRoot } from '../../../../src/engine/platform/project.ts';
import { makeHome } from '../../../support/home.ts';
import { createSampleSession, createSavedSession } from '../../../support/sessions.ts';

const listTitles = (home, filter?) => listSessions(home.ctx, filter).map(({ title }) => title);
const getIndexPath = ({ ctx }) =>
  getCachePath(
    ctx,
    readdirSync(getCachePath(ctx)).find((name) => name.startsWith('sessions')),
  );

it('lists both agents newest first, by project, agent, kind and age', () => {
  const home = makeHome();
  createSavedSession(home, 'claude', 'old', { minutesAgo: 5000 });
  createSavedSession(home, 'codex', 'recent', { minutesAgo: 10 });
  createSavedSession(home, 'claude', 'elsewhere', { minutesAgo: 5, cwd: home.makeProject('docs') });
  createSavedSession(home, 'claude', 'script', { minutesAgo: 1, kind: 'headless' });
  expect(listTitles(home)).toEqual(['elsewhere', 'recent', 'old']);
  expect(listTitles(home, { project: path.join(home.project, 'src') })).toEqual(['recent', 'old']);
  expect(listTitles(home, { agent: 'claude', days: 1, kind: 'any' })).toEqual(['script', 'elsewhere']);
});

it('reflects changes on disk, and rereads only modified transcripts', () => {
  const home = makeHome();
  const session = createSavedSession(home, 'claude', 'first');
  const setModifiedTime = (seconds) => utimesSync(session.path, seconds, seconds);
  setModifiedTime(1000);
  expect(listTitles(home)).toEqual(['first']);
  writeFileSync(session.path, readFileSync(session.path, 'utf8').replace('first', 'other'));
  setModifiedTime(1000);
  expect(listTitles(home)).toEqual(['first']);
  setModifiedTime(2000);
  expect(listTitles(home)).toEqual(['other']);
  appendFileSync(session.path, '{"type":"custom-title","customTitle":"改名 😀"}\n');
  expect([listTitles(home), listTitles(home)]).toEqual([['改名 😀'], ['改名 😀']]);
  rmSync(session.path);
  expect(listTitles(home)).toEqual([]);
});

it('follows a Codex title, which changes outside the transcript', () => {
  const home = makeHome();
  const { id } = createSavedSession(home, 'codex', 'request');
  for (const [name, title] of [
    ['One', 'One'],
    ['Two\x1b[2J', 'Two'],
    ['', 'request'],
  ]) {
    home.write('.codex/session_index.jsonl', `${JSON.stringify({ id, thread_name: name })}\n`);
    expect(listTitles(home)).toEqual([title]);
  }
});

it('shows and stores titles without secrets, owner-only', () => {
  const home = makeHome();
  const key = `sk-ant-api03-${'Zq7'.repeat(20)}`;
  createSavedSession(home, 'claude', `${'word '.repeat(20)}${key}`);
  createSavedSession(home, 'codex', 'go', { title: `use ${key}` });
  expect(listTitles(home).join()).not.toContain('sk-ant');
  expect(readFileSync(getIndexPath(home), 'latin1')).not.toContain('sk-ant');
  expect(statSync(getIndexPath(home)).mode & 0o777).toBe(0o600);
});

it.each([
  ['garbage', (bytes) => Buffer.alloc(bytes.length, 'x')],
  ['truncated', (bytes) => bytes.subarray(0, 5000)],
  [
    'corrupt in one row',
    (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('"resumeCwd":', '"resumeCwd"!'), 'latin1'),
  ],
  [
    'of another row schema',
    (bytes) => Buffer.from(bytes.toString('latin1').replaceAll('"resumeCwd":', '"resumeDir":'), 'latin1'),
  ],
])('rebuilds an index that is %s', (_, corrupt) => {
  const home = makeHome();
  createSavedSession(home, 'claude', 'kept');
  listTitles(home);
  const corruptBytes = corrupt(readFileSync(getIndexPath(home)));
  writeFileSync(getIndexPath(home), corruptBytes);
  expect(listTitles(home)).toEqual(['kept']);
  expect(readFileSync(getIndexPath(home)).equals(corruptBytes)).toBe(false);
});

it('lists sessions when the index cannot be written', () => {
  const home = makeHome();
  home.write('.ccx', 'a file in the way');
  createSavedSession(home, 'codex', 'still here');
  expect(listTitles(home)).toEqual(['still here']);
});

it('skips invalid files and lists the valid one', () => {
  const home = makeHome();
  const directory = path.dirname(createSavedSession(home, 'claude', 'good').path);
  home.write(`${directory}/empty.jsonl`, '');
  home.write(`${directory}/binary.jsonl`, Buffer.alloc(300_000, '\0\n\xff{'));
  mkdirSync(`${directory}/directory.jsonl`);
  symlinkSync('nowhere', `${directory}/dangling.jsonl`);
  expect(listTitles(home, { kind: 'any' })).toEqual(['good']);
});

it('separates projects that share a Claude directory', () => {
  const home = makeHome();
  const [one, other] = ['商店', '文档'].map((name) =>
    createSavedSession(home, 'claude', name, { cwd: home.makeProject(name) }),
  );
  expect(path.dirname(one.path)).toBe(path.dirname(other.path));
  expect(listTitles(home, { project: path.join(home.dir, 'code/商店') })).toEqual(['商店']);
});

it('treats every spelling of a directory as one project, and a longer name as another', () => {
  const home = makeHome();
  const cafe = home.makeProject('café');
  symlinkSync(cafe, path.join(home.dir, 'link'));
  const spellings = [cafe, cafe.normalize('NFD'), path.join(home.dir, 'link'), `${cafe}/`];
  for (const cwd of [...spellings, home.makeProject('café-2')]) createSavedSession(home, 'codex', 'go', { cwd });
  for (const project of spellings) expect(listTitles(home, { project })).toHaveLength(4);
});

it('counts a worktree as its repository, also after it is deleted', () => {
  const home = makeHome();
  const worktree = path.join(home.dir, 'tax-fix');
  home.git(home.project, 'worktree', 'add', '-q', worktree);
  createSavedSession(home, 'codex', 'in the worktree', { cwd: worktree });
  expect(getProjectRoot(worktree)).toBe(home.project);
  expect(listTitles(home, { project: home.project })).toEqual(['in the worktree']);
  home.git(home.project, 'worktree', 'remove', worktree);
  expect(listTitles(home, { project: home.project })).toEqual(['in the worktree']);
});

it('resolves an id to the copy with turns, however new the stub', () => {
  const home = makeHome();
  const real = createSavedSession(home, 'claude', 'real', { minutesAgo: 60 });
  createSampleSession(home, 'claude', { id: real.id, cwd: home.dir, title: 'stub' }).addHookContext('nothing').save();
  expect(listSessions(home.ctx)).toMatchObject([{ path: real.path }]);
  expect(findSession(home.ctx, 'claude', real.id).path).toBe(real.path);
});

it('lists once a session that two directories share', () => {
  const home = makeHome();
  const directory = path.dirname(createSavedSession(home, 'claude', 'shared').path);
  symlinkSync(directory, `${directory}-again`);
  expect(listTitles(home)).toEqual(['shared']);
});

it('lengthens a short id until it is unique', () => {
  const home = makeHome();
  const ids = ['01a2d8d0-af81', '01a2d8d0-af99', '01a2d8d1-0000'].map((start) => `${start}-7bc5-8510-dde96cfdb50b`);
  for (const [n, id] of ids.entries()) createSavedSession(home, 'codex', 'go', { id, minutesAgo: n });
  expect(listSessions(home.ctx).map(({ shortId }) => shortId)).toEqual(['01a2d8d0-af8', '01a2d8d0-af9', '01a2d8d1']);
  expect(findSession(home.ctx, 'codex', ids[0]).shortId).toBe('01a2d8d0-af8');
});
