import { Option } from 'commander';
import { defineMessages } from '../../engine/platform/language.ts';
import { buildStatusLine, type StatusLineOptions } from '../../engine/workflows/statusline/status-line.ts';
import { readAgentInput } from '../agent-input.ts';
import type { Register } from '../main.ts';
import { printStyled } from '../output.ts';

const t = defineMessages(
  {
    description: "print Claude Code's status line: context, limits and link",
    wrap: 'also run this status line command, and show its output first',
    tee: "keep a copy of Claude Code's input in this file",
    countdown: 'where the time to each reset goes',
  },
  {
    description: '输出 Claude Code 的状态栏：模型、上下文、各账号额度和关联状态',
    wrap: '同时运行这条状态栏命令，并先显示它的输出',
    tee: '将 Claude Code 的输入另存到此文件',
    countdown: '重置倒计时的显示位置',
  },
);

// entries/statusline.ts handles the two forms that setup writes; this handles the rest.
export const register: Register = (program, ctx) => {
  program
    .command('statusline')
    .description(t.description)
    .option('--wrap <command>', t.wrap)
    .option('--tee <file>', t.tee)
    .addOption(new Option('--countdown <where>', t.countdown).choices(['inline', 'line', 'off']))
    .action(async (options: StatusLineOptions) => printStyled(await buildStatusLine(ctx, readAgentInput(), options)));
};
