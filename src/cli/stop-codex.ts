import type { Planner } from '../engine/core/operations/plan.ts';
import { prepareWithCodexStop } from '../engine/features/providers/prepare.ts';
import type { Context } from '../engine/platform/context.ts';
import { defineMessages } from '../engine/platform/language.ts';
import { applyAndReport } from './change.ts';
import type { MutationOptions } from './options.ts';

const t = defineMessages({ stopAndGo: 'Stop Codex and proceed?' }, { stopAndGo: '是否停止 Codex 并继续？' });

/** `runMutation`, for a plan that may retag Codex's threads: its daemon and app are stopped first, if the user agrees. */
export async function changeWithCodexStopped(ctx: Context, planner: Planner, options: MutationOptions): Promise<void> {
  const operation = await prepareWithCodexStop(ctx, planner);
  await applyAndReport(operation, options, operation.stopsCodex ? t.stopAndGo : undefined);
}
