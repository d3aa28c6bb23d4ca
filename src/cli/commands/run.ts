import type { Command } from 'commander';
import { findAgent } from '../../engine/agents/registry.ts';
import { UsageError } from '../../engine/platform/errors.ts';
import { splitAgentArguments } from '../agent-arguments.ts';
import type { Register } from '../main.ts';
import { parseAgent } from '../options.ts';
import { t } from '../run/messages.ts';
import { type RunOptions, startRun } from '../run/start.ts';

export const register: Register = (program, ctx) => {
  program
    .command('run')
    .description(t.description)
    .usage('[options] [account] [-- arguments...]')
    .argument('[account]', t.account)
    .argument('[arguments...]', t.arguments)
    .option('--agent <agent>', t.agent, parseAgent)
    .option('--resume [session]', t.resume)
    .option('--stay', t.stay)
    .option('--failover', t.failover)
    .option('-y, --yes', t.yes)
    .option('--dry-run', t.dryRun)
    .option('--json', t.json)
    .allowUnknownOption()
    .action(async (_name: string, _args: string[], options: RunOptions, command: Command) => {
      if (options.json && !options.dryRun) throw new UsageError(t.jsonAlone, t.afterDashes);
      const { word, args } = splitOperands(command.args);
      const agent = word === undefined ? undefined : findAgent(word)?.id;
      await startRun(ctx, agent ? undefined : word, args, { ...options, agent: options.agent ?? agent });
    });
};

function splitOperands(operands: readonly string[]): { word: string | undefined; args: string[] } {
  const { words: before, args: after } = splitAgentArguments(operands);
  const word = before[0]?.startsWith('-') ? undefined : before[0];
  return { word, args: [...before.slice(word === undefined ? 0 : 1), ...after] };
}
