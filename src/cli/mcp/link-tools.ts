// The tools that act for the calling session.

import { cleanText } from '../../engine/core/digest/markup.ts';
import { assertNoUnfinishedOperation } from '../../engine/core/operations/assert-finished.ts';
import type { Planner } from '../../engine/core/operations/plan.ts';
import { prepareOperation } from '../../engine/core/operations/prepare.ts';
import { formatAmbiguityWarning, resolveSession } from '../../engine/core/sessions/resolve.ts';
import type { Session } from '../../engine/core/sessions/session.ts';
import { getSyncWarnings } from '../../engine/features/links/hook-status.ts';
import type { SessionKey } from '../../engine/features/links/link.ts';
import {
  describeUndeliveredTurns,
  getUndeliveredTurnCount,
  readLinkState,
} from '../../engine/features/links/link-state.ts';
import { planLink, planUnlink, requireLink } from '../../engine/features/links/plan.ts';
import { createUpdate } from '../../engine/features/links/update.ts';
import type { Context } from '../../engine/platform/context.ts';
import { executeHandoff } from '../../engine/workflows/handoff/execute.ts';
import { type HandoffOptions, planHandoff } from '../../engine/workflows/handoff/plan.ts';
import { describeHandoff, getPlanWarnings } from '../../engine/workflows/handoff/report.ts';
import { getHandoffTarget } from '../../engine/workflows/handoff/target.ts';
import { t as cli } from '../messages.ts';
import { t } from './messages.ts';

export interface HandoffToolInput {
  readonly note?: string;
  readonly prompt?: string;
  readonly new?: boolean;
  readonly open?: boolean;
}

export async function runLinkTool(ctx: Context, session: Session, partner: string): Promise<string> {
  const choice = resolveSession(ctx, partner, { excludedAgent: session.agent });
  const outcome = await applyWithoutConfirmation(ctx, () => planLink(ctx, session, choice.session));
  const state = readLinkState(ctx, requireLink(ctx, session));
  const undeliveredCount = getUndeliveredTurnCount(state, session);
  const lines = [
    ...outcome,
    formatAmbiguityWarning(choice),
    describeUndeliveredTurns(state),
    undeliveredCount > 0 && t.pullNow,
  ];
  return [...lines, ...(await getSyncWarnings(ctx, [session, choice.session]))].filter(Boolean).join('\n');
}

export async function runUnlinkTool(ctx: Context, session: SessionKey): Promise<string> {
  return (await applyWithoutConfirmation(ctx, () => planUnlink(ctx, session))).join('\n');
}

/** Returns the update that the next prompt would receive. It counts as delivered once the transcript holds this result. */
export function runPullTool(ctx: Context, session: Session): string {
  const hookContext = { transcript: session.path, cwd: session.cwd };
  return createUpdate(ctx, requireLink(ctx, session), session, hookContext)?.text ?? t.nothingNew;
}

export async function runHandoffTool(ctx: Context, session: Session, input: HandoffToolInput): Promise<string> {
  await assertNoUnfinishedOperation(ctx);
  const open = input.open === false ? 'none' : 'tab';
  const options: HandoffOptions = {
    to: getHandoffTarget(ctx, session),
    note: input.note,
    prompt: input.prompt && cleanText(input.prompt),
    forceNew: input.new,
    open,
    caller: 'tool',
  };
  const result = await executeHandoff(ctx, await planHandoff(ctx, session, options), options);
  return [...(await describeHandoff(ctx, result)), ...getPlanWarnings(result.plan)].join('\n');
}

async function applyWithoutConfirmation(ctx: Context, planner: Planner): Promise<string[]> {
  const { plan, apply } = await prepareOperation(ctx, planner);
  if (plan.steps.length === 0) return [plan.summary, cli.nothingToChange];
  await assertNoUnfinishedOperation(ctx);
  const manifest = await apply();
  return [plan.summary, ...(plan.warnings ?? []), manifest ? cli.done(manifest.id) : cli.nothingToChange];
}
