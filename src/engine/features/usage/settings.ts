import { defineAgentSettings } from '../../agents/settings.ts';
import { readSettings, type Settings, setting } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';
import { MINUTE } from '../../platform/time.ts';
import { TOOL_COMMANDS } from './tools/table.ts';

const USAGE = {
  warning_percent: setting.number(75, 1, 100),
  notify_percent: setting.number(90, 1, 100),
  critical_percent: setting.number(95, 1, 100),
  wait_minutes: setting.number(30, 0, 1440),
  stale_minutes: setting.number(15, 1, 1440),
  poll_minutes: setting.number(5, 5, 1440),
  expiring_minutes: setting.number(180, 0, 10_080),
  expiring_unused_percent: setting.number(25, 1, 100),
  ...defineAgentSettings('smaller_model'),
  ask_agents: setting.flag(true),
  tool_files: setting.flag(true),
  tool_commands: setting.someOf(...TOOL_COMMANDS.map(({ argv }) => argv[0])),
};

export type UsageSettings = Settings<typeof USAGE>;

/** The `[usage]` table of config.toml. */
export function readUsageSettings(ctx: Context): UsageSettings {
  return readSettings(ctx, 'usage', USAGE);
}

export function isStale(readAt: number, { stale_minutes }: UsageSettings, now: number): boolean {
  return now - readAt > stale_minutes * MINUTE;
}
