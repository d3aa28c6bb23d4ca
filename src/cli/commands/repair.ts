import { defineMessages } from '../../engine/platform/language.ts';
import { planRepair } from '../../engine/workflows/install/setup/repair.ts';
import { applyWithConfirmation } from '../change.ts';
import type { Register } from '../main.ts';
import { t as shared } from '../messages.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { printDiagnostic, printResult } from '../output.ts';

const t = defineMessages(
  {
    description: "rebuild ccx's indexes, and have Codex migrate its older threads",
    repaired: 'Repaired.',
    partly: 'Repaired, except for the threads above.',
  },
  {
    description: '重建 ccx 的索引，并让 Codex 迁移旧格式的会话',
    repaired: '修复完成。',
    partly: '除上述会话外均已修复。',
  },
);

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('repair').description(t.description)).action(async (options: MutationOptions) => {
    const problems: string[] = [];
    const outcome = await applyWithConfirmation(ctx, () => planRepair(ctx, (line) => problems.push(line)), options);
    for (const line of problems) printDiagnostic(line);
    const closing = problems.length > 0 ? t.partly : t.repaired;
    printResult(options, { ...outcome, warnings: problems }, () => (options.dryRun ? shared.dryRun : closing));
    if (problems.length > 0) process.exitCode = 1;
  });
};
