import path from 'node:path';
import { Option } from 'commander';
import type { Planner } from '../../engine/core/operations/plan.ts';
import type { Context } from '../../engine/platform/context.ts';
import { getPackageRoot } from '../../engine/platform/install.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { planInstall, planUpdate, rerunSetup } from '../../engine/workflows/install/update/install.ts';
import { t as updates } from '../../engine/workflows/install/update/messages.ts';
import { runScheduledCheck } from '../../engine/workflows/install/update/scheduled.ts';
import { findUpdate } from '../../engine/workflows/install/update/source.ts';
import { AUTO_MODES, type AutoMode, planUpdateTimer } from '../../engine/workflows/install/update/timer.ts';
import { applyWithConfirmation, runMutation } from '../change.ts';
import type { Register } from '../main.ts';
import { t as shared } from '../messages.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { printResult } from '../output.ts';

const t = defineMessages(
  {
    description: 'update ccx the way it was installed, then run setup again',
    check: 'only say whether there is a newer ccx',
    from: 'install this tarball or git+URL',
    auto: 'check every six hours; off until you choose',
  },
  {
    description: '按原来的安装方式更新 ccx，然后重新设置',
    check: '只查看是否有新版 ccx',
    from: '安装此压缩包或 git+URL',
    auto: '每六小时检查一次；默认关闭',
  },
);

interface UpdateOptions extends MutationOptions {
  readonly check?: boolean;
  readonly from?: string;
  readonly auto?: AutoMode;
  readonly scheduled?: AutoMode;
}

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('update').description(t.description))
    .addOption(new Option('--check', t.check).conflicts(['from', 'auto']))
    .addOption(new Option('--from <file>', t.from).conflicts('auto'))
    .addOption(new Option('--auto <mode>', t.auto).choices(AUTO_MODES))
    .addOption(new Option('--scheduled <mode>').choices(AUTO_MODES).hideHelp())
    .action(async (options: UpdateOptions) => {
      const { auto, check, from, scheduled } = options;
      const root = getPackageRoot();
      if (scheduled) return runScheduledCheck(ctx, root, scheduled);
      if (auto) return void (await runMutation(ctx, () => planUpdateTimer(ctx, auto), options));
      if (from)
        return installUpdate(
          ctx,
          () => planInstall(root, from.startsWith('git+') ? from : path.resolve(ctx.cwd, from)),
          options,
        );
      const update = await findUpdate(ctx, root);
      if (update.available && !check) return installUpdate(ctx, () => planUpdate(root, update), options);
      printResult(options, update, () => (update.available ? updates.available : updates.upToDate)(update.source));
    });
};

async function installUpdate(ctx: Context, planner: Planner, options: MutationOptions): Promise<void> {
  const outcome = await applyWithConfirmation(ctx, planner, options);
  if (outcome.operation) await rerunSetup(ctx, getPackageRoot());
  printResult(options, outcome, () => (outcome.operation ? updates.updated : shared.dryRun));
}
