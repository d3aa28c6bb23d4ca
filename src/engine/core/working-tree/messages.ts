import { defineMessages, pluralize } from '../../platform/language.ts';
import { toSingleLine } from '../../platform/text.ts';

const MAX_LISTED_PATHS = 20;

export const t = defineMessages(
  {
    changeFiles: (fileCount: number, paths: string) => `Change ${pluralize(fileCount, 'file')}: ${paths}`,
    andMore: (pathCount: number) => ` and ${pathCount} more`,
    gitFailed: (command: string, cause: string) => `git ${command} failed: ${cause}`,
    rootNotFound: (root: string) => `The working tree ${root} no longer exists.`,
    modifiedSincePlan: (paths: string) => `Modified since the change was planned: ${paths}.`,
    runAgain: 'Run the command again.',
    verificationFailed: (paths: string) => `The content on disk differs from what was written: ${paths}.`,
    invalidAttachment: (file: string) => `The saved file content ${file} is missing or corrupt.`,
    rollbackConflict: (paths: string) => `The rollback conflicts with later edits in ${paths}; nothing was changed.`,
    rollbackConflictHint: 'Revert those edits first, or select another operation from ccx log: ccx rollback ID',
  },
  {
    changeFiles: (fileCount, paths) => `更改 ${fileCount} 个文件：${paths}`,
    andMore: (pathCount) => ` 及另外 ${pathCount} 个`,
    gitFailed: (command, cause) => `git ${command} 失败：${cause}`,
    rootNotFound: (root) => `工作树 ${root} 已不存在。`,
    modifiedSincePlan: (paths) => `以下路径在生成计划后被修改：${paths}。`,
    runAgain: '请重新运行该命令。',
    verificationFailed: (paths) => `磁盘上的内容与写入的不一致：${paths}。`,
    invalidAttachment: (file) => `已保存的文件内容 ${file} 缺失或已损坏。`,
    rollbackConflict: (paths) => `回滚与 ${paths} 中之后的编辑冲突，未做任何更改。`,
    rollbackConflictHint: '请先撤销这些编辑，或从 ccx log 中选择其他操作：ccx rollback ID',
  },
);

export function formatPaths(paths: readonly string[]): string {
  const remainingCount = paths.length - MAX_LISTED_PATHS;
  const names = paths.slice(0, MAX_LISTED_PATHS).map((file) => toSingleLine(file.toWellFormed()));
  return names.join(', ') + (remainingCount > 0 ? t.andMore(remainingCount) : '');
}
