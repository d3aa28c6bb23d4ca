import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '../../../../src/engine/agents/registry.ts';
import { readPollStates } from '../../../../src/engine/features/usage/poll-schedule.ts';
import { recommendAction } from '../../../../src/engine/features/usage/recommend.ts';
import { refreshUsage } from '../../../../src/engine/features/usage/refresh.ts';
import { TOOL_COMMANDS } from '../../../../src/engine/features/usage/tools/table.ts';
import { makeHome } from '../../../support/home.ts';
import { addAccounts, buildWeeklyQuota, HOUR, recordCalls, seedUsage } from '../../../support/usage.ts';

const now = Math.floor(Date.now() / 1000) * 1000;
const [soon, later] = [now + 2 * HOUR, now + 72 * HOUR];
const formatIsoTime = (at) => new Date(at).toISOString();
const formatPreciseTime = (at) => formatIsoTime(at).replace('Z', '000000+00:00');
const buildBothWindows = (time) => ({
  five_hour: { used_percentage: 42, resets_at: time(soon) },
  seven_day: { used_percentage: 61, resets_at: time(later) },
});
const toEpochSeconds = (at) => at / 1000;
const summarizeUsage = (readings) =>
  readings.flatMap(({ agent, account, windows }) =>
    windows.map(({ name, usedPercent, resetsAt }) => {
      const reset = resetsAt === undefined ? 'no reset' : `${(resetsAt - now) / HOUR}h`;
      return `${agent}/${account} ${name} ${usedPercent} ${reset}`;
    }),
  );
const USUAL = ['claude/default 5h 42 2h', 'claude/default wk 61 72h'];
const SESSIONS = 'Library/Application Support/com.triada.AgentSessions/claude_usage_latest.json';
const MONITOR = '.claude-monitor/state/latest.json';
const CCSTATUSLINE = '.cache/ccstatusline/usage.json';
const ccstatusline = {
  sessionUsage: 42,
  sessionResetAt: formatPreciseTime(soon),
  weeklyUsage: 61,
  weeklyResetAt: formatPreciseTime(later),
};

