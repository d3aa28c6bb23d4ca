import { statSync, utimesSync } from 'node:fs';
import { getOriginPath } from '../../core/homes/cloud-homes.ts';
import { hasUnfinishedOperation } from '../../core/operations/paths.ts';
import { spawnBackground } from '../../platform/background.ts';
import { readSettings, type Settings, setting } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';
import { getSelfCommand } from '../../platform/install.ts';
import { MINUTE } from '../../platform/time.ts';

const CLOUD = { follow: setting.flag(true), follow_minutes: setting.number(3, 1, 1440) };

/** A slower sync continues in the background, and its turns are delivered with the next prompt. */
const SYNC_TIMEOUT_MS = 6000;

/** The `[cloud]` table of config.toml. */
export function readCloudSettings(ctx: Context): Settings<typeof CLOUD> {
  return readSettings(ctx, 'cloud', CLOUD);
}

/** Before a prompt in the partner of a cloud session: reads that one session again, if it is time. */
export async function followCloud(ctx: Context, copyId: string): Promise<void> {
  const { follow, follow_minutes } = readCloudSettings(ctx);
  const origin = getOriginPath(ctx, copyId);
  const triedAt = statSync(origin, { throwIfNoEntry: false })?.mtimeMs;
  if (!follow || triedAt === undefined || Math.abs(ctx.now() - triedAt) < follow_minutes * MINUTE) return;
  // The command below would revert an interrupted operation, which a hook must never do.
  if (hasUnfinishedOperation(ctx)) return;
  // Updated first, so that an outage costs one timeout per interval instead of one per prompt.
  utimesSync(origin, new Date(ctx.now()), new Date(ctx.now()));

  const child = spawnBackground({ cwd: ctx.home, env: ctx.env }, [...getSelfCommand(), 'cloud', '--sync', copyId]);
  await new Promise((resolve) => {
    child.once('close', resolve);
    setTimeout(resolve, SYNC_TIMEOUT_MS).unref();
  });
  child.unref();
}
