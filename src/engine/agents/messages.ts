import { catalogue } from '../platform/language.ts';

export const t = catalogue(
  {
    notInstalled: (agent: string) => `${agent} is not installed, or not on PATH.`,
    install: (command: string) => `Install it with: ${command}`,
    serverFailed: (method: string, cause: string) => `Codex did not carry out ${method}: ${cause}`,
    serverFailedHint: 'Check that codex starts by itself, then try again.',
    commandFailed: (command: string, cause: string) => `${command} failed: ${cause}`,
    commandFailedHint: (program: string) => `Check that ${program} starts by itself and is up to date, then try again.`,
    settingsNotJson: (place: string) =>
      `${place} is not a plain JSON object, so Claude Code ignores the file; ccx left it as it is.`,
    settingsNotJsonHint: 'Correct that line (comments and trailing commas are not allowed), then try again.',
    approvalFailed: "Codex did not keep the approval of ccx's hook.",
    approveByHand: 'Start codex and approve the hook when it asks.',
    managedSettings: "your organization's managed settings",
    blockedBy: (setting: string, file: string) => `The hook is turned off by ${setting} in ${file}.`,
    configRejected: (details: string) => `The agent rejects its settings (${details}).`,
    modeSkipsHooks: (exitHint: string) => `The agent starts in a mode that skips hooks (${exitHint}).`,
    hookNotLoaded: (plugin: string) =>
      `The agent does not load the hook of ${plugin}; managed settings may restrict plugins.`,
    notImage: (file: string) => `--image takes a PNG, JPEG, GIF or WebP file; ${file} is not one.`,
  },
  {
    notInstalled: (agent) => `${agent} 未安装，或不在 PATH 中。`,
    install: (command) => `安装命令：${command}`,
    serverFailed: (method, cause) => `Codex 未能执行 ${method}：${cause}`,
    serverFailedHint: '请确认 codex 能单独启动，然后重试。',
    commandFailed: (command, cause) => `${command} 失败：${cause}`,
    commandFailedHint: (program) => `请确认 ${program} 能单独启动且为最新版本，然后重试。`,
    settingsNotJson: (place) => `${place} 不是标准的 JSON 对象，Claude Code 会忽略该文件；ccx 未改动它。`,
    settingsNotJsonHint: '请改正该行（不允许注释和末尾逗号）后重试。',
    approvalFailed: 'Codex 未保存对 ccx 钩子的批准。',
    approveByHand: '请启动 codex，并在它询问时批准该钩子。',
    managedSettings: '组织的托管设置',
    blockedBy: (setting, file) => `钩子已被 ${file} 中的 ${setting} 关闭。`,
    configRejected: (details) => `智能体拒绝加载其设置（${details}）。`,
    modeSkipsHooks: (exitHint) => `智能体以跳过钩子的模式启动（${exitHint}）。`,
    hookNotLoaded: (plugin) => `智能体未加载 ${plugin} 的钩子；托管设置可能限制了插件。`,
    notImage: (file) => `--image 只接受 PNG、JPEG、GIF 或 WebP 文件；${file} 不符合。`,
  },
);
