import { findByAccount } from '../../agents/agent.ts';
import { listAccountHomes } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { tryReadObject } from '../../platform/files.ts';
import { asNumber, asObject } from '../../platform/json.ts';
import { withLock } from '../../platform/lock.ts';
import { showNotification } from '../../platform/notify.ts';
import { getCachePath } from '../../platform/paths.ts';
import { MINUTE } from '../../platform/time.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { t } from './messages.ts';
import { recommendAction } from './recommend.ts';
import { readUsageSettings } from './settings.ts';
import { getWindowEnd, listActiveWindows, type UsageSnapshot, type UsageWindow } from './snapshot.ts';
import { formatAccountLabel, roundPercent } from './usage-bar.ts';

// Sources differ a little on a window's reset; one this much later belongs to the next window.
const NEXT_WINDOW_MS = 30 * MINUTE;

export interface Alert {
  readonly title: string;
  readonly body: string;
  /** Whether the desktop notification was delivered. */
  readonly shown: boolean;
}

interface ThresholdEvent {
  readonly key: string;
  readonly snapshot: UsageSnapshot;
  readonly window: UsageWindow;
  /** 1 near the limit, 2 used up. */
  readonly level: number;
  readonly until: number;
}

/** Notifies once when a window nears its limit and once when it is used up, however many processes watch. */
export async function sendAlerts(
  ctx: Context,
  snapshots: readonly UsageSnapshot[],
  { dryRun = false } = {},
): Promise<Alert[]> {
  const due = listNewThresholdEvents(ctx, snapshots);
  if (dryRun || due.length === 0)
    return due.map((dueEvent) => ({ ...formatAlert(ctx, dueEvent, snapshots), shown: false }));
  // Saved before anything is shown: a crash may lose a notification, but never repeats one.
  const events = await withLock(ctx, 'usage-alerts', () => {
    const newEvents = listNewThresholdEvents(ctx, snapshots);
    const entries = newEvents.map(({ key, level, until }) => [key, { level, until }]);
    const file = getSentAlertsPath(ctx);
    writePrivateFile(file, JSON.stringify({ ...tryReadObject(file), ...Object.fromEntries(entries) }));
    return newEvents;
  });
  return Promise.all(
    events.map(async (event) => {
      const { title, body } = formatAlert(ctx, event, snapshots);
      return { title, body, shown: await showNotification(ctx, title, body) };
    }),
  );
}

function listNewThresholdEvents(ctx: Context, snapshots: readonly UsageSnapshot[]): ThresholdEvent[] {
  const { notify_percent } = readUsageSettings(ctx);
  const sent = tryReadObject(getSentAlertsPath(ctx));
  const buildEvent = (snapshot: UsageSnapshot, window: UsageWindow): ThresholdEvent => ({
    key: `${snapshot.agent}/${snapshot.account}/${window.name}`,
    snapshot,
    window,
    level: window.usedPercent >= 100 ? 2 : 1,
    until: getWindowEnd(window),
  });
  const isNew = ({ key, level, window }: ThresholdEvent): boolean => {
    const last = asObject(sent[key]);
    const until = asNumber(last.until) ?? 0;
    const isNextWindow = ctx.now() >= until || (window.resetsAt ?? 0) > until + NEXT_WINDOW_MS;
    return isNextWindow || level > (asNumber(last.level) ?? 0);
  };
  return snapshots
    .filter(({ account }) => account !== undefined)
    .flatMap((snapshot) => listActiveWindows(snapshot.windows, ctx.now()).map((window) => buildEvent(snapshot, window)))
    .filter((event) => event.window.usedPercent >= notify_percent && isNew(event));
}

function formatAlert(
  ctx: Context,
  { snapshot, window, level }: ThresholdEvent,
  snapshots: readonly UsageSnapshot[],
): Omit<Alert, 'shown'> {
  const label = formatAccountLabel(snapshot, snapshots);
  const home = findByAccount(listAccountHomes(ctx), snapshot);
  const { reason, step, command } = recommendAction(ctx, { home, model: window.model, assumeUsedUp: window.name });
  const commandHint = command ? ` ${t.runNext}` : '';
  if (level === 2) return { title: t.usedUp(label, window.name), body: reason + commandHint };
  return {
    title: t.nearLimit(label, window.name, roundPercent(window.usedPercent)),
    body: t.whenExhausted(step) + commandHint,
  };
}

function getSentAlertsPath(ctx: Context): string {
  return getCachePath(ctx, 'usage', 'alerts.json');
}
