import { defineMessages } from '../../../platform/language.ts';

export const t = defineMessages(
  {
    notBundle: (name: string, cause: string) => `${name} is not a ccx bundle (${cause}).`,
    notBundleHint: 'Create one with ccx export, without --markdown.',
    empty: 'it is empty',
    newer: (name: string) => `${name} was exported by a newer ccx.`,
    newerHint: 'Run ccx update on this machine.',
    tooLarge: (name: string, limit: string) => `${name} is over the ${limit} limit for a bundle.`,
    tooLargeHint: 'Hand off a summary instead: ccx to AGENT SESSION --print',
    missing: (name: string) => `There is no file ${name}.`,
    pointer: (id: string) => `ask the user, who can run \`ccx show ${id}\` on the machine it came from`,
    imported: (title: string, agent: string) => `Import "${title}" into ${agent}`,
    otherBranch: (exportedBranch: string, currentBranch: string) =>
      `It was exported on branch ${exportedBranch}, and this directory is on ${currentBranch}.`,
    uncommitted: (files: number) => `Uncommitted changes stayed on the other machine: ${files} in all.`,
  },
  {
    notBundle: (name, cause) => `${name} 不是 ccx 会话包（${cause}）。`,
    notBundleHint: '请用 ccx export 生成，不要加 --markdown。',
    empty: '内容为空',
    newer: (name) => `${name} 由更新版本的 ccx 导出。`,
    newerHint: '请在这台机器上运行 ccx update。',
    tooLarge: (name, limit) => `${name} 超过了会话包 ${limit} 的上限。`,
    tooLargeHint: '可改用精简文本移交：ccx to AGENT SESSION --print',
    missing: (name) => `没有文件 ${name}。`,
    pointer: (id) => `请询问用户，他们可以在来源机器上运行 \`ccx show ${id}\``,
    imported: (title, agent) => `将“${title}”导入 ${agent}`,
    otherBranch: (exportedBranch, currentBranch) =>
      `导出时位于分支 ${exportedBranch}，而此文件夹位于 ${currentBranch}。`,
    uncommitted: (files) => `有 ${files} 项未提交的更改留在了另一台机器上。`,
  },
);
