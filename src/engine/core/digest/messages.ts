import { defineMessages, pluralize } from '../../platform/language.ts';

/** Stored in sessions and read back by relays.ts, whatever the language is by then. */
export const LABELS = {
  en: { request: 'User', summary: 'Summary', subagent: 'Subagent', plan: 'Plan', goal: '/goal' },
  zh: { request: '用户', summary: '摘要', subagent: '子智能体', plan: '计划', goal: '/goal' },
};

export const t = defineMessages(
  {
    labels: LABELS.en,
    previousAgent: 'Previous agent',
    via: { typed: '', command: '', local: '', 'mid-turn': 'while the agent worked', answer: 'answering a question' },
    reasoning: 'reasoning',
    compactionSummary: 'written by the agent when it compacted',
    approval: (approved?: boolean): string => (approved === undefined ? '' : approved ? 'approved' : 'not approved'),
    unfinished: 'unfinished',
    stopped: { limit: 'Stopped at a usage limit', interrupt: 'Interrupted by the user', error: 'Stopped by an error' },
    outcome: { ok: '', failed: 'failed', running: 'started, no result recorded', interrupted: 'interrupted' },
    exitCode: (code: number) => `exit ${code}`,
    byUser: 'run by the user',
    change: { add: 'new file', update: '', delete: 'deleted' },
    image: 'Image',
    imageNotTransferred: 'An image that could not be transferred',
    inProgress: 'in progress',
    turn: (number: number) => `Turn ${number}`,
    conversation: 'Conversation',
    status: 'Status',
    goalAndLast: (first: number, last: number) =>
      `The goal is the user's request in turn ${first}, and the last request is in turn ${last}.`,
    unfinishedCalls: 'In progress when it stopped; check whether it finished before you run it again:',
    failures: 'Failed and not seen to pass since:',
    inTurn: (number: number) => `turn ${number}`,
    openTasks: (done: number) => `Open tasks (${done} more done):`,
    filesChanged: (files: number) => `${pluralize(files, 'file')} changed by the agent:`,
    more: (remainingCount: number) => `(and ${remainingCount} more)`,
    omissionNotice: (omitted: number, turns: number, pointer: string) =>
      `Summarized: ${omitted ? `${omitted} of ${pluralize(turns, 'turn')} omitted, as are some steps of the others` : 'some text is omitted'}; […] marks truncation. To read it all: ${pointer}`,
  },
  {
    labels: LABELS.zh,
    previousAgent: '先前的智能体',
    via: { typed: '', command: '', local: '', 'mid-turn': '在智能体工作途中', answer: '回答提问' },
    reasoning: '推理',
    compactionSummary: '智能体压缩上下文时所写',
    approval: (approved) => (approved === undefined ? '' : approved ? '已批准' : '未批准'),
    unfinished: '未完成',
    stopped: { limit: '因用量上限而停止', interrupt: '被用户中断', error: '因错误而停止' },
    outcome: { ok: '', failed: '失败', running: '已开始，未记录结果', interrupted: '已中断' },
    exitCode: (code) => `退出码 ${code}`,
    byUser: '由用户运行',
    change: { add: '新文件', update: '', delete: '已删除' },
    image: '图片',
    imageNotTransferred: '一张无法带过来的图片',
    inProgress: '进行中',
    turn: (number) => `第 ${number} 轮`,
    conversation: '对话',
    status: '当前进展',
    goalAndLast: (first, last) => `目标见用户在第 ${first} 轮的请求，最后一个请求在第 ${last} 轮。`,
    unfinishedCalls: '停止时仍在进行；再次运行前请先确认它是否已经完成：',
    failures: '失败且此后未见通过：',
    inTurn: (number) => `第 ${number} 轮`,
    openTasks: (done) => `未完成的任务（另有 ${done} 项已完成）：`,
    filesChanged: (files) => `智能体改动过 ${files} 个文件：`,
    more: (remainingCount) => `（另有 ${remainingCount} 项）`,
    omissionNotice: (omitted, turns, pointer) =>
      `已精简：${omitted ? `共 ${turns} 轮，略去 ${omitted} 轮，其余各轮也略去了部分步骤` : '略去了部分内容'}；[…] 表示删节。阅读全文：${pointer}`,
  },
);
