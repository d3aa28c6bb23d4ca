import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideAction } from '../../../../src/engine/features/usage/policy.ts';
import { getWindowName, listActiveWindows } from '../../../../src/engine/features/usage/snapshot.ts';
import { MINUTE } from '../../../support/usage.ts';

const now = Date.UTC(2027, 0, 5);
const buildWindow = (minutes, usedPercent, resetsIn, model?) => {
  const resetsAt = resetsIn === undefined ? undefined : now + resetsIn * MINUTE;
  return { name: getWindowName({ minutes, model }), minutes, model, usedPercent, resetsAt, source: 's', readAt: now };
};
const buildFiveHourWindow = (used, resetsIn?) => buildWindow(300, used, resetsIn);
const buildWeeklyWindow = (used, resetsIn, model?) => buildWindow(10_080, used, resetsIn, model);
const buildClaudeAccount = (account, ...windows) => ({ agent: 'claude', account, windows, model: 'claude-opus-5-6' });
const buildCodexAccount = (...windows) => ({ agent: 'codex', account: 'cx', windows });
const policyInput = (current, others) => ({
  now,
  current,
  others,
  smallerModels: ['sonnet', 'haiku'],
  criticalPercent: 95,
  waitMinutes: 30,
});
const out = buildClaudeAccount('a', buildFiveHourWindow(100, 120));
const opusOut = buildClaudeAccount('a', buildFiveHourWindow(10, 120), buildWeeklyWindow(100, 3000, 'Opus'));

test.each([
  ['room', buildClaudeAccount('a', buildFiveHourWindow(94, 120)), [buildCodexAccount()], 'stay a'],
  ['nothing known', buildClaudeAccount('a'), [buildCodexAccount()], 'stay a'],
  [
    'U2: a reset that has passed',
    buildClaudeAccount('a', buildFiveHourWindow(100, -1)),
    [buildCodexAccount()],
    'stay a',
  ],
  [
    "another model's limit",
    buildClaudeAccount('a', buildWeeklyWindow(100, 3000, 'Fable')),
    [buildCodexAccount()],
    'stay a',
  ],
  [
    'a reset in 30 minutes',
    buildClaudeAccount('a', buildFiveHourWindow(100, 30)),
    [buildClaudeAccount('b')],
    'wait a 30',
  ],
  [
    'a reset in 31 minutes',
    buildClaudeAccount('a', buildFiveHourWindow(100, 31)),
    [buildClaudeAccount('b')],
    'account b',
  ],
  [
    'a near reset behind a far one',
    buildClaudeAccount('a', buildFiveHourWindow(100, 5), buildWeeklyWindow(100, 900)),
    [buildCodexAccount()],
    'agent cx',
  ],
  ['a limit with no reset time', buildClaudeAccount('a', buildFiveHourWindow(100)), [buildCodexAccount()], 'agent cx'],
  [
    'the roomiest account',
    out,
    [
      buildClaudeAccount('b', buildFiveHourWindow(60, 9)),
      buildClaudeAccount('c', buildFiveHourWindow(20, 200)),
      buildCodexAccount(),
    ],
    'account c',
  ],
  [
    'a near tie',
    out,
    [buildClaudeAccount('b', buildFiveHourWindow(20, 200)), buildClaudeAccount('c', buildFiveHourWindow(24, 40))],
    'account c',
  ],
  [
    'known room before unknown',
    out,
    [buildClaudeAccount('b'), buildClaudeAccount('c', buildFiveHourWindow(80, 60))],
    'account c',
  ],
  [
    'an account that has reset since',
    out,
    [buildClaudeAccount('b', buildFiveHourWindow(30, 60)), buildClaudeAccount('c', buildFiveHourWindow(100, -5))],
    'account c',
  ],
  [
    'an account that is nearly out',
    out,
    [buildClaudeAccount('b', buildFiveHourWindow(96, 60)), buildCodexAccount(buildFiveHourWindow(10, 60))],
    'agent cx',
  ],
  ['only scraps elsewhere', out, [buildCodexAccount(buildFiveHourWindow(97, 60))], 'agent cx'],
  ['an account before a model', opusOut, [buildClaudeAccount('b', buildFiveHourWindow(10, 60))], 'account b'],
  ['a model before the agent', opusOut, [buildCodexAccount()], 'model a sonnet'],
  [
    'the next model down',
    buildClaudeAccount('a', buildWeeklyWindow(100, 900, 'Opus'), buildWeeklyWindow(100, 900, 'Sonnet')),
    [],
    'model a haiku',
  ],
  [
    'a model on another account',
    out,
    [buildClaudeAccount('b', buildWeeklyWindow(100, 900, 'Opus')), buildCodexAccount()],
    'model b sonnet',
  ],
  [
    'no model for a shared limit',
    buildClaudeAccount('a', buildFiveHourWindow(100, 90), buildWeeklyWindow(100, 900, 'Opus')),
    [buildCodexAccount()],
    'agent cx',
  ],
  [
    'everything out',
    out,
    [
      buildClaudeAccount('b', buildFiveHourWindow(100, 50), buildWeeklyWindow(100, 999)),
      buildCodexAccount(buildFiveHourWindow(100, 70)),
    ],
    'wait cx 70',
  ],
  ['no other agent', out, [], 'wait a 120'],
  ['no reset known anywhere', buildClaudeAccount('a', buildFiveHourWindow(100)), [], 'wait a'],
  [
    'nearly out, with room elsewhere',
    buildClaudeAccount('a', buildFiveHourWindow(96, 120)),
    [buildCodexAccount(buildFiveHourWindow(5, 60))],
    'agent cx',
  ],
  [
    'nearly out, with none elsewhere',
    buildClaudeAccount('a', buildFiveHourWindow(96, 120)),
    [buildCodexAccount(buildFiveHourWindow(98, 60))],
    'stay a',
  ],
])('%s', (_, current, others, expected) => {
  const { action, to, until } = decideAction(policyInput(current, others));
  const words = [action, to.account, action === 'model' && to.model, until && (until - now) / MINUTE];
  expect(words.filter(Boolean).join(' ')).toBe(expected);
});

test('never selects or stays on an account that is known to be exhausted', async () => {
  const used = fc.constantFrom(0, 50, 94, 95, 99, 100, 104);
  const reset = fc.option(fc.integer({ min: -60, max: 600 }), { nil: undefined });
  const windows = fc
    .tuple(used, reset, used, reset, used, reset)
    .chain(([a, b, c, d, e, f]) =>
      fc.subarray([buildFiveHourWindow(a, b), buildWeeklyWindow(c, d), buildWeeklyWindow(e, f, 'Opus')]),
    );
  const isPropertySatisfied = (a, b, c) => {
    const { action, to } = decideAction(
      policyInput(buildClaudeAccount('a', ...a), [buildClaudeAccount('b', ...b), buildCodexAccount(...c)]),
    );
    return (
      action === 'wait' ||
      listActiveWindows(to.windows, now, to.model).every((candidate) => candidate.usedPercent < 100)
    );
  };
  await fc.assert(fc.property(windows, windows, windows, isPropertySatisfied), { seed: 1, numRuns: 500 });
});
