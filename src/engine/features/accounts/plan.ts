import path from 'node:path';
import { type AgentHome, type AgentId, DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import { findCapability, getAgent, getAgentLabel, listAgentsWith, loadCapability } from '../../agents/registry.ts';
import { hasSharedSessions, listAgentHomes, PIN_VARIABLE, resolveActiveAccount } from '../../core/homes/homes.ts';
import { getCachedLogin } from '../../core/homes/login.ts';
import { readAccountRegistry } from '../../core/homes/store.ts';
import type { Plan } from '../../core/operations/plan.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { abbreviateHome, canonicalizePath } from '../../platform/paths.ts';
import { formatShellCommandWithEnv } from '../../platform/shell.ts';
import { planEntrySteps } from './entry-step.ts';
import { t } from './messages.ts';

/** Plans making `home` the account on which new sessions start. Open ones stay where they are. */
export function planUseAccount(ctx: Context, home: AgentHome): Plan {
  const { agent, account } = home;
  const name = getStoredName(ctx, home);
  const entry = { agent, table: 'choices', key: 'active' } as const;
  const steps = planEntrySteps(ctx, t.startOn(account), entry, name === DEFAULT_ACCOUNT ? undefined : name);
  const currentChoice = resolveActiveAccount(ctx, agent);
  const outranks = { variable: getAgent(agent).homeVariables[0], pin: PIN_VARIABLE, folder: 'ccx account map' };
  const warnings = [
    ...(currentChoice.by !== 'choice' && currentChoice.home.account !== account
      ? [t.overridden(outranks[currentChoice.by], currentChoice.home.account)]
      : []),
    ...(getCachedLogin(ctx, home).signedIn === false ? [t.needsSignIn(account, agent)] : []),
    ...(steps.length > 0 ? getOpenSessionWarnings(currentChoice.home) : []),
  ];
  return { kind: 'account-use', summary: t.use(getAgentLabel(agent), account), steps, warnings };
}

/** Plans unregistering an account. Its directory is retained, since the agent owns the login and sessions in it. */
export function planRemoveAccount(ctx: Context, home: AgentHome): Plan {
  const { agent, account } = home;
  const summary = t.remove(getAgentLabel(agent), account);
  const registry = readAccountRegistry(ctx, agent);
  if (!registry.accounts.has(account)) {
    const steps = planEntrySteps(ctx, t.resetName(account), { agent, table: 'choices', key: 'defaultName' }, undefined);
    if (steps.length === 0) throw new UserError(t.cannotRemoveDefault, t.signOutWith(formatSignOutCommand(home)));
    return { kind: 'account-remove', summary, steps };
  }
  const [defaultHome] = listAgentHomes(ctx, agent, registry);
  const steps = [
    ...(registry.choices.get('active') === account ? planUseAccount(ctx, defaultHome).steps : []),
    ...[...registry.folders].flatMap(([directory, name]) =>
      name === account ? planUnmapDirectory(ctx, directory, agent).steps : [],
    ),
    ...planEntrySteps(ctx, t.unregister(account), { agent, table: 'accounts', key: account }, undefined),
  ];
  const warnings = [
    `${t.directoryRetained(abbreviateHome(ctx, home.dir))} ${t.signOutWith(formatSignOutCommand(home))}`,
    ...(hasSharedSessions(home, defaultHome) ? [] : [t.sessionsUnlisted]),
    ...getOpenSessionWarnings(home),
  ];
  return { kind: 'account-remove', summary, steps, warnings };
}

/** Plans starting work in `directory`, and everything under it, on `home`. */
export function planMapDirectory(ctx: Context, home: AgentHome, directory: string): Plan {
  const key = canonicalizePath(path.resolve(ctx.cwd, directory)).normalize();
  if (!isExistingDirectory(path.resolve(ctx.cwd, directory)))
    throw new UserError(t.notDirectory(directory), t.notDirectoryHint);
  const displayPath = abbreviateHome(ctx, key);
  const entry = { agent: home.agent, table: 'folders', key } as const;
  const steps = planEntrySteps(ctx, t.startInOn(displayPath, home.account), entry, getStoredName(ctx, home));
  return { kind: 'account-map', summary: t.map(displayPath, getAgentLabel(home.agent), home.account), steps };
}

export function planUnmapDirectory(ctx: Context, directory: string, agentFilter?: AgentId): Plan {
  const key = canonicalizePath(path.resolve(ctx.cwd, directory)).normalize();
  const summary = t.unmap(abbreviateHome(ctx, key));
  const steps = (agentFilter ? [agentFilter] : listAgentsWith('auth')).flatMap((agent) =>
    planEntrySteps(ctx, `${summary} (${getAgentLabel(agent)})`, { agent, table: 'folders', key }, undefined),
  );
  return { kind: 'account-map', summary, steps };
}

// The default login is stored under a name that outlives renaming it.
function getStoredName(ctx: Context, home: AgentHome): string {
  return readAccountRegistry(ctx, home.agent).accounts.has(home.account) ? home.account : DEFAULT_ACCOUNT;
}

function formatSignOutCommand({ agent, env }: AgentHome): string {
  return formatShellCommandWithEnv(env, [agent, ...loadCapability(agent, 'auth').signOutArguments]);
}

function getOpenSessionWarnings(home: AgentHome): string[] {
  const openCount = findCapability(home.agent, 'live')?.listSessions(home).length ?? 0;
  return openCount > 0 ? [t.stillOpen(openCount, home.account)] : [];
}
