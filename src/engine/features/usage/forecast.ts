import { MINUTE } from '../../platform/time.ts';
import type { UsagePoint } from './history.ts';
import { hasReset, type UsageWindow } from './snapshot.ts';

// Fractions of the window's duration: an hour and ten minutes of the 5-hour one.
const LOOKBACK_FRACTION = 1 / 5;
const MIN_SPAN_FRACTION = 1 / 30;

/**
 * When a window runs out at its recent pace, in epoch milliseconds; "lasts" when it resets first.
 * Undefined with insufficient data. With no recent history the pace is that since the window began.
 */
export function forecastExhaustion(
  window: UsageWindow,
  points: readonly UsagePoint[],
  now: number,
): number | 'lasts' | undefined {
  const { minutes, resetsAt, usedPercent, readAt } = window;
  if (minutes === undefined || resetsAt === undefined || usedPercent >= 100 || hasReset(window, now)) return undefined;
  const durationMs = minutes * MINUTE;
  const start: UsagePoint = { at: resetsAt - durationMs, usedPercent: 0 };
  const since = Math.max(start.at, readAt - durationMs * LOOKBACK_FRACTION);
  const recent = points.find((point) => point.at >= since && point.usedPercent <= usedPercent);
  const baseline = [recent, start].find((point) => point && readAt - point.at >= durationMs * MIN_SPAN_FRACTION);
  // A rate older than the lookback period does not predict current usage.
  if (!baseline || now - readAt > durationMs * LOOKBACK_FRACTION) return undefined;
  const percentPerMs = (usedPercent - baseline.usedPercent) / (readAt - baseline.at);
  const runsOutAt = readAt + (100 - usedPercent) / percentPerMs;
  return runsOutAt >= resetsAt ? 'lasts' : Math.max(now, Math.round(runsOutAt));
}
