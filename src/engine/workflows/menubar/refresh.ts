// The menu bar apps run a plugin once a minute. In between, a background process asks for a new menu when a state changes.
import path from 'node:path';
import { formatStates, monitorOpenSessions } from '../../core/sessions/live-monitor.ts';
import type { LiveSnapshot } from '../../core/sessions/live-snapshot.ts';
import { spawnBackground } from '../../platform/background.ts';
import type { Context } from '../../platform/context.ts';
import { readText } from '../../platform/files.ts';
import { getSelfCommand } from '../../platform/install.ts';
import { getCachePath } from '../../platform/paths.ts';
import { tryWriteFile } from '../../platform/write.ts';
import { isXbar, PLUGIN_VARIABLE } from './format.ts';

/** Longer than the plugin's interval. The process ends by itself once the plugin is no longer run. */
const TIMEOUT_MS = 70_000;
const OWNER_CHECK_INTERVAL_MS = 1000;

/** Starts the process for a menu that displays `snapshot`, if a menu bar app is the caller. It replaces the previous one. */
export function startMenuMonitor(ctx: Context, snapshot: LiveSnapshot): void {
  if (ctx.platform !== 'darwin' || !ctx.env[PLUGIN_VARIABLE]) return;
  const child = spawnBackground(ctx, [...getSelfCommand(), 'menubar', '--monitor', formatStates(snapshot)]);
  child.unref();
  tryWriteFile(getOwnerFile(ctx), String(child.pid));
}

/** Waits until the states differ from `displayedStates`, and then asks the app to run the plugin. */
export async function refreshMenuOnChange(ctx: Context, displayedStates: string): Promise<void> {
  const isOwner = (): boolean => readText(getOwnerFile(ctx)) === String(process.pid);
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const stopMonitor = monitorOpenSessions(
    ctx,
    (snapshot) => formatStates(snapshot) !== displayedStates && resolve(true),
  );
  const deadline = Date.now() + TIMEOUT_MS;
  const timer = setInterval(() => (!isOwner() || Date.now() > deadline) && resolve(false), OWNER_CHECK_INTERVAL_MS);
  const hasChanged = await promise;
  stopMonitor();
  clearInterval(timer);
  if (hasChanged && isOwner()) await ctx.run(['open', '-g', buildRefreshUrl(ctx)]);
}

function buildRefreshUrl({ env }: Context): string {
  const fileName = path.basename(env[PLUGIN_VARIABLE] ?? '');
  return isXbar(env)
    ? `xbar://app.xbarapp.com/refreshPlugin?path=${encodeURIComponent(fileName)}`
    : `swiftbar://refreshplugin?name=${encodeURIComponent(fileName.replace(/\..*/, ''))}`;
}

function getOwnerFile(ctx: Context): string {
  return getCachePath(ctx, isXbar(ctx.env) ? 'xbar-monitor' : 'swiftbar-monitor');
}