describe('files', () => {
  test.each([
    [
      'abtop',
      '.claude/abtop-rate-limits.json',
      { source: 'claude', updated_at: toEpochSeconds(now), ...buildBothWindows(toEpochSeconds) },
      USUAL,
    ],
    ['claude-hud', 'hud.json', { updated_at: formatIsoTime(now), ...buildBothWindows(formatIsoTime) }, USUAL],
    [
      'Claude Status Bar',
      '.cache/claude-statusbar/last_stdin.json',
      { rate_limits: buildBothWindows(toEpochSeconds) },
      USUAL,
    ],
    ['ccstatusline', CCSTATUSLINE, { ...ccstatusline, weeklyOpusUsage: 0 }, USUAL],
    [
      'Usage Monitor',
      MONITOR,
      { generated_at: formatIsoTime(now), confidence: 'official', limits: buildBothWindows(formatIsoTime) },
      USUAL,
    ],
    [
      'Agent Sessions',
      SESSIONS,
      {
        fetchedAt: toEpochSeconds(now),
        fiveHourUsedRatio: 0.42,
        fiveHourResetText: 'May 3',
        weeklyUsedRatio: 0.61,
        weeklyResetText: formatPreciseTime(later),
      },
      ['claude/default 5h 42 no reset', USUAL[1]],
    ],
    [
      'CCometixLine',
      '.claude/ccline/.api_usage_cache.json',
      {
        five_hour_utilization: 42,
        seven_day_utilization: 61,
        resets_at: formatPreciseTime(later),
        cached_at: formatPreciseTime(now),
      },
      ['claude/default 5h 42 no reset', USUAL[1]],
    ],
  ])('%s', async (source, file, content, expected) => {
    const home = makeHome();
    const hud = { display: { externalUsageWritePath: `${home.dir}/hud.json` } };
    home.write('.claude/plugins/claude-hud/config.json', JSON.stringify(hud));
    home.write(file, `\uFEFF${JSON.stringify(content)}\r\n`);
    const readings = await refreshUsage(home.ctx);
    expect(summarizeUsage(readings)).toEqual(expected);
    expect(readings[0].source).toBe(source);
  });

  test.each([
    ['an error', CCSTATUSLINE, { ...ccstatusline, error: 'timeout' }],
    ['a failed fetch', SESSIONS, { health: 'failed', fiveHourUsedRatio: 1 }],
    [
      'an old file',
      '.claude/abtop-rate-limits.json',
      { source: 'claude', updated_at: toEpochSeconds(now - HOUR), ...buildBothWindows(toEpochSeconds) },
    ],
    [
      'a time as the percentage',
      '.cache/claude-statusbar/last_stdin.json',
      { rate_limits: { five_hour: { used_percentage: 1.8e9 } } },
    ],
    ['null', CCSTATUSLINE, { sessionUsage: null, sessionResetAt: formatIsoTime(soon) }],
  ])('%s is unknown, not a value', async (_, file, content) => {
    const home = makeHome();
    home.write(file, JSON.stringify(content));
    const snapshots = await refreshUsage(home.ctx);
    expect(snapshots[0]).toMatchObject({ agent: 'claude' });
    expect(summarizeUsage(snapshots)).toEqual([]);
  });

  test('an estimate is a hint and never means used up', async () => {
    const home = makeHome();
    home.write(
      MONITOR,
      JSON.stringify({ limits: { five_hour: { used_percentage: 130, confidence: 'local_estimate' } } }),
    );
    expect((await refreshUsage(home.ctx))[0]).toMatchObject({ windows: [], estimates: [{ usedPercent: 130 }] });
    expect(recommendAction(home.ctx).action).toBe('stay');
  });

  test('with several accounts a nameless file counts only for the one whose week it matches', async () => {
    const home = makeHome();
    addAccounts(home, 'claude', 'work');
    home.write(CCSTATUSLINE, JSON.stringify(ccstatusline));
    expect(summarizeUsage(await refreshUsage(home.ctx))).toEqual([
      'claude/undefined 5h 42 2h',
      'claude/undefined wk 61 72h',
    ]);
    seedUsage(home.ctx, 'claude/work', [buildWeeklyQuota(50, 72 * HOUR + 20_000, now)], { age: HOUR });
    expect(summarizeUsage(await refreshUsage(home.ctx))).toEqual(['claude/work 5h 42 2h', 'claude/work wk 61 72h']);
  });
});

