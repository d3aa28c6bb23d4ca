import path from 'node:path';
import { type Command, Option } from 'commander';
import { type AgentId, DEFAULT_ACCOUNT } from '../../engine/agents/agent.ts';
import type { Context } from '../../engine/platform/context.ts';
import type { HandoffOptions } from '../../engine/workflows/handoff/plan.ts';
import { addMutationOptions, type MutationOptions, parseNumber } from '../options.ts';
import { t } from './messages.ts';

export interface HandoffFlags extends MutationOptions {
  readonly here?: boolean;
  readonly app?: boolean;
  readonly open: boolean;
  readonly go?: boolean;
  readonly prompt?: string;
  readonly fromHook?: boolean;
  readonly print?: boolean;
  readonly budget?: number;
  readonly full?: boolean;
  readonly new?: boolean;
  readonly note?: string;
  readonly account?: string;
  readonly cwd?: string;
}

/** Adds the flags that `to` and `import` share. */
export function addHandoffOptions(command: Command): Command {
  command
    .addOption(new Option('--here', t.here).conflicts(['open', 'print', 'json']))
    .addOption(new Option('--app', t.app).conflicts(['here', 'open', 'print']))
    .option('--no-app', t.noApp)
    .option('--no-open', t.noOpen)
    .addOption(createPromptOption().conflicts('print'))
    .addOption(new Option('--from-hook').hideHelp())
    .addOption(new Option('--go', t.go).conflicts('print'))
    .option('--no-go', t.noGo)
    .option('--print', t.print)
    .addOption(new Option('--budget <KB>', t.budget).argParser(parseNumber(4)).conflicts('full'))
    .option('--full', t.full)
    .option('--new', t.forceNew)
    .option('--note <text>', t.note)
    .option('--account <name>', t.account)
    .option('--cwd <dir>', t.cwd);
  return addMutationOptions(command);
}

export function createPromptOption(): Option {
  return new Option('--prompt <text>', t.prompt);
}

export function buildHandoffOptions(ctx: Context, to: AgentId, flags: HandoffFlags): HandoffOptions {
  const { budget, cwd, full, note, account, go, app } = flags;
  return {
    to,
    full,
    note,
    // The apps see only the default login's sessions.
    account: account ?? (app ? DEFAULT_ACCOUNT : undefined),
    app,
    go,
    prompt: flags.prompt,
    caller: flags.fromHook ? 'hook' : undefined,
    forceNew: flags.new,
    budget: budget && Math.floor(budget * 1024),
    cwd: cwd && path.resolve(ctx.cwd, cwd),
    open: flags.here ? 'here' : flags.open && !flags.dryRun ? 'tab' : 'none',
  };
}
