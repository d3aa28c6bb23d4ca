import path from 'node:path';
import { tryReadObject } from '../../platform/files.ts';
import { asArray, asNumber, asObject, asString, type JsonObject } from '../../platform/json.ts';
import type { AgentHome } from '../agent.ts';
import { FIVE_HOUR_MINUTES, parseQuota, parseTimestamp, type Quota, WEEK_MINUTES } from '../usage.ts';
import { describeAbtopFile, type Parser, type ToolFile, type ToolReport, type UsageTools } from '../usage-tools.ts';
import { parseClaudeQuotas } from './usage-data.ts';

const claudeHud: Parser = createClaudeParser((file) => ({
  readAt: parseTimestamp(file.updated_at),
  windows: parseClaudeQuotas(file),
}));

const claudeStatusBar: Parser = createClaudeParser((file) => ({ windows: parseClaudeQuotas(file.rate_limits) }));

const agentSessions: Parser = createClaudeParser((file) => {
  const parseRatioQuota = (key: string, minutes: number, model?: string): Quota[] =>
    parseQuota((asNumber(file[`${key}UsedRatio`]) ?? Number.NaN) * 100, file[`${key}ResetText`], minutes, model);
  const windows = [
    ...parseRatioQuota('fiveHour', FIVE_HOUR_MINUTES),
    ...parseRatioQuota('weekly', WEEK_MINUTES),
    ...parseRatioQuota('weekOpus', WEEK_MINUTES, 'Opus'),
  ];
  const hasFailed = file.source === 'unavailable' || file.health === 'failed';
  return { readAt: parseTimestamp(file.fetchedAt), windows: hasFailed ? [] : windows };
});

const ccstatusline: Parser = createClaudeParser((file) => {
  const windows = [
    ...parseQuota(file.sessionUsage, file.sessionResetAt, FIVE_HOUR_MINUTES),
    ...parseQuota(file.weeklyUsage, file.weeklyResetAt, WEEK_MINUTES),
    ...['Opus', 'Sonnet'].flatMap((model) =>
      parseQuota(file[`weekly${model}Usage`], file[`weekly${model}ResetAt`], WEEK_MINUTES, model),
    ),
  ];
  // It stores a window that the server did not send as 0, with no reset.
  return { windows: file.error ? [] : windows.filter(({ usedPercent, resetsAt }) => usedPercent > 0 || resetsAt) };
});

const cCometixLine: Parser = createClaudeParser((file) => ({
  readAt: parseTimestamp(file.cached_at),
  windows: [
    ...parseQuota(file.five_hour_utilization, undefined, FIVE_HOUR_MINUTES),
    ...parseQuota(file.seven_day_utilization, file.resets_at, WEEK_MINUTES),
  ],
}));

const usageMonitor: Parser = createClaudeParser((file) => {
  const limits = Object.entries(file.stale ? {} : asObject(file.limits));
  const filterByConfidence = (...levels: unknown[]): Quota[] =>
    limits.flatMap(([key, value]) => {
      const limit = asObject(value);
      const resets_at = limit.resets_at ?? limit.resets_at_epoch;
      return levels.includes(limit.confidence ?? file.confidence)
        ? parseClaudeQuotas({ [key]: { ...limit, resets_at } })
        : [];
    });
  return {
    readAt: parseTimestamp(file.generated_at),
    windows: filterByConfidence('official', 'experimental'),
    estimates: filterByConfidence('local_estimate'),
  };
});

// Its percentage is this block's projected tokens over the user's largest block, which is no quota.
const ccusage: Parser = createClaudeParser((output) => {
  const block = asObject(asArray(output.blocks).find((candidate) => asObject(candidate).isActive));
  return {
    windows: [],
    estimates: parseQuota(asObject(block.tokenLimitStatus).percentUsed, block.endTime, FIVE_HOUR_MINUTES),
  };
});

export const claudeUsageTools: UsageTools = {
  commands: [
    { name: 'Usage Monitor', parse: usageMonitor, argv: ['claude-monitor', '--once', '--output', 'json'] },
    { name: 'ccusage', parse: ccusage, argv: ['ccusage', 'blocks', '--json', '--token-limit', 'max', '--offline'] },
  ],
  codexBarTertiaryModel: 'Sonnet',
  listFiles(ctx, homes): ToolFile[] {
    const resolveHomePath = (file: string): string => path.join(ctx.home, file);
    const agentSessionsFile = 'Library/Application Support/com.triada.AgentSessions/claude_usage_latest.json';
    return [
      ...homes.flatMap((home): ToolFile[] => [
        { ...describeAbtopFile('claude', path.join(home.dir, 'abtop-rate-limits.json')), home },
        ...listHudFiles(home).map((file): ToolFile => ({ name: 'claude-hud', parse: claudeHud, file })),
      ]),
      {
        name: 'Claude Status Bar',
        parse: claudeStatusBar,
        file: resolveHomePath('.cache/claude-statusbar/last_stdin.json'),
      },
      { name: 'Agent Sessions', parse: agentSessions, file: resolveHomePath(agentSessionsFile) },
      { name: 'ccstatusline', parse: ccstatusline, file: resolveHomePath('.cache/ccstatusline/usage.json') },
      { name: 'CCometixLine', parse: cCometixLine, file: resolveHomePath('.claude/ccline/.api_usage_cache.json') },
      { name: 'Usage Monitor', parse: usageMonitor, file: resolveHomePath('.claude-monitor/state/latest.json') },
    ];
  },
};

function createClaudeParser(parse: (output: JsonObject) => Omit<ToolReport, 'agent'>): Parser {
  return (output) => [{ agent: 'claude', ...parse(asObject(output)) }];
}

function listHudFiles(home: AgentHome): string[] {
  const config = tryReadObject(path.join(home.dir, 'plugins/claude-hud/config.json'));
  const file = asString(asObject(config.display).externalUsageWritePath);
  return file && path.isAbsolute(file) ? [file] : [];
}
