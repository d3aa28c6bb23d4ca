import { Option } from 'commander';
import { defineMessages } from '../../engine/platform/language.ts';
import { HomeFailures } from '../../engine/workflows/install/setup/home-failures.ts';
import { planSetup, type SetupOptions, verifySetup } from '../../engine/workflows/install/setup/plan.ts';
import { applyToHomes, reportOutcome } from '../change-homes.ts';
import type { Register } from '../main.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { printLine } from '../output.ts';

const t = defineMessages(
  {
    description: 'install the plugin, status line, menu bar and tmux key; safe to repeat',
    statusline: "add Claude Code's status line after all",
    noStatusline: "leave Claude Code's status line alone, now and later",
    menubar: 'add the menu bar after all',
    noMenubar: 'leave the menu bar alone, now and later',
    tmux: 'add the tmux key for ccx switch, even without a tmux config',
    noTmux: 'leave tmux alone, now and later',
    next: 'Restart any open session to load the plugin. ccx doctor checks every part; ccx opens your sessions.',
  },
  {
    description: '在两个智能体中安装插件，以及状态栏、菜单栏和 tmux 按键；可重复运行',
    statusline: '重新添加 Claude Code 的状态栏',
    noStatusline: '现在和以后都不改动 Claude Code 的状态栏',
    menubar: '重新添加菜单栏',
    noMenubar: '现在和以后都不添加菜单栏',
    tmux: '添加 ccx switch 的 tmux 按键，即使没有 tmux 配置',
    noTmux: '现在和以后都不改动 tmux',
    next: '请重启已打开的会话以加载插件。ccx doctor 可检查各个部分；ccx 可打开你的会话。',
  },
);

export const register: Register = (program, ctx) => {
  addMutationOptions(program.command('setup').description(t.description))
    .option('--statusline', t.statusline)
    .option('--no-statusline', t.noStatusline)
    .option('--menubar', t.menubar)
    .option('--no-menubar', t.noMenubar)
    .option('--tmux', t.tmux)
    .option('--no-tmux', t.noTmux)
    .addOption(new Option('--unattended').hideHelp())
    .action(async (options: MutationOptions & SetupOptions) => {
      const failures = new HomeFailures();
      const checksHooks = !options.dryRun && !options.unattended;
      const outcome = await applyToHomes(
        ctx,
        failures,
        () => planSetup(ctx, { ...options, checksHooks }, failures),
        options,
      );
      const hookErrors = checksHooks ? await verifySetup(ctx, failures) : [];
      reportOutcome(outcome, [...failures.messages, ...hookErrors], options);
      if (outcome.operation && !options.json) printLine(t.next);
    });
};
