import type { Manifest } from '../../core/operations/journal.ts';
import type { Planner } from '../../core/operations/plan.ts';
import { type PendingOperation, prepareOperation } from '../../core/operations/prepare.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { defineMessages } from '../../platform/language.ts';
import { findRunningCodex, hasCodexWindow, needsCodexStopped, stopCodex } from './running.ts';

const t = defineMessages(
  {
    running: 'Codex is running; it must be quit first.',
    window: 'Codex is open in a terminal; quit it there first.',
    untouched: 'Nothing was stopped or changed.',
    daemon: "Codex's daemon is running and will be stopped first, which ends any turn in progress in it.",
    app: 'The Codex app will be asked to quit, and opened again afterwards.',
  },
  {
    running: 'Codex 正在运行，必须先退出。',
    window: 'Codex 正在某个终端中运行，请先在那里退出。',
    untouched: '未停止任何程序，也未做任何更改。',
    daemon: 'Codex 的后台服务正在运行，将先停止它，其中进行中的回合会随之结束。',
    app: '将请求 Codex 应用退出，完成后重新打开。',
  },
);

export interface OperationWithCodexStop extends PendingOperation {
  /** Codex's daemon or app is running, and `apply` stops it first. The plan has a warning about it. */
  readonly stopsCodex: boolean;
}

/** Prepares an operation that may retag Codex's threads. `planner` is called again once Codex has stopped. */
export async function prepareWithCodexStop(ctx: Context, planner: Planner): Promise<OperationWithCodexStop> {
  const { plan: initialPlan, apply } = await prepareOperation(ctx, planner);
  const runningCodex = needsCodexStopped(initialPlan) ? await findRunningCodex(ctx) : undefined;
  const stops = [...(runningCodex?.daemon ? [t.daemon] : []), ...(runningCodex?.app ? [t.app] : [])];
  const isOpenInTerminal = runningCodex?.running && (await hasCodexWindow(ctx));
  const notices = isOpenInTerminal
    ? [t.window, ...stops]
    : runningCodex?.running && stops.length === 0
      ? [t.running]
      : stops;
  const plan = { ...initialPlan, warnings: [...notices, ...(initialPlan.warnings ?? [])] };
  if (!runningCodex || stops.length === 0) return { plan, apply, stopsCodex: false };
  return {
    plan,
    stopsCodex: true,
    async apply(onProgress): Promise<Manifest | undefined> {
      // Stopping the daemon would disconnect an open terminal session, and the plan would still be rejected.
      if (await hasCodexWindow(ctx)) throw new UserError(t.window, t.untouched);
      const reopen = await stopCodex(ctx, runningCodex);
      try {
        return await apply(onProgress, { forceReplan: true });
      } finally {
        await reopen();
      }
    },
  };
}
