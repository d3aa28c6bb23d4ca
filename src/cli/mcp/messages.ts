import { defineMessages } from '../../engine/platform/language.ts';

export const t = defineMessages(
  {
    pullNow: 'Call pull to receive them now.',
    nothingNew: 'Nothing new: this session has all of its partner’s progress.',
    unknownCaller: 'ccx cannot tell which session is calling.',
    unknownCallerHint: "Pass this session's id as `session`.",
    otherProject: (title: string, project: string) => `"${title}" belongs to another project, ${project}.`,
    otherProjectHint: 'Ask the user whether to link it to this session. After link, it can be read.',
    delegated: 'A delegated job can read sessions, but cannot link them or hand them off.',
  },
  {
    pullNow: '调用 pull 可立即接收。',
    nothingNew: '没有新内容：本会话已收到关联会话的全部进展。',
    unknownCaller: 'ccx 无法确定是哪个会话在调用。',
    unknownCallerHint: '请通过 `session` 传入本会话的 ID。',
    otherProject: (title, project) => `“${title}”属于另一个项目：${project}。`,
    otherProjectHint: '请询问用户是否将其与本会话关联。调用 link 之后即可读取。',
    delegated: '委派的任务可以读取会话，但不能关联或移交会话。',
  },
);
