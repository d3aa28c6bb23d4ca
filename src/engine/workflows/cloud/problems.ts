import type { AgentHome, AgentId, AgentRuntime } from '../../agents/agent.ts';
import type { Cloud, Unavailable } from '../../agents/cloud.ts';
import { createRuntime, findAgentProgram } from '../../agents/program.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import { listAgentHomes } from '../../core/homes/homes.ts';
import { formatAgentFlag } from '../../features/accounts/messages.ts';
import type { Context } from '../../platform/context.ts';
import { getCachePath } from '../../platform/paths.ts';
import { toSafeLine } from '../../platform/safe-text.ts';
import { createPrivateDirectory } from '../../platform/write.ts';
import { t } from './messages.ts';

export interface CloudProblem {
  readonly agent: AgentId;
  readonly account: string;
  readonly kind: Unavailable['unavailable'] | 'not-installed';
  /** The cause and a hint, safe to render. */
  readonly message: string;
}

/** Runs `query` on one account's CLI in a temporary directory, and describes a failure. */
export async function queryCloud<Result extends object>(
  ctx: Context,
  home: AgentHome,
  query: (cloud: Cloud, runtime: AgentRuntime, tempDir: string) => Promise<Result | Unavailable>,
): Promise<{ response: Result } | { problem: CloudProblem }> {
  const { agent, account } = home;
  const buildProblem = (kind: CloudProblem['kind'], detail = ''): { problem: CloudProblem } => {
    const hasAccountLabel = kind !== 'unsupported' && kind !== 'not-installed' && listAgentHomes(ctx, agent).length > 1;
    const cause = t.problem[kind](
      `${getAgentLabel(agent)}${hasAccountLabel ? ` (${account})` : ''}`,
      toSafeLine(detail),
    );
    const hint = kind === 'signed-out' ? ` ${t.signIn(`ccx account login ${account}${formatAgentFlag(agent)}`)}` : '';
    return { problem: { agent, account, kind, message: cause + hint } };
  };
  if (!findAgentProgram(ctx, agent)) return buildProblem('not-installed');
  const tempDir = getCachePath(ctx, 'cloud', 'scratch');
  createPrivateDirectory(tempDir);
  const response = await query(loadCapability(agent, 'cloud'), createRuntime(ctx, home), tempDir);
  return 'unavailable' in response ? buildProblem(response.unavailable, response.detail) : { response };
}
