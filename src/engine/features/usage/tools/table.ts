import { listAgentsWith, loadCapability } from '../../../agents/registry.ts';
import type { ToolCommand } from '../../../agents/usage-tools.ts';
import * as parse from './parsers.ts';

const AGENT_IDS = listAgentsWith('usageTools');

export const TOOL_COMMANDS: readonly ToolCommand[] = [
  {
    name: 'CodexBar',
    parse: parse.parseCodexBarOutput,
    argv: ['codexbar', 'usage', '--provider', 'both', '--format', 'json', '--json-only'],
  },
  { name: 'magpie', parse: parse.parseMagpieOutput, argv: ['magpie', 'quota', ...AGENT_IDS, '--json'] },
  { name: 'abtop', parse: parse.parseAbtopOutput, argv: ['abtop', '--json'] },
  ...AGENT_IDS.flatMap((agent) => loadCapability(agent, 'usageTools').commands),
];
