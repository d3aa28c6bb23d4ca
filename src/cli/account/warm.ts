import type { AgentHome } from '../../engine/agents/agent.ts';
import { refreshUsage } from '../../engine/features/usage/refresh.ts';
import type { Context } from '../../engine/platform/context.ts';
import { UserError } from '../../engine/platform/errors.ts';
import { getWindowState, startUsageWindow } from '../../engine/workflows/failover/warm.ts';
import { t as cli } from '../messages.ts';
import type { MutationOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { canPromptUser, promptConfirmation } from '../prompt.ts';
import { formatTable } from '../table.ts';
import { t } from './messages.ts';

export async function warmAccounts(ctx: Context, homes: readonly AgentHome[], options: MutationOptions): Promise<void> {
  if (!options.dryRun) await refreshUsage(ctx);
  const states = await Promise.all(homes.map(async (home) => ({ home, state: await getWindowState(ctx, home) })));
  const idleCount = states.filter(({ state }) => state.status === 'cold').length;
  const shouldPrompt = idleCount > 0 && !options.dryRun && !options.yes && canPromptUser();
  if (shouldPrompt && !(await promptConfirmation(t.askWarm(idleCount)))) throw new UserError(cli.declined);
  const results = await Promise.all(
    states.map(async ({ home, state }) => {
      const { status, error } = state.status === 'cold' && !options.dryRun ? await startUsageWindow(ctx, home) : state;
      return { agent: home.agent, account: home.account, status, error: error ?? null };
    }),
  );
  const rows = results.map(({ agent, account, status, error }) => [agent, account, t.windowState[status], error ?? '']);
  printResult(options, results, () => formatTable(rows));
  if (results.some(({ status }) => status === 'failed')) process.exitCode = 1;
}
