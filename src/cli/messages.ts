import { defineMessages } from '../engine/platform/language.ts';

export const t = defineMessages(
  {
    description: 'Move a task between Claude Code and Codex with its context, and keep the two in sync.',
    jsonOption: 'print one JSON value',
    dryRunOption: 'show the plan and change nothing',
    yesOption: 'do not ask',
    linkedSession: "either side of the link (default: the calling session, or this project's newest)",
    expectedOneOf: (choices: string) => `Expected one of: ${choices}.`,
    expectedNumber: (min: number, max: number | undefined) =>
      `Expected a number ${max === undefined ? `of ${min} or more` : `from ${min} to ${max}`}.`,
    selected: (id: string, reason: string) => `Selected ${id}, ${reason}.`,
    confirmProceed: 'Proceed?',
    cannotPrompt: 'This needs confirmation, and there is no terminal to prompt on.',
    passYes: 'Pass --yes.',
    declined: 'Nothing was changed.',
    dryRun: 'Dry run: nothing was changed.',
    nothingToChange: 'Nothing to change.',
    done: (id: string) => `Done. To undo: ccx rollback ${id}`,
  },
  {
    description: '在 Claude Code 与 Codex 之间连同上下文移交任务，并让两边保持同步。',
    jsonOption: '输出一个 JSON 值',
    dryRunOption: '只显示计划，不做更改',
    yesOption: '不再询问',
    linkedSession: '关联的任意一方（默认：调用 ccx 的会话，或本项目最新的会话）',
    expectedOneOf: (choices) => `应为以下之一：${choices}。`,
    expectedNumber: (min, max) => `应为${max === undefined ? `不小于 ${min} ` : ` ${min} 到 ${max} 之间`}的数字。`,
    selected: (id, reason) => `已选择 ${id}：${reason}。`,
    confirmProceed: '是否继续？',
    cannotPrompt: '此操作需要确认，但当前没有可供询问的终端。',
    passYes: '请加上 --yes。',
    declined: '未做任何更改。',
    dryRun: '试运行：未做任何更改。',
    nothingToChange: '无需更改。',
    done: (id) => `完成。如需撤销：ccx rollback ${id}`,
  },
);
