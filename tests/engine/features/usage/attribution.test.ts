import { expect, test } from 'vitest';
import { listAgentHomes } from '../../../../src/engine/core/homes/homes.ts';
import { readCachedUsage } from '../../../../src/engine/features/usage/cache.ts';
import { readUsageHistory } from '../../../../src/engine/features/usage/history.ts';
import { getWindowState } from '../../../../src/engine/workflows/failover/warm.ts';
import { makeHome } from '../../../support/home.ts';
import { addAccounts, buildFiveHourQuota, seedUsage } from '../../../support/usage.ts';

const getPercents = (ctx) =>
  Object.fromEntries(
    readCachedUsage(ctx)
      .filter(({ agent }) => agent === 'claude')
      .map(({ account, windows }) => [account, windows[0]?.usedPercent ?? null]),
  );

test("an idle account has no active window while the default account's window is running", async () => {
  const home = makeHome();
  home.write('.claude/settings.json', '{}');
  addAccounts(home, 'claude', 'spare');
  seedUsage(home.ctx, 'claude', [buildFiveHourQuota(31)]);
  const states = await Promise.all(
    listAgentHomes(home.ctx, 'claude').map((account) => getWindowState(home.ctx, account)),
  );
  expect(states).toEqual([{ status: 'running' }, { status: 'cold' }]);
});

test('two config directories that are both called "default" keep separate usage data', () => {
  const { ctx, dir } = makeHome();
  const aliased = { ...ctx, env: { ...ctx.env, CLAUDE_CONFIG_DIR: `${dir}/other` } };
  seedUsage(ctx, 'claude', [buildFiveHourQuota(11)]);
  seedUsage(aliased, 'claude', [buildFiveHourQuota(88)]);
  expect([getPercents(ctx), getPercents(aliased)]).toEqual([{ default: 11 }, { default: 88 }]);
  expect(readUsageHistory(ctx, { agent: 'claude', account: 'default' }).get('5h')).toMatchObject([{ usedPercent: 11 }]);
});

test('usage data follows the config directory when its name passes to another account', async () => {
  const home = makeHome();
  home.installStub('claude', '');
  await home.ccx(['account', 'add', 'team', '--adopt', '--no-login', '--yes']);
  seedUsage(home.ctx, 'claude/team', [buildFiveHourQuota(64)]);
  await home.ccx(['account', 'remove', 'team', '--yes']);
  await home.ccx(['account', 'add', 'team', '--no-login', '--yes']);
  expect(getPercents(home.ctx)).toEqual({ default: 64, team: null });
});
