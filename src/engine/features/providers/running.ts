import { setTimeout as delay } from 'node:timers/promises';
import type { AgentHome } from '../../agents/agent.ts';
import { readCodexConfig } from '../../agents/codex/config.ts';
import {
  hasOpenRollout,
  hasStoreInUse,
  isDaemonRunning,
  isOpenInTerminal,
} from '../../agents/codex/provider-tags/in-use.ts';
import { isAppRunning, quitApp, reopenApp, stopDaemon } from '../../agents/codex/provider-tags/stop.ts';
import { findStores } from '../../agents/codex/provider-tags/stores.ts';
import { createRuntime } from '../../agents/program.ts';
import type { Plan } from '../../core/operations/plan.ts';
import type { Context } from '../../platform/context.ts';
import { listAffectedHomes } from './homes.ts';
import { retagKind } from './retag-step.ts';

export interface RunningCodex {
  readonly running: boolean;
  /** The background server that Codex's TUI starts is running. */
  readonly daemon: boolean;
  /** The desktop app is open. */
  readonly app: boolean;
}

const POLL_MS = 200;
const DAEMON_TIMEOUT_MS = 3000;
const APP_TIMEOUT_MS = 20_000;

export function needsCodexStopped(plan: Plan): boolean {
  return plan.steps.some(({ kind }) => kind.name === retagKind.name);
}

export async function findRunningCodex(ctx: Context): Promise<RunningCodex> {
  const busy = await listBusyHomes(ctx);
  const running = busy.length > 0;
  return { running, daemon: busy.some(({ dir }) => isDaemonRunning(dir)), app: running && (await isAppRunning(ctx)) };
}

export function hasCodexWindow(ctx: Context): Promise<boolean> {
  return isOpenInTerminal(
    ctx,
    listAffectedHomes(ctx).flatMap(({ dir }) => findStores(ctx, dir, readCodexConfig(dir))),
  );
}

/**
 * Asks the daemon and the app to stop, waits up to a timeout, and returns a function that reopens the app. If
 * Codex is still running, it is not killed and applying the plan throws. Replan first, since Codex writes on exit.
 */
export async function stopCodex(ctx: Context, { app, daemon }: RunningCodex): Promise<() => Promise<void>> {
  if (app) await quitApp(ctx);
  for (const home of daemon ? await listBusyHomes(ctx) : [])
    if (isDaemonRunning(home.dir)) await stopDaemon(ctx, createRuntime(ctx, home));
  const timeoutMs = app ? APP_TIMEOUT_MS : daemon ? DAEMON_TIMEOUT_MS : 0;
  for (let elapsedMs = 0; elapsedMs < timeoutMs && (await listBusyHomes(ctx)).length > 0; elapsedMs += POLL_MS)
    await delay(POLL_MS);
  return async () => {
    if (app) await reopenApp(ctx);
  };
}

async function listBusyHomes(ctx: Context): Promise<AgentHome[]> {
  const busy: AgentHome[] = [];
  for (const home of listAffectedHomes(ctx)) {
    const stores = findStores(ctx, home.dir, readCodexConfig(home.dir));
    if (hasStoreInUse(home.dir, stores) || (await hasOpenRollout(ctx, home.dir))) busy.push(home);
  }
  return busy;
}
