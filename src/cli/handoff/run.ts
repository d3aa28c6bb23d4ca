// Asks a handoff's questions and prints its result. Loaded only when reached, so that `--print` stays quick.
import { runHere } from '../../engine/core/launch/here.ts';
import { buildResumeLaunch } from '../../engine/core/launch/launch.ts';
import { type Session, toSessionJson } from '../../engine/core/sessions/session.ts';
import type { Context } from '../../engine/platform/context.ts';
import { UserError } from '../../engine/platform/errors.ts';
import { formatCount } from '../../engine/platform/format.ts';
import { toSingleLine } from '../../engine/platform/text.ts';
import { executeHandoff } from '../../engine/workflows/handoff/execute.ts';
import { t as handoff } from '../../engine/workflows/handoff/messages.ts';
import type { OpenResult } from '../../engine/workflows/handoff/open.ts';
import {
  type HandoffOptions,
  type HandoffPlan,
  type HandoffQuestion,
  planHandoff,
} from '../../engine/workflows/handoff/plan.ts';
import { normalizePrompt } from '../../engine/workflows/handoff/prompt.ts';
import {
  describeHandoff,
  describeTarget,
  formatSourceLine,
  getPlanWarnings,
} from '../../engine/workflows/handoff/report.ts';
import { t as cli } from '../messages.ts';
import type { MutationOptions } from '../options.ts';
import { printDiagnostic, printResult } from '../output.ts';
import { canPromptUser, promptConfirmation } from '../prompt.ts';
import { readDetailsLookup } from '../session-details.ts';
import { t } from './messages.ts';
import type { HandoffFlags } from './options.ts';

/** Plans again after each answer that changes the options. */
export async function planInteractively(
  ctx: Context,
  source: Session,
  options: HandoffOptions,
  flags: HandoffFlags,
): Promise<HandoffPlan> {
  const canPrompt = isInteractive(flags);
  const plan = await planHandoff(ctx, source, { allowsFallbackDirectory: canPrompt, ...options });
  for (const question of plan.questions) {
    const changes = await resolveQuestion(question, canPrompt);
    if (changes) return planInteractively(ctx, source, { ...options, ...changes }, flags);
  }
  return plan;
}

export async function runHandoff(
  ctx: Context,
  plan: HandoffPlan,
  options: HandoffOptions,
  flags: HandoffFlags,
): Promise<void> {
  const printHandoff = async (
    current: HandoffPlan,
    lines: readonly string[],
    command: readonly string[] | null,
    operation: string | null,
  ): Promise<void> => {
    const getDetails = await readDetailsLookup(ctx);
    const toJson = (session?: Session): object | null => (session ? toSessionJson(session, getDetails(session)) : null);
    const bytes = current.kind === 'resume' ? 0 : Buffer.byteLength(current.text);
    const value = { source: toJson(current.source), target: toJson(current.target), command, bytes, operation };
    printResult(flags, value, () => lines.join('\n'));
    if (flags.json) for (const line of lines) printDiagnostic(line);
  };
  for (const warning of getPlanWarnings(plan)) printDiagnostic(`! ${toSingleLine(warning)}`);

  if (flags.dryRun && plan.kind !== 'prefill') {
    const steps = plan.operation.steps.map((step) => `  - ${step.summary}`);
    const lines = [...(plan.source ? [formatSourceLine(plan.source)] : []), ...describeTarget(ctx, plan), ...steps];
    return printHandoff(
      plan,
      [...lines, cli.dryRun],
      buildResumeLaunch(ctx, plan.target, {
        home: plan.home,
        args: options.args,
        prompt: normalizePrompt(options.prompt),
      }).argv,
      null,
    );
  }
  await confirmWorkingSource(plan, flags);
  const result = await executeHandoff(ctx, plan, options);
  await printHandoff(
    result.plan,
    await describeHandoff(ctx, result),
    result.opened?.launch.argv ?? null,
    result.operationId,
  );
  await finishOpening(ctx, result.opened, flags);
}

/** Throws if the user declines to hand off a source that is in the middle of a turn. */
export async function confirmWorkingSource(plan: HandoffPlan, flags: MutationOptions): Promise<void> {
  const isSourceWorking = plan.questions.some(({ kind }) => kind === 'source-working');
  if (isSourceWorking && isInteractive(flags) && !(await promptConfirmation(t.anyway)))
    throw new UserError(cli.declined);
}

/** Runs the agent for `--here`, and sets the exit code. */
export async function finishOpening(
  ctx: Context,
  opened: OpenResult | undefined,
  { here }: { readonly here?: boolean },
): Promise<void> {
  if (opened?.delivery?.status === 'failed') process.exitCode = 1;
  if (here && opened?.state === 'closed') process.exitCode = await runHere(ctx, opened.launch);
}

/** Returns the options that the answer changes, or undefined to keep the plan. */
async function resolveQuestion(
  question: HandoffQuestion,
  canPrompt: boolean,
): Promise<Partial<HandoffOptions> | undefined> {
  switch (question.kind) {
    case 'missing-directory': {
      const isAccepted = await promptConfirmation(t.useFallbackDirectory(question.missing, question.fallback));
      return isAccepted ? { cwd: question.fallback } : { allowsFallbackDirectory: false };
    }
    case 'expired-cache': {
      const costs = handoff.expiredCacheCosts(formatCount(question.resumeTokens), formatCount(question.newTokens));
      printDiagnostic(canPrompt ? costs : `${costs} ${t.expiredCacheHint}`);
      return canPrompt && (await promptConfirmation(t.createNew)) ? { forceNew: true } : undefined;
    }
    case 'full-size':
      printDiagnostic(handoff.fullCosts(formatCount(question.fullTokens), formatCount(question.digestTokens)));
      return canPrompt && !(await promptConfirmation(t.sendFull)) ? { full: false, forceNew: true } : undefined;
    case 'source-working':
      // Asked by `runHandoff`, after the warning that explains it.
      return undefined;
  }
}

function isInteractive(flags: MutationOptions): boolean {
  return canPromptUser() && !flags.yes && !flags.dryRun;
}
