import { existsSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { applyPlan } from '../../src/engine/core/operations/apply.ts';
import { buildRemoveTimerSteps, buildTimerSteps, hasTimer } from '../../src/engine/core/operations/timer-step.ts';
import { sendAlerts } from '../../src/engine/features/usage/alerts.ts';
import { readCachedUsage } from '../../src/engine/features/usage/cache.ts';
import { showNotification } from '../../src/engine/platform/notify.ts';
import { makeHome } from '../support/home.ts';
import { installLaunchctl } from '../support/launchctl.ts';
import {
  buildFiveHourQuota,
  buildWeeklyQuota,
  HOUR,
  installIdleAgents,
  MINUTE,
  recordCalls,
  recordNotifications,
  seedUsage,
  withClock,
} from '../support/usage.ts';

const apply = (ctx, steps) => applyPlan(ctx, { kind: 'test', summary: 'Test', steps });

test('notifies once at 90% and once when used up, for each window, naming the next step', async () => {
  const home = makeHome();
  installIdleAgents(home);
  const shown = recordNotifications(home);
  const ctx = withClock(home.ctx);
  const start = ctx.now();
  const read = async (...windows) => {
    ctx.advance(MINUTE);
    seedUsage(ctx, 'claude', windows);
    await sendAlerts(ctx, readCachedUsage(ctx));
  };
  for (const used of [89, 90, 97, 88, 93, 100, 100]) await read(buildFiveHourQuota(used, 2 * HOUR + used * 100, start));
  ctx.advance(3 * HOUR);
  await sendAlerts(ctx, readCachedUsage(ctx));
  await read(buildFiveHourQuota(91, 7 * HOUR, start));
  await read(buildFiveHourQuota(92, 7 * HOUR, start), buildWeeklyQuota(100));
  expect(shown().map(({ title }) => title)).toEqual([
    'Claude: 5h limit at 90%',
    'Claude: 5h limit used up',
    'Claude: 5h limit at 91%',
    'Claude: wk limit used up',
  ]);
  expect(shown()[0].body).toBe('When it runs out: Continue in Codex (usage unknown). Run ccx next.');
  expect(shown()[1].body).toMatch(/^Claude is out until .* Continue in Codex/);
});

test('several watchers and the menu bar notify once between them, and a dry run not at all', async () => {
  const home = makeHome();
  const shown = recordNotifications(home);
  seedUsage(home.ctx, 'codex', [buildFiveHourQuota(100)]);
  expect((await home.ccx(['watch', '--dry-run'])).stdout).toContain('Codex: 5h limit used up');
  expect(shown()).toEqual([]);
  await Promise.all([home.ccx(['watch', '--once']), home.ccx(['watch', '--json']), home.ccx(['menubar'])]);
  expect(shown()).toHaveLength(1);
});

test.each(['linux', 'darwin'])('on %s the text of a notification stays text', async (platform) => {
  const home = makeHome();
  const calls = recordCalls(home, platform === 'linux' ? 'notify-send' : 'osascript');
  expect(await showNotification({ ...home.ctx, platform }, '-u "x"', '<b>$(id)</b>\n\x1b[2J" & quit')).toBe(true);
  const body = platform === 'linux' ? '&lt;b&gt;$(id)&lt;/b&gt; " &amp; quit' : '<b>$(id)</b> " & quit';
  expect(calls()[0].slice(-3)).toEqual([platform === 'linux' ? '--' : 'ccx', '-u "x"', body]);
});

describe('timers', () => {
  const timer = { name: 'watch', argv: ['/a b/100%/<ccx>', '$x "y"'], everyMinutes: 5 };

  test('systemd', async () => {
    const home = makeHome({ CODEX_HOME: '/c d' });
    const ctx = { ...home.ctx, platform: 'linux' };
    const calls = recordCalls(home, 'systemctl');
    expect(buildTimerSteps(ctx, timer)[0].summary).toBe('Write ~/.config/systemd/user/ccx-watch.service');
    await apply(ctx, buildTimerSteps(ctx, timer));
    const service = home.read('.config/systemd/user/ccx-watch.service');
    expect(service).toContain('ExecStart="/a b/100%%/<ccx>" "$$x \\"y\\""\n');
    expect(service).toContain('Environment="CODEX_HOME=/c d"\n');
    expect(home.read('.config/systemd/user/ccx-watch.timer')).toContain('OnUnitActiveSec=300s');
    expect(calls().at(-1)).toEqual(['--user', 'enable', '--now', 'ccx-watch.timer']);
    expect(buildTimerSteps(ctx, timer)).toEqual([]);
    await apply(ctx, buildRemoveTimerSteps(ctx, 'watch'));
    expect([calls().at(-1)[1], hasTimer(ctx, 'watch')]).toEqual(['disable', false]);
  });

  test('launchd', async () => {
    const home = makeHome();
    const ctx = { ...home.ctx, platform: 'darwin' };
    const listLoadedJobs = installLaunchctl(home);
    await apply(ctx, buildTimerSteps(ctx, timer));
    const plist = home.read('Library/LaunchAgents/dev.ccx.watch.plist');
    expect(plist).toContain('<array><string>/a b/100%/&lt;ccx&gt;</string><string>$x "y"</string></array>');
    expect(plist).toContain('<integer>300</integer>');
    await apply(ctx, buildTimerSteps(ctx, { ...timer, everyMinutes: 1 }));
    expect(listLoadedJobs()).toEqual(['dev.ccx.watch']);
    await apply(ctx, buildRemoveTimerSteps(ctx, 'watch'));
    expect(listLoadedJobs()).toEqual([]);
  });

  test.each([
    ['linux', '.config/systemd/user/ccx-watch.service'],
    ['darwin', 'Library/LaunchAgents/dev.ccx.watch.plist'],
  ])('on %s a timer gets the proxy variables, in a file that becomes private', async (platform, name) => {
    const home = makeHome({ HTTPS_PROXY: 'http://dev:made-up@proxy.invalid', no_proxy: 'intranet.invalid' });
    const ctx = { ...home.ctx, platform };
    installLaunchctl(home);
    home.installStub('systemctl', '');
    const file = home.write(name, 'an older timer', 0o644);
    await apply(ctx, buildTimerSteps(ctx, timer));
    expect(home.read(file)).toMatch(/HTTPS_PROXY.*dev:made-up@proxy[\s\S]*no_proxy.*intranet/);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('ccx watch --install needs no setup, and can be rolled back', async () => {
    const home = makeHome();
    home.installStub('systemctl', '');
    installLaunchctl(home);
    expect((await home.ccx(['watch', '--install', '--yes'])).exitCode).toBe(0);
    expect([hasTimer(home.ctx, 'watch'), existsSync(`${home.dir}/.ccx/ccx-data/bin/ccx`)]).toEqual([true, true]);
    await home.ccx(['rollback', '--yes']);
    expect(hasTimer(home.ctx, 'watch')).toBe(false);
  });

  test('a service manager that refuses leaves no files, and cron is suggested', async () => {
    const home = makeHome();
    for (const name of ['systemctl', 'launchctl']) home.installStub(name, 'console.error("No bus"); process.exit(1)');
    const { exitCode, stderr } = await home.ccx(['watch', '--install', '--yes']);
    expect([exitCode, hasTimer(home.ctx, 'watch')]).toEqual([1, false]);
    expect(stderr).toMatch(/No bus.*cron.*watch --once/);
  });
});
