// The command-line side of setup and uninstall, which continue when one agent's home fails.
import type { Plan } from '../engine/core/operations/plan.ts';
import type { Context } from '../engine/platform/context.ts';
import { defineMessages } from '../engine/platform/language.ts';
import { toSingleLine } from '../engine/platform/text.ts';
import type { HomeFailures } from '../engine/workflows/install/setup/home-failures.ts';
import { applyWithConfirmation, type ChangeJson } from './change.ts';
import { t as shared } from './messages.ts';
import type { MutationOptions } from './options.ts';
import { printDiagnostic, printResult } from './output.ts';

const t = defineMessages(
  {
    retrying: 'A step failed and was reverted; continuing without that agent.',
    incomplete: (id: string | null): string =>
      id ? `Partly done. To undo: ccx rollback ${id}` : 'Nothing was changed.',
  },
  {
    retrying: '有一个步骤失败并已撤回；将跳过该智能体继续。',
    incomplete: (id) => (id ? `部分完成。撤销命令：ccx rollback ${id}` : '未做任何更改。'),
  },
);

/** `applyWithConfirmation`, repeated without each home whose step fails. A retry is a subset of the plan that the user accepted. */
export function applyToHomes(
  ctx: Context,
  failures: HomeFailures,
  createPlan: () => Promise<Plan>,
  options: MutationOptions,
): Promise<ChangeJson> {
  return failures.retryWithoutFailed(ctx, async (isRetry) => {
    if (isRetry) printDiagnostic(t.retrying);
    return applyWithConfirmation(ctx, createPlan, { ...options, yes: options.yes || isRetry });
  });
}

/** Prints the outcome, closing with `successText` if given. Any of `errors` makes the exit code 1. */
export function reportOutcome(
  outcome: ChangeJson,
  errors: readonly string[],
  options: MutationOptions,
  successText?: string,
): void {
  const { operation, steps, warnings } = outcome;
  for (const error of errors) printDiagnostic(toSingleLine(`ccx: ${error}`));
  if (errors.length > 0) process.exitCode = 1;
  printResult(options, { ...outcome, warnings: [...warnings, ...errors] }, () => {
    if (options.dryRun && steps.length > 0) return shared.dryRun;
    if (errors.length > 0) return t.incomplete(operation);
    return successText ?? (operation ? shared.done(operation) : shared.nothingToChange);
  });
}
