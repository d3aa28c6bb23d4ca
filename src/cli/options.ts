import { type Command, InvalidArgumentError } from 'commander';
import type { AgentId } from '../engine/agents/agent.ts';
import { AGENT_IDS, findAgent } from '../engine/agents/registry.ts';
import { t } from './messages.ts';
import type { JsonOption } from './output.ts';

export interface MutationOptions extends JsonOption {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

/** Adds `--json`. */
export function addJsonOption(command: Command): Command {
  return command.option('--json', t.jsonOption);
}

/** Adds `--json`, `--dry-run` and `--yes`. */
export function addMutationOptions(command: Command): Command {
  return addJsonOption(command).option('--dry-run', t.dryRunOption).option('-y, --yes', t.yesOption);
}

export function parseAgent(word: string): AgentId {
  const agent = findAgent(word)?.id;
  if (!agent) throw new InvalidArgumentError(t.expectedOneOf(AGENT_IDS.join(', ')));
  return agent;
}

export function parseNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): (word: string) => number {
  return (word) => {
    const value = word.trim() === '' ? Number.NaN : Number(word);
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(t.expectedNumber(min, max === Number.MAX_SAFE_INTEGER ? undefined : max));
  };
}
