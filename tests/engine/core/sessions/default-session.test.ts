import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { getTranscriptPath } from '../../../../src/engine/agents/claude/paths.ts';
import { listSessions } from '../../../../src/engine/core/sessions/list.ts';
import { resolveSession } from '../../../../src/engine/core/sessions/resolve.ts';
import { getProjectRoot } from '../../../../src/engine/platform/project.ts';
import { makeHome } from '../../../support/home.ts';
import { createSampleSession, createSavedSession } from '../../../support/sessions.ts';

const getDefault = (home, cwd = home.project) => resolveSession({ ...home.ctx, cwd }, undefined).session;
const formatRecords = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function editRecords(file, edit) {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  writeFileSync(file, formatRecords(lines.map((line) => JSON.parse(line)).map(edit)));
}

function setCodexMeta(file, fields) {
  editRecords(file, (record, index) => (index ? record : { ...record, payload: { ...record.payload, ...fields } }));
}

describe.each(['claude', 'codex'])('the default %s session', (agent) => {
  test('is the one with the last turn, after a metadata write to another', () => {
    const home = makeHome();
    const idle = createSavedSession(home, agent, 'idle', { minutesAgo: 600 });
    createSavedSession(home, agent, 'active', { minutesAgo: 60 });
    const timestamp = new Date().toISOString();
    const metadata = {
      claude: { type: 'system', subtype: 'informational', uuid: 'notice', timestamp, cwd: home.project },
      codex: { timestamp, type: 'event_msg', payload: { type: 'thread_settings_applied' } },
    };
    appendFileSync(idle.path, formatRecords([metadata[agent]]));
    expect(listSessions(home.ctx).map(({ title }) => title)).toEqual(['active', 'idle']);
    expect(getDefault(home).title).toBe('active');
  });

  test('is not one whose records are dated in the future', () => {
    const home = makeHome();
    utimesSync(createSavedSession(home, agent, 'skewed', { minutesAgo: -9000 }).path, 1000, 1000);
    createSavedSession(home, agent, 'active', { minutesAgo: 60 });
    expect(getDefault(home).title).toBe('active');
  });

  test("is this worktree's in a .bare layout, and the project's where the worktree has none", () => {
    const home = makeHome();
    const root = path.join(home.dir, 'bare');
    home.git(home.dir, 'clone', '-q', '--bare', home.project, `${root}/.bare`);
    home.write(`${root}/.git`, 'gitdir: .bare\r\n');
    for (const [index, name] of ['older', 'newer'].entries()) {
      home.git(root, 'worktree', 'add', '-qb', name, name);
      createSavedSession(home, agent, name, { cwd: `${root}/${name}`, minutesAgo: 50 - index });
    }
    symlinkSync(`${root}/older`, `${home.dir}/link`);
    expect(getDefault(home, `${home.dir}/link`)).toMatchObject({ title: 'older', project: root });
    expect(resolveSession({ ...home.ctx, cwd: root }, undefined)).toMatchObject({
      session: { title: 'newer' },
      reason: expect.stringContaining('another worktree'),
    });
  });

  test('follows a listed project through two renames, and not into an unrelated one', () => {
    const home = makeHome();
    mkdirSync(`${home.project}/api`);
    const { id } = createSavedSession(home, agent, 'moved', { cwd: `${home.project}/api` });
    listSessions(home.ctx);
    let previousPath = home.project;
    for (const name of ['second', 'third']) {
      const currentPath = path.join(home.dir, name);
      renameSync(previousPath, currentPath);
      expect(getDefault(home, currentPath)).toMatchObject({ id, cwd: `${currentPath}/api`, project: currentPath });
      previousPath = currentPath;
    }
    expect(resolveSession({ ...home.ctx, cwd: home.dir }, id).session.cwd).toBe(`${previousPath}/api`);
    rmSync(previousPath, { recursive: true });
    expect(() => getDefault(home, home.makeProject('unrelated'))).toThrow('no interactive session');
  });

  test.each([
    ['a new repository', false],
    ['an older repository', true],
  ])("stays with a renamed project when %s takes the project's path", (_, isOlder) => {
    const home = makeHome();
    const older = home.makeProject('older');
    const { id } = createSavedSession(home, agent, 'first owner', { minutesAgo: isOlder ? 0 : 5 });
    resolveSession(home.ctx, id);
    const renamed = `${home.project}-archive`;
    renameSync(home.project, renamed);
    if (isOlder) renameSync(older, home.project);
    else home.git(home.dir, 'init', '-q', home.project);
    expect(() => getDefault(home)).toThrow('no interactive session');
    createSavedSession(home, agent, 'second owner', { minutesAgo: -0.02 });
    expect(getDefault(home, renamed)).toMatchObject({ id, cwd: renamed });
    const renamedAgain = path.join(home.dir, 'again');
    expect(getDefault(home).title).toBe('second owner');
    renameSync(home.project, renamedAgain);
    expect([renamedAgain, renamed].map((cwd) => getDefault(home, cwd).title)).toEqual(['second owner', 'first owner']);
  });

  test('stays at its path when a new clone of the same origin replaces the project', () => {
    const home = makeHome();
    const origin = home.makeProject('origin');
    home.git(home.project, 'remote', 'add', 'origin', origin);
    const { id } = createSavedSession(home, agent, 'recloned', { minutesAgo: 5 });
    listSessions(home.ctx);
    renameSync(home.project, `${home.project}.bak`);
    home.git(home.dir, 'clone', '-q', origin, home.project);
    expect(getDefault(home)).toMatchObject({ id, cwd: home.project });
  });

  test('has the stored spelling of an NFD directory that was recorded in NFC', () => {
    const home = makeHome();
    const cwd = home.makeProject('résumé'.normalize('NFD'));
    createSavedSession(home, agent, 'accents', { cwd: cwd.normalize('NFC') });
    expect(getDefault(home, cwd).project).toBe(getProjectRoot(cwd));
    expect(readFileSync(`${getDefault(home, cwd).cwd}/README.md`, 'utf8')).toBe('# Project\n');
  });

  test('moves with a resume in another project, however long the last turn is', () => {
    const home = makeHome();
    const cwd = home.makeProject('ledger');
    const { id, path: file } = createSampleSession(home, agent)
      .addRequest('one')
      .addReply('Done.')
      .addRequest('SECOND')
      .addReply('x'.repeat(200_000))
      .save();
    const contextCount = readFileSync(file, 'utf8').split('"turn_context"').length - 1;
    let contextIndex = 0;
    let isResumed = false;
    editRecords(file, (record) => {
      isResumed ||= JSON.stringify(record).includes('SECOND');
      if (record.type === 'turn_context' && ++contextIndex === contextCount) record.payload.cwd = cwd;
      return isResumed && record.cwd ? { ...record, cwd } : record;
    });
    expect(getDefault(home, cwd)).toMatchObject({ id, cwd, resumeCwd: cwd });
    expect(() => getDefault(home)).toThrow('no interactive session');
  });
});

