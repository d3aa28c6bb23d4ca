import { defineMessages } from '../../engine/platform/language.ts';
import { runHook } from '../hook/run.ts';
import type { Register } from '../main.ts';

const t = defineMessages(
  {
    description: "add the linked session's progress to a prompt",
    agent: 'claude or codex; the event comes as JSON on stdin',
  },
  {
    description: '把关联会话的进展加入提示词',
    agent: 'claude 或 codex；事件以 JSON 形式从标准输入传入',
  },
);

export const register: Register = (program) => {
  program.command('hook').description(t.description).argument('<agent>', t.agent).action(runHook);
};
