import type { Plan } from '../../../core/operations/plan.ts';
import { buildRemoveTimerSteps, buildTimerSteps } from '../../../core/operations/timer-step.ts';
import type { Context } from '../../../platform/context.ts';
import { getLauncherPath } from '../setup/launcher.ts';
import { planLauncherSteps } from '../setup/managed-files.ts';
import { t } from './messages.ts';

export const AUTO_MODES = ['notify', 'install', 'off'] as const;
export type AutoMode = (typeof AUTO_MODES)[number];

const TIMER_NAME = 'update';
const INTERVAL_MINUTES = 6 * 60;

/** Turns the periodic check on or off. `mode` is stored in the timer's command line. */
export function planUpdateTimer(ctx: Context, mode: AutoMode): Plan {
  const argv = [getLauncherPath(ctx), 'update', '--scheduled', mode];
  const steps =
    mode === 'off'
      ? buildRemoveTimerSteps(ctx, TIMER_NAME)
      : [
          ...planLauncherSteps(ctx),
          ...buildTimerSteps(ctx, { name: TIMER_NAME, argv, everyMinutes: INTERVAL_MINUTES }),
        ];
  return { kind: 'update-timer', summary: t.auto[mode], steps };
}
