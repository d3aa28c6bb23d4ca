import { defineMessages } from '../../../platform/language.ts';

export const t = defineMessages(
  {
    bind: (key: string, file: string) => `Bind the tmux key "prefix ${key}" to ccx switch (${file})`,
    unbind: (file: string) => `Remove the tmux key for ccx switch (${file})`,
    noFreeKey: (keys: string, line: string) =>
      `The tmux keys ${keys} are all bound. For ccx switch, add this to your tmux config with a free KEY: ${line}`,
    readOnly: (file: string, line: string) => `${file} is read-only. For a key that runs ccx switch, add: ${line}`,
    readOnlyRetained: (file: string) => `${file} is read-only, so its key for ccx switch is not removed.`,
    notInstalled: 'tmux is not installed, so it gets no key.',
    commandFailed: (command: string, cause: string) => `tmux ${command} failed: ${cause}`,
    commandFailedHint: 'Try again, or pass --no-tmux.',
  },
  {
    bind: (key, file) => `将 tmux 按键“prefix ${key}”绑定到 ccx switch（${file}）`,
    unbind: (file) => `移除 ccx switch 的 tmux 按键（${file}）`,
    noFreeKey: (keys, line) =>
      `tmux 按键 ${keys} 都已被绑定。如需 ccx switch，请将 KEY 换成空闲按键后加入 tmux 配置：${line}`,
    readOnly: (file, line) => `${file} 是只读的。如需运行 ccx switch 的按键，请加入：${line}`,
    readOnlyRetained: (file) => `${file} 是只读的，因此未移除其中 ccx switch 的按键。`,
    notInstalled: 'tmux 未安装，因此不添加按键。',
    commandFailed: (command, cause) => `tmux ${command} 失败：${cause}`,
    commandFailedHint: '请重试，或加上 --no-tmux。',
  },
);
