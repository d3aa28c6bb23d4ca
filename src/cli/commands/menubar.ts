import { Argument, Option } from 'commander';
import type { AgentId } from '../../engine/agents/agent.ts';
import { getSelfCommand } from '../../engine/platform/install.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { CLICKS, type Click, formatMenu, isXbar, PLUGIN_VARIABLE } from '../../engine/workflows/menubar/format.ts';
import { buildMenu } from '../../engine/workflows/menubar/menu.ts';
import { refreshMenuOnChange } from '../../engine/workflows/menubar/refresh.ts';
import type { Register } from '../main.ts';
import { addJsonOption, parseAgent } from '../options.ts';
import { type JsonOption, printResult } from '../output.ts';

const t = defineMessages(
  {
    description: 'print the menu for SwiftBar or xbar, and notify of limits',
    click: 'what a click in the menu asks for',
    agent: "the clicked session's agent",
    id: "the clicked session's id",
  },
  {
    description: '输出供 SwiftBar 或 xbar 使用的菜单，并发送额度通知',
    click: '菜单点击所请求的操作',
    agent: '所点击会话的智能体',
    id: '所点击会话的 ID',
  },
);

export const register: Register = (program, ctx) => {
  addJsonOption(program.command('menubar').description(t.description))
    .addArgument(new Argument('[click]', t.click).choices(CLICKS))
    .argument('[agent]', t.agent, parseAgent)
    .argument('[id]', t.id)
    .addOption(new Option('--monitor <states>').hideHelp())
    .action(
      async (
        click: Click | undefined,
        agent: AgentId | undefined,
        id: string | undefined,
        options: JsonOption & { monitor?: string },
      ) => {
        if (click) return (await import('../../engine/workflows/menubar/click.ts')).handleClick(ctx, click, agent, id);
        if (options.monitor !== undefined) return refreshMenuOnChange(ctx, options.monitor);
        const menu = await buildMenu(ctx);
        const target = ctx.env[PLUGIN_VARIABLE] ?? getSelfCommand()[1] ?? '';
        printResult(options, menu, () => formatMenu(menu, target, !isXbar(ctx.env)));
      },
    );
};
