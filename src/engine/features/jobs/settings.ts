import type { AgentId } from '../../agents/agent.ts';
import { defineAgentSettings } from '../../agents/settings.ts';
import { readSettings, type Settings, setting } from '../../platform/config.ts';
import type { Context } from '../../platform/context.ts';

/** One week, safely below the 32-bit limit of a timer's milliseconds. */
export const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

const TABLE = {
  ...defineAgentSettings('model', 'effort'),
  timeout: setting.number(3600, 0, MAX_TIMEOUT_SECONDS),
  keep_days: setting.number(30, 1, 3650),
  subagent_models: setting.textList(),
};

export function readDelegateSettings(ctx: Context): Settings<typeof TABLE> {
  return readSettings(ctx, 'delegate', TABLE);
}

/** From the environment, else config.toml. Undefined leaves the choice to the agent's own configuration. */
export function readAgentDefault(ctx: Context, agent: AgentId, key: 'model' | 'effort'): string | undefined {
  return ctx.env[`CCX_${agent}_${key}`.toUpperCase()] || readDelegateSettings(ctx)[`${agent}_${key}`] || undefined;
}
