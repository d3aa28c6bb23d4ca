// The output of the third-party tools that report on several agents. Unknown keys are ignored, and an absent value is unknown.
import type { AgentId } from '../../../agents/agent.ts';
import { AGENT_IDS, findCapability } from '../../../agents/registry.ts';
import { FIVE_HOUR_MINUTES, parseQuota, parseTimestamp, type Quota, WEEK_MINUTES } from '../../../agents/usage.ts';
import type { Parser, ToolReport } from '../../../agents/usage-tools.ts';
import { asArray, asObject, asString, type JsonObject } from '../../../platform/json.ts';

const MINUTES_PER: Readonly<Record<string, number>> = { minute: 1, hour: 60, day: 1440, week: WEEK_MINUTES };

export const parseCodexBarOutput: Parser = (output) =>
  parseAgentEntries([output].flat(), 'provider', (entry, agent) => {
    const usage = asObject(entry.usage);
    const parseRateWindow = (rateWindow: unknown, minutes: number, model?: string): Quota[] => {
      const { usedPercent, resetsAt, windowMinutes, isSyntheticPlaceholder } = asObject(rateWindow);
      return isSyntheticPlaceholder ? [] : parseQuota(usedPercent, resetsAt, windowMinutes ?? minutes, model);
    };
    // Other extra windows limit a feature, not a model. A model's title is its name followed by "only".
    const modelWindows = asArray(usage.extraRateWindows)
      .map(asObject)
      .filter(({ id, usageKnown }) => asString(id)?.startsWith(`${agent}-weekly-scoped-`) && usageKnown !== false)
      .flatMap(({ title, window }) =>
        typeof title === 'string' ? parseRateWindow(window, WEEK_MINUTES, title.replace(/ only$/i, '')) : [],
      );
    const tertiaryModel = findCapability(agent, 'usageTools')?.codexBarTertiaryModel;
    // Without that model's week, `tertiary` repeats another model's.
    const isListed = ({ model, usedPercent, resetsAt }: Quota): boolean =>
      modelWindows.some(
        (other) => other.model === model || (other.usedPercent === usedPercent && other.resetsAt === resetsAt),
      );
    const tertiary = tertiaryModel ? parseRateWindow(usage.tertiary, WEEK_MINUTES, tertiaryModel) : [];
    return {
      email: asString(asObject(usage.identity).accountEmail),
      readAt: parseTimestamp(usage.updatedAt),
      windows: [
        ...parseRateWindow(usage.primary, FIVE_HOUR_MINUTES),
        ...parseRateWindow(usage.secondary, WEEK_MINUTES),
        ...modelWindows,
        ...tertiary.filter((window) => !isListed(window)),
      ],
    };
  });

export const parseMagpieOutput: Parser = (output) =>
  parseAgentEntries(asArray(output), 'provider', (entry) => ({
    email: asString(entry.user),
    readAt: parseTimestamp(entry.readAt) ?? parseTimestamp(entry.asOf),
    windows: (entry.kind === 'subscription' && !entry.error ? asArray(entry.windows) : []).flatMap(parseMagpieWindow),
  }));

function parseMagpieWindow(window: unknown): Quota[] {
  const { name, used, resetsAt, text, unlimited, balance } = asObject(window);
  const [, unitCount, unit = '', model] =
    /^(\d+) *(minute|hour|day|week)s?(?: *· *(.+))?$/i.exec(asString(name) ?? '') ?? [];
  if (!unitCount || text || unlimited || (balance ?? undefined) !== undefined) return [];
  return parseQuota(used, resetsAt, Number(unitCount) * (MINUTES_PER[unit.toLowerCase()] ?? 0), model);
}

export const parseAbtopOutput: Parser = (output) =>
  parseAgentEntries(asArray(asObject(output).rate_limits), 'source', (entry) => ({
    readAt: parseTimestamp(entry.updated_at) ?? 0,
    windows: [
      ...parseQuota(
        entry.five_hour_pct,
        entry.five_hour_resets_at,
        entry.five_hour_window_minutes ?? FIVE_HOUR_MINUTES,
      ),
      ...parseQuota(entry.seven_day_pct, entry.seven_day_resets_at, entry.seven_day_window_minutes ?? WEEK_MINUTES),
    ],
  }));

function parseAgentEntries(
  entries: readonly unknown[],
  agentKey: string,
  parse: (entry: JsonObject, agent: AgentId) => Omit<ToolReport, 'agent'>,
): ToolReport[] {
  return entries.map(asObject).flatMap((entry) => {
    const agent = AGENT_IDS.find((name) => name === entry[agentKey]);
    return agent ? { agent, ...parse(entry, agent) } : [];
  });
}
