import { defineMessages } from '../../platform/language.ts';

export const t = defineMessages(
  {
    problem: {
      'not-installed': (account: string, _detail: string) => `${account} is not installed.`,
      unsupported: (account: string, _detail: string) =>
        `The installed ${account} has no way to read its cloud sessions.`,
      'signed-out': (account: string, _detail: string) => `${account} needs signing in to read cloud sessions.`,
      failed: (account: string, detail: string) => `${account} could not read its cloud: ${detail}`,
    },
    signIn: (command: string) => `Sign in with: ${command}`,
    tryAgain: 'Try again in a moment.',
    noMatch: (query: string) => `No cloud session matches "${query}".`,
    ambiguous: (query: string, ids: string) => `"${query}" matches several cloud sessions: ${ids}.`,
    seeList: 'See ccx cloud, and pass an id.',
    empty: (title: string) => `"${title}" has no turns yet.`,
    noProject: (repository: string, directory: string) =>
      `No project here has the repository ${repository}, so the session starts in ${directory}; --cwd selects another directory.`,
    note: (id: string) =>
      `This ran in the cloud as ${id}, on another checkout. Its changes are not in this directory unless the user has fetched or applied them.`,
  },
  {
    problem: {
      'not-installed': (account) => `${account} 未安装。`,
      unsupported: (account) => `已安装的 ${account} 不支持读取云端会话。`,
      'signed-out': (account) => `${account} 需要登录才能读取云端会话。`,
      failed: (account, detail) => `${account} 无法读取云端：${detail}`,
    },
    signIn: (command) => `登录命令：${command}`,
    tryAgain: '请稍后重试。',
    noMatch: (query) => `没有与“${query}”匹配的云端会话。`,
    ambiguous: (query, ids) => `“${query}”匹配多个云端会话：${ids}。`,
    seeList: '请查看 ccx cloud，并指定一个 id。',
    empty: (title) => `“${title}”还没有任何对话。`,
    noProject: (repository, directory) =>
      `本机没有项目使用仓库 ${repository}，因此会话从 ${directory} 开始；可用 --cwd 指定其他文件夹。`,
    note: (id) => `这段工作在云端（${id}）的另一份检出中进行。除非用户已拉取或应用，否则其更改不在当前文件夹中。`,
  },
);
