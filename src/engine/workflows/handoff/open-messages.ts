import { defineMessages } from '../../platform/language.ts';

export const t = defineMessages(
  {
    goPrompt: 'Recap where this task stands and what you would do next, then wait for me.',
    argumentsNotApplied: (agent: string) =>
      `The arguments after -- were not applied, because ${agent} is already running this session. Quit it and repeat the command, or add --new.`,
    openOnOtherAccount: (current: string, requested: string, line: string) =>
      `It is open on the account "${current}". To continue on "${requested}", quit it and run: ${line}`,
    appCannotRestrict:
      'The source is read-only, which ccx cannot enforce in the desktop app, so this opens in a terminal.',
    openedInApp: (app: string) => `Opened in the ${app} app.`,
    opened: (terminal: string) => `Opened in ${terminal}.`,
    toOpen: (line: string) => `To open it: ${line}`,
    promptTooLong: (byteCount: number, limit: number) => `The prompt has ${byteCount} bytes; the limit is ${limit}.`,
    promptTooLongHint: 'Save the text in a file, and name that file in the prompt.',
    noChannel: (agent: string) => `${agent} accepts no prompt from another program.`,
    promptStarted: (agent: string) => `${agent} has started on the prompt.`,
    promptQueued: (agent: string) => `${agent} is in the middle of a turn. The prompt is in its queue.`,
    promptBlocked: (agent: string) => `${agent} is waiting for your answer. The prompt is in its queue until then.`,
    promptNotStarted: (agent: string) =>
      `The prompt is in the queue of ${agent}, which has not started on it yet. Do not send it again.`,
    promptDeferred: (agent: string, cause: string) =>
      `${agent} has not started: it receives the text with your next prompt there. ${cause}`,
    promptNotSent: (cause: string, file: string) => `The prompt was not sent, and is saved in ${file}. ${cause}`,
    userPrompt: 'A request that the user sent you through ccx',
    userPromptInFile: (file: string) => `The user sent you a request through ccx. Read it in ${file}`,
  },
  {
    goPrompt: '请回顾这项任务的当前进展和你打算做的下一步，然后等我指示。',
    argumentsNotApplied: (agent) =>
      `-- 之后的参数未生效，因为 ${agent} 已在运行该会话。请退出它后重新运行此命令，或加上 --new。`,
    openOnOtherAccount: (current, requested, line) =>
      `它已在账号“${current}”上打开。如需在“${requested}”上继续，请退出它后运行：${line}`,
    appCannotRestrict: '源会话为只读，而桌面应用无法以只读方式打开，因此改在终端中打开。',
    openedInApp: (app) => `已在 ${app} 应用中打开。`,
    opened: (terminal) => `已在 ${terminal} 中打开。`,
    toOpen: (line) => `打开方式：${line}`,
    promptTooLong: (byteCount, limit) => `提示词有 ${byteCount} 字节，上限为 ${limit}。`,
    promptTooLongHint: '请把文本存入文件，并在提示词中指明该文件。',
    noChannel: (agent) => `${agent} 不接受来自其他程序的提示词。`,
    promptStarted: (agent) => `${agent} 已开始处理该提示词。`,
    promptQueued: (agent) => `${agent} 正在处理一轮对话，提示词已进入它的队列。`,
    promptBlocked: (agent) => `${agent} 正在等待你的答复，在此之前提示词会留在它的队列中。`,
    promptNotStarted: (agent) => `提示词已进入 ${agent} 的队列，但它尚未开始处理。请勿重复发送。`,
    promptDeferred: (agent, cause) => `${agent} 尚未开始：它会随你在那边的下一条提示词收到这段文本。${cause}`,
    promptNotSent: (cause, file) => `提示词未发送，已保存在 ${file}。${cause}`,
    userPrompt: '用户通过 ccx 发给你的请求',
    userPromptInFile: (file) => `用户通过 ccx 给你发了一条请求，请阅读 ${file}`,
  },
);
