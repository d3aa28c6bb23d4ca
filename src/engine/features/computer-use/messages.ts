import { defineMessages } from '../../platform/language.ts';

export const t = defineMessages(
  {
    ended: (cause: string) => `The computer-use runtime stopped: ${cause}`,
    endedHint: 'The next call starts it again, with no variables.',
    notStarted: (cause: string) => `The computer-use runtime did not start: ${cause}`,
    notStartedHint: 'Check that Computer Use works in the ChatGPT app, then call this tool again.',
    timedOut: (seconds: number) => `no response in ${seconds} s`,
  },
  {
    ended: (cause) => `电脑操作运行时已停止：${cause}`,
    endedHint: '下一次调用会重新启动它，原有变量不再保留。',
    notStarted: (cause) => `电脑操作运行时未能启动：${cause}`,
    notStartedHint: '请确认 Computer Use 在 ChatGPT 应用中可用，然后再次调用此工具。',
    timedOut: (seconds) => `${seconds} 秒内没有响应`,
  },
);
