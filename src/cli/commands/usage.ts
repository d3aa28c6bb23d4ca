import { refreshUsage } from '../../engine/features/usage/refresh.ts';
import { buildSnapshotJson } from '../../engine/features/usage/report.ts';
import { readUsageSettings } from '../../engine/features/usage/settings.ts';
import { listPollNotices } from '../../engine/features/usage/snapshot-text.ts';
import { createTextStyler } from '../../engine/platform/color.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import type { Register } from '../main.ts';
import { addJsonOption } from '../options.ts';
import { type JsonOption, printDiagnostic, printJson, printStyled } from '../output.ts';
import { formatUsage } from '../usage-text.ts';

const t = defineMessages(
  {
    description: "show every account's limits, with resets and a forecast",
    refresh: 'query the agents even when the usage data is recent (at most every five minutes)',
  },
  { description: '显示各账号的额度、重置时间和用量预测', refresh: '即使数据较新也向智能体查询（最多每五分钟一次）' },
);

export const register: Register = (program, ctx) => {
  addJsonOption(program.command('usage').description(t.description))
    .option('--refresh', t.refresh)
    .action(async (options: JsonOption & { refresh?: boolean }) => {
      const startedAt = ctx.now();
      const settings = readUsageSettings(ctx);
      const snapshots = await refreshUsage(ctx, { force: options.refresh });
      if (options.json) printJson(snapshots.map((snapshot) => buildSnapshotJson(ctx, snapshot, settings)));
      else printStyled(formatUsage(ctx, snapshots, settings, createTextStyler(ctx.env, process.stdout.isTTY)));
      for (const line of listPollNotices(ctx, snapshots, settings, options.refresh ? startedAt : 0))
        printDiagnostic(line);
    });
};
