import type { AgentHome } from '../../agents/agent.ts';
import type { Invocation } from '../../agents/command-line.ts';
import { hasSharedSessions, listAgentHomes } from '../../core/homes/homes.ts';
import { checkLogin } from '../../core/homes/login.ts';
import { readCachedUsage } from '../../features/usage/cache.ts';
import { buildCandidate } from '../../features/usage/recommend.ts';
import { refreshUsage } from '../../features/usage/refresh.ts';
import { isStale, readUsageSettings } from '../../features/usage/settings.ts';
import type { Context } from '../../platform/context.ts';
import { type AccountCandidates, selectStartAccount } from './start.ts';

/** The accounts that a run could start on, with their usage. Undefined when there is no choice to make. */
export async function loadAccountCandidates(
  ctx: Context,
  active: AgentHome,
  invocation: Invocation,
): Promise<AccountCandidates | undefined> {
  const eligibleHomes = listAgentHomes(ctx, active.agent).filter(
    (home) => home.account !== active.account && (!invocation.resumes || hasSharedSessions(home, active)),
  );
  const logins = await Promise.all(eligibleHomes.map((home) => checkLogin(ctx, home)));
  const others = eligibleHomes.filter((_, index) => logins[index]?.signedIn !== false);
  if (others.length === 0) return undefined;

  const settings = readUsageSettings(ctx);
  const buildCandidates = (snapshots: ReturnType<typeof readCachedUsage>): AccountCandidates => ({
    now: ctx.now(),
    active: buildCandidate(active, snapshots, invocation.model),
    others: others.map((home) => buildCandidate(home, snapshots, invocation.model)),
    settings,
  });
  // Polling takes a second or more, so it is skipped if the active account has low usage.
  const cached = buildCandidates(readCachedUsage(ctx, settings));
  const isFresh = cached.active.windows.some(({ readAt }) => !isStale(readAt, settings, cached.now));
  return isFresh && !selectStartAccount(cached).nearLimitWindow ? cached : buildCandidates(await refreshUsage(ctx));
}
