import type { Context } from '../platform/context.ts';
import { asObject } from '../platform/json.ts';
import type { AgentHome, AgentId } from './agent.ts';
import { FIVE_HOUR_MINUTES, parseQuota, parseTimestamp, type Quota, WEEK_MINUTES } from './usage.ts';

/** Third-party tools, the most trusted first. */
export const TOOL_NAMES = [
  'CodexBar',
  'magpie',
  'abtop',
  'claude-hud',
  'Claude Status Bar',
  'Agent Sessions',
  'ccstatusline',
  'CCometixLine',
  'Usage Monitor',
  'ccusage',
] as const;

export interface ToolReport {
  readonly agent: AgentId;
  readonly email?: string;
  /** Without it, the time of the file or of the call. */
  readonly readAt?: number;
  readonly windows: readonly Quota[];
  readonly estimates?: readonly Quota[];
}

/** Ignores unknown keys. An absent value is unknown. */
export type Parser = (output: unknown) => ToolReport[];

interface Tool {
  readonly name: (typeof TOOL_NAMES)[number];
  readonly parse: Parser;
}

export interface ToolCommand extends Tool {
  /** Fixed, because some tools have subcommands that spend quota. */
  readonly argv: readonly [string, ...string[]];
}

export interface ToolFile extends Tool {
  readonly file: string;
  /** The account whose home contains `file`, and which it therefore describes. */
  readonly home?: AgentHome;
}

/** The third-party tools that report one agent's usage. */
export interface UsageTools {
  readonly commands: readonly ToolCommand[];
  /** The model family whose week CodexBar reports as `tertiary`. */
  readonly codexBarTertiaryModel?: string;
  listFiles(ctx: Context, homes: readonly AgentHome[]): ToolFile[];
}

/** abtop writes one file per agent, in one format. */
export function describeAbtopFile(agent: AgentId, file: string): ToolFile {
  const parseWindow = (window: unknown, minutes: number): Quota[] => {
    const { used_percentage, resets_at, window_minutes } = asObject(window);
    return parseQuota(used_percentage, resets_at, window_minutes ?? minutes);
  };
  const parse: Parser = (output) => {
    const { source, five_hour, seven_day, updated_at } = asObject(output);
    const windows = [...parseWindow(five_hour, FIVE_HOUR_MINUTES), ...parseWindow(seven_day, WEEK_MINUTES)];
    return source === agent ? [{ agent, readAt: parseTimestamp(updated_at), windows }] : [];
  };
  return { name: 'abtop', file, parse };
}