describe('commands', () => {
  const run = async (command, output, prepare = (_home) => {}) => {
    const home = makeHome();
    prepare(home);
    const calls = recordCalls(
      home,
      command,
      `console.log(${JSON.stringify(JSON.stringify(output))}); process.exitCode = 1;`,
    );
    await refreshUsage(home.ctx, { force: true });
    expect(calls()).toEqual([]);
    home.write('.ccx/config.toml', `[usage]\ntool_commands = ["${command}"]\n`);
    await refreshUsage(home.ctx, { force: true });
    const readings = await refreshUsage(home.ctx, { force: true });
    expect(calls()).toHaveLength(1);
    return { readings, args: calls()[0].join(' '), state: readPollStates(home.ctx).get(command) };
  };
  const buildRateWindow = (usedPercent, windowMinutes, at) => ({
    usedPercent,
    windowMinutes,
    resetsAt: formatIsoTime(at),
  });

  test('CodexBar, whose primary window may be the week', async () => {
    const usage = {
      primary: buildRateWindow(61, 10_080, later),
      secondary: { ...buildRateWindow(0, 300, soon), isSyntheticPlaceholder: true },
    };
    const { readings } = await run('codexbar', [
      { provider: 'claude', usage },
      { provider: 'codex', error: { code: 1 } },
    ]);
    expect(summarizeUsage(readings)).toEqual([USUAL[1]]);
  });

  test.each([
    [
      40,
      [
        ['Opus', 100],
        ['Sonnet', 40],
      ],
    ],
    [100, [['Opus', 100]]],
  ])("CodexBar's model windows, with a tertiary window at %i%%", (tertiaryPercent, expected) => {
    const usage = {
      tertiary: buildRateWindow(tertiaryPercent, 10_080, later),
      extraRateWindows: [
        { id: 'claude-weekly-scoped-opus', title: 'Opus only', window: buildRateWindow(100, 10_080, later) },
        { id: 'claude-routines', title: 'Daily Routines', window: buildRateWindow(100, 10_080, later) },
      ],
    };
    const [{ windows }] = TOOL_COMMANDS[0].parse({ provider: 'claude', usage });
    expect(windows.map(({ model, usedPercent }) => [model, usedPercent])).toEqual(expected);
  });

  test("another person's usage values are not the account's", async () => {
    const usage = { primary: buildRateWindow(100, 300, soon), identity: { accountEmail: 'other@example.invalid' } };
    const login = JSON.stringify({ oauthAccount: { emailAddress: 'dev@example.invalid' } });
    const { readings } = await run('codexbar', { provider: 'claude', usage }, (home) =>
      home.write('.claude.json', login),
    );
    expect(summarizeUsage(readings)).toEqual(['claude/undefined 5h 100 2h']);
  });

  test('magpie', async () => {
    const windows = [
      { name: '5 hours', used: 42, resetsAt: formatIsoTime(soon) },
      { name: '7 days · Fable', used: 80 },
      { name: '7 days', used: 3, unlimited: true },
    ];
    const { readings, args } = await run('magpie', [
      { provider: 'claude', kind: 'subscription', readAt: formatIsoTime(now), windows },
      { provider: 'codex', kind: 'balance', windows },
    ]);
    expect(summarizeUsage(readings)).toEqual([USUAL[0], 'claude/default Fable wk 80 no reset']);
    expect(args).toBe('quota claude codex --json');
  });

  test('abtop', async () => {
    const entry = {
      source: 'codex',
      five_hour_pct: null,
      seven_day_pct: 9,
      seven_day_resets_at: 0,
      seven_day_window_minutes: 43_200,
    };
    const { readings } = await run('abtop', { rate_limits: [{ ...entry, updated_at: toEpochSeconds(now) }] });
    expect(summarizeUsage(readings)).toEqual(['codex/default 30d 9 no reset']);
  });

  test('Usage Monitor', async () => {
    expect(
      summarizeUsage(
        (await run('claude-monitor', { confidence: 'experimental', limits: buildBothWindows(formatIsoTime) })).readings,
      ),
    ).toEqual(USUAL);
  });

  test('ccusage gives a pace, not a quota', async () => {
    const { readings } = await run('ccusage', {
      blocks: [{}, { isActive: true, tokenLimitStatus: { percentUsed: 110 } }],
    });
    expect(readings[0]).toMatchObject({ windows: [], estimates: [{ usedPercent: 110, source: 'ccusage' }] });
  });

  test('one that prints no usage values is named as failed', async () => {
    expect((await run('codexbar', 'nonsense')).state).toMatchObject({
      failures: 1,
      problem: 'it returned no usage data',
    });
  });
});

test('no parser throws on any JSON', async () => {
  const keys =
    'provider source usage primary rate_limits limits five_hour windows blocks name kind extraRateWindows'.split(' ');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 'claude', 'subscription', '5 hours', -1, 50, 1e300, true),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...keys), tie('value')),
    ),
  }));
  const home = makeHome();
  home.write('.claude/plugins/claude-hud/config.json', '{"display":{"externalUsageWritePath":"/hud.json"}}');
  const { ctx } = home;
  const files = AGENTS.flatMap((agent) => agent.adapter.usageTools().listFiles(ctx, [agent.getDefaultHome(ctx)]));
  const isPropertySatisfied = (input) => [...TOOL_COMMANDS, ...files].every(({ parse }) => Array.isArray(parse(input)));
  await fc.assert(fc.property(value, isPropertySatisfied), { seed: 1, numRuns: 300 });
});
