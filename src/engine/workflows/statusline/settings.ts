import { readSettings, type Settings, setting } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';

const STATUSLINE = {
  countdown: setting.oneOf('inline', 'line', 'off'),
  accounts: setting.oneOf('all', 'active'),
  bar_width: setting.number(5, 0, 20),
  color: setting.flag(true),
  wrap: setting.text(),
  tee: setting.text(),
};

export type StatuslineSettings = Settings<typeof STATUSLINE>;

/** The `[statusline]` table of config.toml. */
export function readStatuslineSettings(ctx: Context): StatuslineSettings {
  return readSettings(ctx, 'statusline', STATUSLINE);
}
