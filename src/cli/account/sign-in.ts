import type { AgentHome } from '../../engine/agents/agent.ts';
import type { Login } from '../../engine/agents/login.ts';
import { listAgentHomes } from '../../engine/core/homes/homes.ts';
import { checkLogin } from '../../engine/core/homes/login.ts';
import { runHere } from '../../engine/core/launch/here.ts';
import { formatLaunchCommand } from '../../engine/core/launch/launch.ts';
import { t as accounts } from '../../engine/features/accounts/messages.ts';
import { buildSignInLaunch } from '../../engine/features/accounts/sign-in.ts';
import type { Context } from '../../engine/platform/context.ts';
import { UserError } from '../../engine/platform/errors.ts';
import type { MutationOptions } from '../options.ts';
import { printDiagnostic, printJson, printLine } from '../output.ts';
import { t } from './messages.ts';

/** Runs the agent's sign-in in this terminal and verifies the login. `quiet` keeps stdout for JSON. */
export async function signIn(
  ctx: Context,
  home: AgentHome,
  args: readonly string[] = [],
  quiet = false,
): Promise<void> {
  const writeToStderr = (chunk: Uint8Array): void => void process.stderr.write(chunk);
  const exitCode = await runHere(ctx, buildSignInLaunch(ctx, home, args), quiet ? writeToStderr : undefined);
  const login = await checkLogin(ctx, home, { force: true });
  if (exitCode !== 0 || login.signedIn === false) {
    throw new UserError(t.signInFailed(home.account), accounts.nameTakenHint(home.account, home.agent));
  }
  await printLogin(ctx, home, login);
}

/** `ccx account login`. The agent prompts by itself, so `--yes` has nothing to skip. */
export async function signInAgain(
  ctx: Context,
  home: AgentHome,
  args: readonly string[],
  options: MutationOptions,
): Promise<void> {
  const launch = buildSignInLaunch(ctx, home, args);
  if (!options.dryRun) await signIn(ctx, home, args, options.json);
  if (options.json) printJson({ agent: home.agent, account: home.account, command: launch.argv });
  else if (options.dryRun) printLine(formatLaunchCommand(launch));
}

/** Prints the identity of `login`, and warns if another account has it too (the browser was still signed in). */
export async function printLogin(ctx: Context, home: AgentHome, login: Login): Promise<void> {
  printDiagnostic(t.signedInAs(home.account, formatIdentity(login)));
  for (const other of listAgentHomes(ctx, home.agent)) {
    if (!login.email || other.account === home.account) continue;
    const { email, organizationId, signedIn } = await checkLogin(ctx, other);
    if (signedIn && email === login.email && organizationId === login.organizationId) {
      printDiagnostic(t.sameLogin(home.account, other.account));
    }
  }
}

export function formatIdentity({ email, organization }: Login): string {
  return [email, organization && `(${organization})`].filter(Boolean).join(' ');
}
