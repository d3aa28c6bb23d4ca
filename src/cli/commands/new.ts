import { type Command, Option } from 'commander';
import type { AgentId } from '../../engine/agents/agent.ts';
import { findAgent, formatAgentIds } from '../../engine/agents/registry.ts';
import { formatLaunchCommand } from '../../engine/core/launch/launch.ts';
import { findTabTerminal, openInTab } from '../../engine/core/launch/tab.ts';
import type { Context } from '../../engine/platform/context.ts';
import { UsageError, UserError } from '../../engine/platform/errors.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { createTaskWorktree, planTask, type TaskRequest } from '../../engine/workflows/new-task/plan.ts';
import { splitAgentArguments } from '../agent-arguments.ts';
import type { Register } from '../main.ts';
import { t as cli } from '../messages.ts';
import { addMutationOptions, type MutationOptions } from '../options.ts';
import { printDiagnostic, printJson, printLine } from '../output.ts';
import { canPromptUser, promptConfirmation } from '../prompt.ts';
import { superviseRun } from '../run/supervise.ts';

const t = defineMessages(
  {
    description: 'start a task on the agent and account with the most quota left',
    agent: 'the agent to start; by default the one with the most quota left',
    arguments: 'passed to the agent; put them after --',
    worktree: 'work in the git worktree of this branch, and create both if needed',
    prompt: 'the first prompt, sent at once',
    account: 'the account to start on',
    here: 'start in this terminal, not in a new tab',
    noOpen: 'only print the command that starts the agent',
    unexpected: (word: string, agents: string) => `"${word}" is not an agent. ${agents}`,
    unexpectedExtra: (word: string) => `Unexpected argument "${word}".`,
    unexpectedHint: "Pass a prompt with --prompt, and the agent's own arguments after --.",
    startAnyway: 'Start anyway?',
    started: (label: string, terminal: string) => `Started ${label} in a new ${terminal} tab.`,
    toStart: (command: string) => `To start it: ${command}`,
  },
  {
    description: '用剩余额度最多的智能体和账号开始一个任务',
    agent: '要启动的智能体；默认为剩余额度最多的一个',
    arguments: '传给智能体的参数；请放在 -- 之后',
    worktree: '在该分支的 git 工作树中工作；不存在时创建',
    prompt: '第一条提示，立即发送',
    account: '要使用的账号',
    here: '在当前终端启动，而不是新标签页',
    noOpen: '只输出启动智能体的命令',
    unexpected: (word, agents) => `“${word}”不是智能体。${agents}`,
    unexpectedExtra: (word) => `多余的参数“${word}”。`,
    unexpectedHint: '提示请用 --prompt 传入，智能体自己的参数请放在 -- 之后。',
    startAnyway: '仍要启动吗？',
    started: (label, terminal) => `已在新的 ${terminal} 标签页中启动 ${label}。`,
    toStart: (command) => `启动命令：${command}`,
  },
);

interface Flags extends MutationOptions, Pick<TaskRequest, 'worktree' | 'prompt' | 'account'> {
  readonly here?: boolean;
  readonly open: boolean;
}

export const register: Register = (program, ctx) => {
  const command = program
    .command('new')
    .description(t.description)
    .usage('[options] [agent] [-- arguments...]')
    .argument('[agent]', t.agent)
    .argument('[arguments...]', t.arguments)
    .option('-w, --worktree <name>', t.worktree)
    .option('--prompt <text>', t.prompt)
    .option('--account <name>', t.account)
    .addOption(new Option('--here', t.here).conflicts(['open', 'json']))
    .option('--no-open', t.noOpen);
  addMutationOptions(command).action((_agent: string, _args: string[], flags: Flags) => {
    const { worktree, prompt, account } = flags;
    return startTask(ctx, { cwd: ctx.cwd, ...parseOperands(command), worktree, prompt, account }, flags);
  });
};

function parseOperands(command: Command): { agent: AgentId | undefined; args: string[] } {
  const { words, args } = splitAgentArguments(command.args);
  const [name, extra] = words;
  const agent = name === undefined ? undefined : findAgent(name)?.id;
  if (name !== undefined && !agent)
    throw new UsageError(t.unexpected(name, cli.expectedOneOf(formatAgentIds('commandLine', ', '))), t.unexpectedHint);
  if (extra !== undefined) throw new UsageError(t.unexpectedExtra(extra), t.unexpectedHint);
  return { agent, args };
}

async function startTask(ctx: Context, request: TaskRequest, flags: Flags): Promise<void> {
  const plan = await planTask(ctx, request);
  const { run, launch, worktree, usageNotice } = plan;
  const report = flags.json ? printDiagnostic : printLine;
  const printTask = (operation: string | null, terminal: string | null = null): void => {
    const { agent, account } = run.home;
    const task = { agent, account, cwd: run.cwd, worktree: request.worktree ?? null, command: launch.argv };
    if (flags.json) printJson({ ...task, terminal, operation });
  };
  if (usageNotice) report(usageNotice);
  for (const warning of plan.warnings) printDiagnostic(`! ${warning}`);
  if (flags.dryRun) {
    report([...(worktree ? [worktree.summary] : []), t.toStart(formatLaunchCommand(launch)), cli.dryRun].join('\n'));
    return printTask(null);
  }
  if (plan.isExhausted && canPromptUser() && !flags.yes && !(await promptConfirmation(t.startAnyway)))
    throw new UserError(cli.declined);

  const { operationId, lines } = await createTaskWorktree(ctx, request, plan);
  for (const line of lines) report(line);
  const isOnlyTerminal = !findTabTerminal(ctx) && flags.open && !flags.json && canPromptUser();
  if (flags.here || isOnlyTerminal) {
    process.exitCode = await superviseRun(ctx, run, false);
    return;
  }
  const onFailure = (cause: string): void => {
    printDiagnostic(cause);
    process.exitCode = 1;
  };
  const terminal = flags.open ? await openInTab(ctx, launch, onFailure) : undefined;
  report(terminal ? t.started(plan.label, terminal) : t.toStart(formatLaunchCommand(launch)));
  printTask(operationId, terminal);
}
