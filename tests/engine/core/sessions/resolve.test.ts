import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { formatAmbiguityWarning, resolveSession } from '../../../../src/engine/core/sessions/resolve.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { makeHome } from '../../../support/home.ts';
import { createSavedSession } from '../../../support/sessions.ts';

const withEnv = ({ ctx }, env) => ({ ...ctx, env: { ...ctx.env, ...env } });
const resolveTitle = (...args) => resolveSession(...args).session.title;

it.each(['claude', 'codex'])('skips newer headless and subagent sessions of %s, unless requested by id', (agent) => {
  const home = makeHome();
  const mine = createSavedSession(home, agent, 'mine', { minutesAgo: 9 });
  const others = [
    createSavedSession(home, agent, 'script', { kind: 'headless' }),
    createSavedSession(home, agent, 'helper', { kind: 'subagent', parentId: mine.id }),
  ];
  expect(resolveSession(home.ctx, undefined)).toMatchObject({ session: { id: mine.id }, otherCandidates: [] });
  expect(others.map(({ id }) => resolveTitle(home.ctx, id))).toEqual(['script', 'helper']);
  const delegated = { CCX_DELEGATED: '1', CLAUDE_CODE_SESSION_ID: others[0].id, CODEX_THREAD_ID: others[0].id };
  expect(resolveTitle(withEnv(home, delegated), undefined)).toBe('mine');
});

it('selects from another project only with the latest option', () => {
  const home = makeHome();
  createSavedSession(home, 'claude', 'elsewhere', { cwd: home.makeProject('docs') });
  expect(() => resolveSession(home.ctx, undefined)).toThrow('no interactive session in ~/code/shop');
  expect(resolveTitle(home.ctx, undefined, { latest: true })).toBe('elsewhere');
  expect(() => resolveSession(home.ctx, '')).toThrow('No session matches');
});

it('reports the reason, and lists only concurrently used candidates', () => {
  const home = makeHome();
  const [, candidate] = [1, 10, 300].map((minutesAgo) =>
    createSavedSession(home, 'claude', `task ${minutesAgo}`, { minutesAgo }),
  );
  createSavedSession(home, 'codex', 'other agent');
  const choice = resolveSession(home.ctx, undefined, { agent: 'claude' });
  expect(choice).toMatchObject({
    session: { title: 'task 1' },
    reason: 'the newest in this project',
    otherCandidates: [{ id: candidate.id }],
  });
  expect(formatAmbiguityWarning(choice)).toContain(`${candidate.id.slice(0, 8)} (task 10)`);
});

it('resolves the calling session, an id or a path without opening the index', () => {
  const home = makeHome();
  const caller = createSavedSession(home, 'claude', 'caller', { minutesAgo: 99 });
  const codex = createSavedSession(home, 'codex', 'newer');
  const ctx = withEnv(home, { CLAUDE_CODE_SESSION_ID: caller.id });
  for (const query of [undefined, caller.id, caller.id.slice(0, 6).toUpperCase(), caller.path]) {
    expect(resolveTitle(ctx, query)).toBe('caller');
  }
  for (const { path: file, id } of [caller, codex]) {
    copyFileSync(file, path.join(home.project, 'my copy.jsonl'));
    expect(resolveSession(ctx, 'my copy.jsonl').session.id).toBe(id);
  }
  expect(readdirSync(getCachePath(ctx))).toEqual(['project-directories.json']);
  expect(resolveTitle(ctx, undefined, { agent: 'codex' })).toBe('newer');
});

it('matches the words of a title, in this project first', () => {
  const home = makeHome();
  const docs = home.makeProject('docs');
  createSavedSession(home, 'claude', 'Fix the login redirect', { minutesAgo: 50 });
  createSavedSession(home, 'claude', '修复登录跳转', { minutesAgo: 50 });
  for (const title of ['Login page copy', 'Tax table', 'Tax guide'])
    createSavedSession(home, 'codex', title, { cwd: docs });
  expect(['LOGIN', 'redirect fix', '登录', 'tax guide'].map((query) => resolveTitle(home.ctx, query))).toEqual([
    'Fix the login redirect',
    'Fix the login redirect',
    '修复登录跳转',
    'Tax guide',
  ]);
  expect(() => resolveSession(home.ctx, 'tax')).toThrow('matches 2 sessions');
});

it('names the cause when a session cannot be resolved', () => {
  const home = makeHome();
  for (const end of ['1', '2'])
    createSavedSession(home, 'claude', 'go', { id: `abcdef0${end}-0000-4000-8000-000000000000` });
  expect(() => resolveSession(home.ctx, 'abcdef')).toThrow(/matches 2 sessions.*abcdef01/);
  expect(() => resolveSession(home.ctx, 'abcdef01', { agent: 'codex' })).toThrow('is a Claude Code session');
  expect(() => resolveSession(home.ctx, 'missing.jsonl')).toThrow('There is no file');
  expect(() => resolveSession(home.ctx, './README.md')).toThrow('is not a Claude Code or Codex transcript');
});

it('finds nothing, without failing, once a transcript is deleted', () => {
  const home = makeHome();
  const session = createSavedSession(home, 'claude', 'go');
  resolveSession(home.ctx, undefined);
  rmSync(session.path);
  expect(findSession(home.ctx, 'claude', session.id)).toBeUndefined();
  expect(() => resolveSession(home.ctx, session.id)).toThrow('No session matches');
});
