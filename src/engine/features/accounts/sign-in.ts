import type { AgentHome } from '../../agents/agent.ts';
import { getAgentEnvOverrides, requireAgentProgram } from '../../agents/program.ts';
import { loadCapability } from '../../agents/registry.ts';
import { clearLoginOverrides } from '../../core/homes/login.ts';
import type { Launch } from '../../core/launch/launch.ts';
import type { Context } from '../../platform/context.ts';

/** The agent's own sign-in, on one account. `args` are the user's, such as `--sso`. */
export function buildSignInLaunch(ctx: Context, home: AgentHome, args: readonly string[] = []): Launch {
  return {
    argv: [requireAgentProgram(ctx, home.agent), ...loadCapability(home.agent, 'auth').signInArguments, ...args],
    cwd: ctx.home,
    env: getAgentEnvOverrides(clearLoginOverrides(home)),
    title: `${home.agent} ${home.account}`,
  };
}
