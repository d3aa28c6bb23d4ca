import type { Context } from '../../platform/context.ts';
import { formatAge, formatClock } from '../../platform/format.ts';
import { defineMessages } from '../../platform/language.ts';
import { MINUTE } from '../../platform/time.ts';
import { forecastExhaustion } from './forecast.ts';
import type { UsagePoint } from './history.ts';
import { getNextPollTime, getPollKey, readPollStates } from './poll-schedule.ts';
import type { UsageSettings } from './settings.ts';
import type { UsageSnapshot, UsageWindow } from './snapshot.ts';
import { buildUsageBar, formatAccountLabel, formatSourceLabel } from './usage-bar.ts';

const t = defineMessages(
  {
    readNow: (source: string) => `${source}, just now`,
    readAgo: (source: string, age: string) => `${source}, ${age} ago`,
    runsOut: (clock: string) => `runs out ${clock} at this pace`,
    lasts: 'lasts at this pace',
    expiring: 'expires unused soon',
    estimate: (source: string, name: string, percent: number) =>
      `${source} estimates ${name} at about ${percent}%, from counted tokens; this is not the quota`,
    pace: (percent: number) => `ccusage: on pace for ${percent}% of your largest 5-hour block; this is not the quota`,
    failed: (label: string, problem: string, clock: string) =>
      `${label} could not be queried (${problem}); next try ${clock}`,
    recentlyPolled: (label: string, clock: string) =>
      `${label} was queried recently; it can be queried again at ${clock}`,
  },
  {
    readNow: (source) => `${source}，刚刚`,
    readAgo: (source, age) => `${source}，${age} 前`,
    runsOut: (clock) => `按此速度 ${clock} 用完`,
    lasts: '按此速度够用',
    expiring: '剩余额度即将过期',
    estimate: (source, name, percent) => `${source} 按 token 数估算 ${name} 约为 ${percent}%；这不是实际额度`,
    pace: (percent) => `ccusage：按此速度将达到你最大 5 小时用量的 ${percent}%；这不是实际额度`,
    failed: (label, problem, clock) => `未能查询 ${label}（${problem}）；下次尝试：${clock}`,
    recentlyPolled: (label, clock) => `刚查询过 ${label}；${clock} 后可再次查询`,
  },
);

/** The forecast for `window`; undefined when the data is insufficient. */
export function formatForecast(
  window: UsageWindow,
  points: readonly UsagePoint[],
  settings: UsageSettings,
  now: number,
): string | undefined {
  if (buildUsageBar(window, settings, now).expiring) return t.expiring;
  const runsOutAt = forecastExhaustion(window, points, now);
  return typeof runsOutAt === 'number' ? t.runsOut(formatClock(runsOutAt, now)) : runsOutAt && t.lasts;
}

export function formatEstimate({ source, name, usedPercent }: UsageWindow): string {
  const percent = Math.round(usedPercent);
  return source === 'ccusage' ? t.pace(percent) : t.estimate(formatSourceLabel(source), name, percent);
}

export function formatOrigin(source: string, age: number): string {
  return age < MINUTE ? t.readNow(formatSourceLabel(source)) : t.readAgo(formatSourceLabel(source), formatAge(age));
}

/** Why a source has nothing newer: it failed, or a refresh that began at `refreshedAt` came too soon for it. */
export function listPollNotices(
  ctx: Context,
  snapshots: readonly UsageSnapshot[],
  settings: UsageSettings,
  refreshedAt = 0,
): string[] {
  const states = readPollStates(ctx);
  const accounts = settings.ask_agents ? snapshots : [];
  const polls = [
    ...accounts.map((snapshot) => ({ key: getPollKey(snapshot), label: formatAccountLabel(snapshot, snapshots) })),
    ...settings.tool_commands.map((key) => ({ key, label: key })),
  ];
  return polls.flatMap(({ key, label }) => {
    const state = states.get(key);
    if (!state || getNextPollTime(state, settings) <= ctx.now()) return [];
    const clock = formatClock(getNextPollTime(state, settings), ctx.now());
    if (state.problem) return t.failed(label, state.problem, clock);
    return state.askedAt < refreshedAt ? t.recentlyPolled(label, clock) : [];
  });
}
