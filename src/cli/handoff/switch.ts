// `switch` and `resume` when focusing a tab is not enough.
import { getAgentLabel } from '../../engine/agents/registry.ts';
import { locateSession } from '../../engine/core/launch/focus.ts';
import { buildResumeLaunch, formatLaunchCommand } from '../../engine/core/launch/launch.ts';
import type { Session } from '../../engine/core/sessions/session.ts';
import type { Context } from '../../engine/platform/context.ts';
import { UserError } from '../../engine/platform/errors.ts';
import { toSingleLine } from '../../engine/platform/text.ts';
import { executeHandoff } from '../../engine/workflows/handoff/execute.ts';
import { describeOpenResult, type OpenResult, openTarget } from '../../engine/workflows/handoff/open.ts';
import { normalizePrompt } from '../../engine/workflows/handoff/prompt.ts';
import { describeHandoff, describeTarget, getPlanWarnings } from '../../engine/workflows/handoff/report.ts';
import { getHandoffTarget } from '../../engine/workflows/handoff/target.ts';
import { finishSetup } from '../../engine/workflows/install/setup/finish.ts';
import { t as cli } from '../messages.ts';
import { printDiagnostic } from '../output.ts';
import type { GoToFlags, GoToResult } from './go-to.ts';
import { t } from './messages.ts';
import { buildHandoffOptions } from './options.ts';
import { confirmWorkingSource, finishOpening, planInteractively } from './run.ts';

export async function switchAgent(ctx: Context, source: Session, goToFlags: GoToFlags): Promise<GoToResult> {
  const flags = { ...goToFlags, open: true };
  if (!flags.dryRun) for (const notice of await finishSetup(ctx)) printDiagnostic(notice);
  const options = buildHandoffOptions(ctx, getHandoffTarget(ctx, source), flags);
  const plan = await planInteractively(ctx, source, options, flags);
  const warnings = getPlanWarnings(plan).map((warning) => `! ${toSingleLine(warning)}`);
  for (const warning of warnings) printDiagnostic(warning);
  if (flags.dryRun && plan.kind === 'resume') return previewResume(ctx, plan.target, flags);
  if (flags.dryRun && plan.kind === 'create') {
    const steps = plan.operation.steps.map((step) => `  - ${step.summary}`);
    const lines = [...describeTarget(ctx, plan), ...steps, cli.dryRun];
    return { action: 'handoff', target: plan.target, lines, problems: [], isHidden: false };
  }
  await confirmWorkingSource(plan, flags);
  const result = await executeHandoff(ctx, plan, options);
  const { opened } = result;
  const lines = await describeHandoff(ctx, result);
  return {
    action: result.plan.kind !== 'resume' ? 'handoff' : opened?.state === 'focus' ? 'focus' : 'resume',
    target: result.plan.target,
    lines,
    problems: [...(opened?.problems ?? []), ...warnings, ...lines.filter((line) => line.startsWith('! '))],
    ...describeVisibility(ctx, opened, flags),
  };
}

export async function resumeSession(ctx: Context, target: Session, flags: GoToFlags): Promise<GoToResult> {
  if (target.kind === 'subagent' || target.archived)
    throw new UserError(t.notResumable(target.shortId), t.notResumableHint(target.agent, target.shortId));
  if (flags.dryRun) return previewResume(ctx, target, flags);
  const opened = await openTarget(ctx, target, { open: flags.here ? 'here' : 'tab' });
  return {
    action: opened.state === 'focus' ? 'focus' : 'resume',
    target,
    lines: describeOpenResult(opened, !flags.here),
    problems: opened.problems,
    ...describeVisibility(ctx, opened, flags),
  };
}

async function previewResume(ctx: Context, target: Session, flags: GoToFlags): Promise<GoToResult> {
  const prompt = normalizePrompt(flags.prompt);
  const isOpen = (await locateSession(ctx, target)) !== undefined;
  const line = isOpen
    ? t.wouldFocus(getAgentLabel(target.agent), target.shortId)
    : t.wouldRun(formatLaunchCommand(buildResumeLaunch(ctx, target, { prompt })));
  return { action: isOpen ? 'focus' : 'resume', target, lines: [line, cli.dryRun], problems: [], isHidden: false };
}

function describeVisibility(
  ctx: Context,
  opened: OpenResult | undefined,
  flags: GoToFlags,
): Pick<GoToResult, 'isHidden' | 'finish'> {
  return { isHidden: opened?.state === 'closed', finish: () => finishOpening(ctx, opened, flags) };
}
