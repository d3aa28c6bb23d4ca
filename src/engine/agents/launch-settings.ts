import { readSettings, type Settings, setting } from '../platform/config.ts';
import type { Context } from '../platform/context.ts';
import { defineAgentSettings } from './settings.ts';

const TABLE = {
  ...defineAgentSettings('program'),
  /** `auto`, or a terminal's name in lower case, with hyphens for spaces. */
  terminal: setting.oneOf(
    'auto',
    'tmux',
    'zellij',
    'iterm2',
    'terminal',
    'ghostty',
    'wezterm',
    'kitty',
    'gnome-terminal',
    'konsole',
    'windows-terminal',
  ),
  /** The default of `--go`. */
  go: setting.flag(false),
};

export function readLaunchSettings(ctx: Context): Settings<typeof TABLE> {
  return readSettings(ctx, 'launch', TABLE);
}
