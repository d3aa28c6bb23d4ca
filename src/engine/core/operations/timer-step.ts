import { chmodSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { getServiceEnvironment } from '../../agents/program.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { findProgram } from '../../platform/programs.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import { getScheduler, type Timer } from '../../platform/timer.ts';
import { buildFileSteps } from './file-step.ts';
import { t } from './messages.ts';
import { buildStep, type Step, type StepKind } from './plan.ts';

const RETRY_COUNT = 16;
const RETRY_INTERVAL_MS = 250;
/** A timer reads no shell profile, and its agents and git need these to reach the network. */
const NETWORK_VARIABLE = /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR))$/i;

const timerSchema = z.object({ name: z.string(), running: z.boolean() });

export const timerKind: StepKind<z.infer<typeof timerSchema>> = {
  name: 'timer',
  schema: timerSchema,
  undo(ctx, { name, running }, reason): Step[] {
    if (running) return [buildStopStep(name)];
    // A failing service manager must not block a recovery, and a missing one has nothing to start.
    const mustStart = reason === 'rollback' && findProgram(ctx, getScheduler(ctx, name).stop[0]);
    return [buildStartStep(name, mustStart ? t.tryAgain : undefined)];
  },
};

/** Installs and starts a launchd or systemd user timer. Returns no step if its files are up to date. */
export function buildTimerSteps(ctx: Context, timer: Timer): Step[] {
  const { files, stop } = getScheduler(ctx, timer.name);
  const hint = t.timerHint(formatShellCommand(timer.argv));
  if (!findProgram(ctx, stop[0])) throw new UserError(t.noScheduler(stop[0]), hint);
  const networkVariables = Object.entries(ctx.env).flatMap(([name, value]): [string, string][] =>
    value && NETWORK_VARIABLE.test(name) ? [[name, value]] : [],
  );
  const variables = [...getServiceEnvironment(ctx), ...networkVariables.sort()];
  const writes = files.flatMap(({ path, text }) => buildPrivateFileSteps(ctx, path, text(timer, variables)));
  if (writes.length === 0) return [];
  return [
    ...(hasTimer(ctx, timer.name) ? [buildStopStep(timer.name)] : []),
    ...writes,
    buildStartStep(timer.name, hint),
  ];
}

/** Returns no step if the timer `name` is not installed. */
export function buildRemoveTimerSteps(ctx: Context, name: string): Step[] {
  const removals = getScheduler(ctx, name).files.flatMap(({ path }) =>
    buildFileSteps(t.removeFile(abbreviateHome(ctx, path)), path, undefined),
  );
  return removals.length > 0 ? [buildStopStep(name), ...removals] : [];
}

export function hasTimer(ctx: Context, name: string): boolean {
  return getScheduler(ctx, name).files.every(({ path }) => existsSync(path));
}

// A proxy URL can hold a password, and an existing file would keep its wider mode.
function buildPrivateFileSteps(ctx: Context, file: string, text: string): Step[] {
  return buildFileSteps(t.writeTimer(abbreviateHome(ctx, file)), file, text).map((step) => ({
    ...step,
    apply(...parameters): ReturnType<Step['apply']> {
      if (existsSync(file)) chmodSync(file, 0o600);
      return step.apply(...parameters);
    },
  }));
}

/** Without `hint` a failure is ignored. */
function buildStartStep(name: string, hint?: string): Step {
  return buildStep(timerKind, t.startTimer(name), { name, running: true }, async (ctx) => {
    const { stop, start, transientExitCode } = getScheduler(ctx, name);
    // launchd rejects a job that is already loaded.
    await ctx.run(stop);
    for (const argv of start) {
      let result = await ctx.run(argv);
      for (let retry = 0; transientExitCode && result.exitCode === transientExitCode && retry < RETRY_COUNT; retry++) {
        await sleep(RETRY_INTERVAL_MS);
        result = await ctx.run(argv);
      }
      const { ok, stderr } = result;
      if (!ok && hint) throw new UserError(t.timerFailed(argv[0], stderr.trim()), hint);
    }
  });
}

function buildStopStep(name: string): Step {
  return buildStep(timerKind, t.stopTimer(name), { name, running: false }, async (ctx) => {
    await ctx.run(getScheduler(ctx, name).stop);
  });
}
