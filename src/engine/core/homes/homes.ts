import path from 'node:path';
import type { CapabilityName } from '../../agents/adapter.ts';
import { type AgentHome, type AgentId, DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import { getAgent, getAgentLabel, listAgentsWith } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { defineMessages } from '../../platform/language.ts';
import { canonicalizePath, isInside } from '../../platform/paths.ts';
import { getProjectRoot } from '../../platform/project.ts';
import { type AccountRegistry, readAccountRegistry } from './store.ts';

/** Pins a terminal to an account: "work" for both agents, or "claude:work", which `ccx run work` sets. */
export const PIN_VARIABLE = 'CCX_ACCOUNT';

const t = defineMessages(
  {
    unknownAccount: (agent: string, name: string) => `${agent} has no account named "${name}".`,
    availableAccounts: (names: string) => `Its accounts are: ${names}. Add one with ccx account add.`,
  },
  {
    unknownAccount: (agent, name) => `${agent} 没有名为“${name}”的账号。`,
    availableAccounts: (names) => `现有账号：${names}。可用 ccx account add 添加。`,
  },
);

type Homes = readonly [standard: AgentHome, ...added: AgentHome[]];

/** Every account of the agents that have `capability`, each agent's default login first. */
export function listAccountHomes(ctx: Context, capability: CapabilityName = 'auth'): AgentHome[] {
  return listAgentsWith(capability).flatMap((agent) => listAgentHomes(ctx, agent));
}

/** One agent's accounts, the default login first. */
export function listAgentHomes(
  ctx: Context,
  agent: AgentId,
  registry: AccountRegistry = readAccountRegistry(ctx, agent),
): Homes {
  const added = [...registry.accounts].map(([name, directory]) => buildHome(ctx, agent, name, directory));
  const inheritedHome = getAgent(agent).getDefaultHome(ctx);
  const name = registry.choices.get('defaultName') ?? DEFAULT_ACCOUNT;
  // Inside an added account's session the variable names that account, and hides what the shell had.
  const hidden = added.some((home) => isSameDirectory(home.dir, inheritedHome.dir));
  return [
    hidden ? buildHome(ctx, agent, name, registry.choices.get('defaultFolder')) : { ...inheritedHome, account: name },
    ...added,
  ];
}

/** The homes with distinct session directories; accounts that share their history count once. */
export function listSessionHomes(ctx: Context): AgentHome[] {
  return listAccountHomes(ctx, 'sessions').filter(
    (home, index, all) => !all.slice(0, index).some((other) => hasSharedSessions(other, home)),
  );
}

/** The account for new sessions in `cwd`, by priority: the terminal's, the directory's, the selected one, the default. */
export function getActiveHome(ctx: Context, agent: AgentId, cwd: string = ctx.cwd): AgentHome {
  return resolveActiveAccount(ctx, agent, cwd).home;
}

export interface ActiveAccount {
  readonly home: AgentHome;
  readonly by: 'variable' | 'pin' | 'folder' | 'choice';
}

/** `getActiveHome`, and the source of the selection. */
export function resolveActiveAccount(ctx: Context, agent: AgentId, cwd: string = ctx.cwd): ActiveAccount {
  const registry = readAccountRegistry(ctx, agent);
  const homes = listAgentHomes(ctx, agent, registry);
  if (homes.length === 1) return { home: homes[0], by: 'choice' };
  const variable = ctx.env[getAgent(agent).homeVariables[0]];
  if (variable && variable !== registry.choices.get('defaultFolder'))
    return { home: getCurrentHome(ctx, agent), by: 'variable' };
  const pinned = findHomeByName(homes, getPinnedAccount(ctx, agent));
  if (pinned) return { home: pinned, by: 'pin' };
  const mapped = findHomeByName(homes, findMappedAccount(registry, cwd));
  if (mapped) return { home: mapped, by: 'folder' };
  return { home: findHomeByName(homes, registry.choices.get('active')) ?? homes[0], by: 'choice' };
}

/** The account that this process's environment selects: in a hook or the status line, the calling session's. */
export function getCurrentHome(ctx: Context, agent: AgentId): AgentHome {
  const [defaultHome, ...added] = listAgentHomes(ctx, agent);
  const { dir } = getAgent(agent).getDefaultHome(ctx);
  return added.find((home) => isSameDirectory(home.dir, dir)) ?? defaultHome;
}

/** Whether the calling session was pinned to its account. */
export function isPinned(ctx: Context, agent: AgentId): boolean {
  const pin = getPinnedAccount(ctx, agent);
  return (
    Boolean(pin) && findHomeByName(listAgentHomes(ctx, agent), pin)?.account === getCurrentHome(ctx, agent).account
  );
}

export function getHomeByName(ctx: Context, agent: AgentId, name: string): AgentHome {
  const homes = listAgentHomes(ctx, agent);
  const home = findHomeByName(homes, name);
  if (home) return home;
  throw new UserError(
    t.unknownAccount(getAgentLabel(agent), name),
    t.availableAccounts(homes.map((candidate) => candidate.account).join(', ')),
  );
}

/** "default" still resolves to the default login after that has been renamed. */
export function findHomeByName(homes: Homes, name: string | undefined): AgentHome | undefined {
  return name === DEFAULT_ACCOUNT ? homes[0] : homes.find((home) => home.account === name);
}

/** The account on which `session` opens: the active one if it has access, else the one that contains it. */
export function getSessionHome(
  ctx: Context,
  session: { readonly agent: AgentId; readonly path: string; readonly cwd: string },
): AgentHome {
  const active = getActiveHome(ctx, session.agent, session.cwd);
  return [active, ...listAgentHomes(ctx, session.agent)].find((home) => canAccessSession(home, session.path)) ?? active;
}

export function canAccessSession(home: AgentHome, transcript: string): boolean {
  const file = canonicalizePath(transcript);
  return isInside(file, getHistoryDirectory(home)) || isInside(file, canonicalizePath(home.dir));
}

/** Whether a session of one account resumes on the other. */
export function hasSharedSessions(one: AgentHome, other: AgentHome): boolean {
  return one.agent === other.agent && getHistoryDirectory(one) === getHistoryDirectory(other);
}

/** An account in `directory`, or where the agent looks when its variable is unset. */
export function buildHome(ctx: Context, agent: AgentId, account: string, directory: string | undefined): AgentHome {
  const { getDefaultHome, homeVariables } = getAgent(agent);
  return { ...getDefaultHome({ ...ctx, env: { [homeVariables[0]]: directory } }), account };
}

export function isSameDirectory(one: string, other: string): boolean {
  return one === other || canonicalizePath(one) === canonicalizePath(other);
}

function getPinnedAccount(ctx: Context, agent: AgentId): string | undefined {
  return ctx.env[PIN_VARIABLE]?.replace(`${agent}:`, '');
}

function getHistoryDirectory(home: AgentHome): string {
  return canonicalizePath(path.join(home.dir, getAgent(home.agent).historyDirectory));
}

function findMappedAccount(registry: AccountRegistry, cwd: string): string | undefined {
  if (registry.folders.size === 0) return undefined;
  // A worktree inherits its repository's mapping, regardless of its location.
  // Keys are stored in NFC.
  const locations = [canonicalizePath(cwd), getProjectRoot(cwd)].map((directory) => directory.normalize());
  const matches = [...registry.folders].filter(([directory]) =>
    locations.some((location) => isInside(location, directory)),
  );
  return matches.sort(([a], [b]) => b.length - a.length)[0]?.[1];
}