test("a cd in Claude Code's shell leaves the session in its project", () => {
  const home = makeHome();
  const cwd = home.makeProject('ledger');
  const { id, path: file } = createSampleSession(home, 'claude')
    .addRequest('one')
    .addCommand('cd ../ledger', 'ok')
    .addReply('Done.')
    .save();
  let hasChanged = false;
  editRecords(file, (record) => {
    hasChanged ||= 'toolUseResult' in record;
    return hasChanged && record.cwd ? { ...record, cwd } : record;
  });
  expect(getDefault(home)).toMatchObject({ id, cwd, resumeCwd: home.project });
});

test("renaming Claude Code's project directory moves both agents' sessions", () => {
  const home = makeHome();
  const { path: file } = createSavedSession(home, 'claude', 'first');
  createSavedSession(home, 'codex', 'second');
  const cwd = path.join(home.dir, 'my shop.v2');
  renameSync(home.project, cwd);
  renameSync(path.dirname(file), path.dirname(getTranscriptPath(home.claudeDir, cwd, 'id')));
  expect(listSessions({ ...home.ctx, cwd }, { project: cwd })).toMatchObject([{ cwd }, { cwd }]);
});

test('a Codex thread follows a moved repository whose reflog has its commit', () => {
  const home = makeHome();
  const git = { branch: 'main', commit_hash: home.git(home.project, 'rev-parse', 'HEAD').trim() };
  setCodexMeta(createSavedSession(home, 'codex', 'ours').path, { git });
  const other = createSavedSession(home, 'codex', 'other', { cwd: `${home.dir}/deleted` });
  setCodexMeta(other.path, { git: { ...git, commit_hash: 'f'.repeat(40) } });
  const cwd = path.join(home.dir, 'moved');
  renameSync(home.project, cwd);
  expect(listSessions({ ...home.ctx, cwd }, { project: cwd })).toMatchObject([{ title: 'ours', cwd }]);
});

test('a teammate and an automation are listed under other kinds than the lead', () => {
  const home = makeHome();
  const lead = createSavedSession(home, 'claude', 'lead', { minutesAgo: 30 });
  editRecords(lead.path, (record) => ({ ...record, teamName: 'docs', agentName: 'planner' }));
  const teammate = createSavedSession(home, 'claude', 'teammate', { minutesAgo: 20 });
  editRecords(teammate.path, (record) => ({ ...record, origin: undefined, teamName: 'docs', agentName: 'writer' }));
  setCodexMeta(createSavedSession(home, 'codex', 'nightly').path, { thread_source: 'pull_request_fix_automation' });
  expect(listSessions(home.ctx, { kind: 'any' }).map(({ kind }) => kind)).toEqual([
    'headless',
    'subagent',
    'interactive',
  ]);
  expect(getDefault(home).id).toBe(lead.id);
});
