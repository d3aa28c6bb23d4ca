import { expect, test } from 'vitest';
import { listUnconfirmedThreads, matchThreads } from '../../../../src/engine/agents/codex/match-threads.ts';

/** Times are in seconds. */
const createTui = (pid, startedAt, { lastInputAt = 1000, ...fields } = {}) => ({
  pid,
  tty: `/dev/pts/${pid}`,
  startedAt: startedAt * 1000,
  project: '/code/atlas',
  mayHaveInputSince: (time) => time <= lastInputAt * 1000,
  ...fields,
});
const createThread = (id, loadedAt, fields = {}) => ({ id, loadedAt: loadedAt * 1000, ...fields });
const createOrigin = (connection, isStartup = false) => ({ origin: { connection, isStartup } });
const createPrompt = (time, ...pids) => ({
  prompt: { promptedAt: time * 1000, ttys: pids.map((pid) => `/dev/pts/${pid}`) },
});
const createTwoTuis = (first = {}, second = {}) => [createTui(1, 0, first), createTui(2, 50, second)];
const LONG_NAME = 'Replace the tile cache of the map renderer with a bounded one';

test.each([
  [
    'each TUI has the thread that was loaded when it started',
    createTwoTuis(),
    [createThread('X1', 1), createThread('Y1', 51)],
    '1:X1 2:Y1',
  ],
  [
    'a thread that was loaded before the TUI started is not displayed',
    [createTui(1, 50)],
    [createThread('X1', 1), createThread('Y1', 51)],
    '1:Y1',
  ],
  [
    'a TUI that is still starting displays the thread in its arguments',
    [createTui(1, 0, { resumedThread: 'X1' })],
    [],
    '1:X1',
  ],
  [
    '/new overrides the arguments',
    [createTui(1, 0, { resumedThread: 'X1' })],
    [createThread('X1', 1), createThread('Y1', 90)],
    '1:Y1',
  ],
  [
    'the arguments stay overridden once their thread is unloaded',
    [createTui(1, 0, { resumedThread: 'X1' })],
    [createThread('Y1', 90)],
    '1:Y1',
  ],
  [
    'the arguments are not trusted after a /resume into another project',
    [createTui(1, 0, { resumedThread: 'X1' })],
    [createThread('Y1', 90, { project: '/code/other' })],
    '1:none',
  ],
  [
    'without the daemon the newest lock is displayed',
    [createTui(1, 0)],
    [createThread('X1', 1, { pid: 1 }), createThread('Y1', 90, { pid: 1 }), createThread('Z1', 95)],
    '1:Y1',
  ],
  [
    '/new belongs to the TUI that has had input',
    createTwoTuis({}, { lastInputAt: 60 }),
    [createThread('X1', 1), createThread('Y1', 51), createThread('Z1', 90)],
    '1:Z1 2:Y1',
  ],
  [
    '/new belongs to the TUI whose title has lost its name',
    createTwoTuis({ title: 'atlas' }, { title: '⠹ Fix zoom | atlas' }),
    [
      createThread('X1', 1, { name: 'Fix zoom limits' }),
      createThread('Y1', 51, { name: 'Fix zoom' }),
      createThread('Z1', 90),
    ],
    '1:Z1 2:Y1',
  ],
  [
    '/new belongs to the TUI with the same daemon connection',
    createTwoTuis(),
    [
      createThread('X1', 1, createOrigin('a')),
      createThread('Y1', 51, createOrigin('b')),
      createThread('Z1', 90, createOrigin('b')),
    ],
    '1:X1 2:Z1',
  ],
  [
    '/new belongs to the TUI in which its prompt was typed',
    createTwoTuis(),
    [createThread('X1', 1), createThread('Y1', 51), createThread('Z1', 90, createPrompt(95, 1, 7))],
    '1:Z1 2:Y1',
  ],
  [
    '/new is ambiguous with no other signal',
    createTwoTuis(),
    [createThread('X1', 1), createThread('Y1', 51), createThread('Z1', 90)],
    '1:X1? 1:Z1? 2:Y1? 2:Z1?',
  ],
  [
    'the first thread of a TUI that has exited is not taken for /new',
    [createTui(1, 0)],
    [createThread('X1', 1), createThread('Y1', 51, createOrigin('b', true))],
    '1:X1',
  ],
  [
    'a thread is not taken for /new while no slash command has been used',
    [createTui(1, 0)],
    [createThread('X1', 1, createOrigin('a')), createThread('Y1', 51)],
    '1:X1',
  ],
  [
    'a named thread that is not in a default title is not displayed',
    [createTui(1, 0, { title: 'atlas' })],
    [createThread('X1', 1), createThread('Y1', 51, { name: 'Fix zoom' })],
    '1:X1',
  ],
  [
    'a truncated name in the title identifies its thread',
    [createTui(1, 50, { title: `[ ! ] Action Required | ${LONG_NAME.slice(0, 45)}... | atlas` })],
    [createThread('X1', 1, { name: LONG_NAME }), createThread('Y1', 51)],
    '1:X1',
  ],
  [
    'an id in the title identifies its thread',
    [createTui(1, 50, { title: 'X1' })],
    [createThread('X1', 1), createThread('Y1', 51)],
    '1:X1',
  ],
  [
    'a queued prompt is not attributed to another TUI in which the user was typing',
    createTwoTuis({}, { resumedThread: 'Y1' }),
    [createThread('X1', 1), createThread('Y1', 51, createPrompt(95, 1))],
    '1:X1 2:Y1',
  ],
])('%s', (_title, tuis, threads, expected) => {
  const displays = matchThreads(tuis, threads).map(
    ({ pid, sessionId, isAmbiguous }) => `${pid}:${sessionId ?? 'none'}${isAmbiguous ? '?' : ''}`,
  );
  expect(displays.join(' ')).toBe(expected);
});

test.each([
  ['a later thread in a running TUI, before the log has it', [createTui(1, 0)], { lastCommandAt: 52_000 }, ['Y1']],
  ['that thread once the log has it', [createTui(1, 0)], createOrigin('7'), []],
  ['the first thread of another TUI', createTwoTuis(), {}, []],
  ['a thread whose lock the TUI holds', [createTui(1, 0)], { pid: 1 }, []],
])('listUnconfirmedThreads for %s', (_name, tuis, fields, expected) => {
  const threads = [createThread('X1', 1, createOrigin('7', true)), createThread('Y1', 51, fields)];
  expect(listUnconfirmedThreads(tuis, threads, matchThreads(tuis, threads)).map(({ id }) => id)).toEqual(expected);
});
