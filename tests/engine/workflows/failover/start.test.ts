import { expect, test } from 'vitest';
import { findExpiringQuota, selectStartAccount } from '../../../../src/engine/workflows/failover/start.ts';

const HOUR = 3_600_000;
const settings = { warning_percent: 75, critical_percent: 95, expiring_minutes: 180, expiring_unused_percent: 25 };
const buildWindow =
  (name, minutes, model?) =>
  (usedPercent, hours = 4) => ({ name, minutes, model, usedPercent, resetsAt: hours * HOUR, readAt: 0 });
const [five, week, opus] = [buildWindow('5h', 300), buildWindow('wk', 10_080), buildWindow('Opus wk', 10_080, 'Opus')];

function buildCandidates(accounts, model?) {
  const [active, ...others] = accounts.map((windows, index) => ({
    agent: 'claude',
    account: 'abc'[index],
    windows,
    model,
  }));
  return { now: 0, active, others, settings };
}

test.each([
  ['stays under the mark', [[five(74)], [five(0)]], 'a'],
  ['stays when nothing is known', [[], [five(0)]], 'a'],
  ['stays once its full window has reset', [[five(100, -1)], [five(0)]], 'a'],
  ['goes by the fullest window', [[five(5), week(80)], [five(50)]], 'b'],
  ['takes the roomiest cool account', [[five(80)], [five(60)], [five(20)]], 'c'],
  ['takes the sooner reset in a near tie', [[five(80)], [five(20, 4)], [five(24, 1)]], 'c'],
  ['prefers known room to the unknown', [[five(80)], [], [five(60)]], 'c'],
  ['takes the least full when all are hot', [[five(96)], [five(90)], [five(80)]], 'c'],
  ['stays when the others are fuller', [[five(80)], [five(90)]], 'a'],
  ['stays when all are out', [[five(100)], [five(100)]], 'a'],
  ["counts a model's window when the model is unknown", [[opus(90)], [five(0)]], 'b'],
  ["ignores another model's window", [[opus(90)], [five(0)]], 'a', 'claude-sonnet-5'],
])('the start %s', (_, accounts, expected, model = undefined) => {
  expect(selectStartAccount(buildCandidates(accounts, model)).on.account).toBe(expected);
});

test.each([
  ['a week that ends soon, largely unused', [[], [week(75, 3)]], 'b'],
  ['the soonest of two', [[], [week(0, 2)], [week(50, 1)]], 'c'],
  ['none that is mostly used', [[], [week(76, 1)]], undefined],
  ['none that ends later', [[], [week(0, 3.1)]], undefined],
  ['no five-hour window', [[], [five(0, 1)]], undefined],
  ['none that cannot be used now', [[], [five(96), week(0, 1)]], undefined],
  ["none while the active account's own is expiring", [[week(0, 2)], [week(0, 1)]], undefined],
])('the expiring offer is %s', (_, accounts, expected) => {
  expect(findExpiringQuota(buildCandidates(accounts))?.on.account).toBe(expected);
});
