import type { AgentHome } from '../../engine/agents/agent.ts';
import type { Invocation } from '../../engine/agents/command-line.ts';
import { getHomeByName } from '../../engine/core/homes/homes.ts';
import { checkLogin } from '../../engine/core/homes/login.ts';
import { t as accounts, formatAgentFlag } from '../../engine/features/accounts/messages.ts';
import { type Candidate, selectLeastUsedAccount } from '../../engine/features/usage/policy.ts';
import { getMostUsedWindow } from '../../engine/features/usage/snapshot.ts';
import { roundPercent } from '../../engine/features/usage/usage-bar.ts';
import type { Context } from '../../engine/platform/context.ts';
import { formatDuration } from '../../engine/platform/format.ts';
import { DAY } from '../../engine/platform/time.ts';
import { loadAccountCandidates } from '../../engine/workflows/failover/candidates.ts';
import { declineExpiring, isDeclined } from '../../engine/workflows/failover/declined.ts';
import {
  type AccountCandidates,
  findExpiringQuota,
  selectStartAccount,
} from '../../engine/workflows/failover/start.ts';
import { signIn } from '../account/sign-in.ts';
import { printDiagnostic } from '../output.ts';
import { promptConfirmation } from '../prompt.ts';
import { t } from './messages.ts';

const LOGIN_EXPIRY_WARNING_MS = 3 * DAY;

/** Selects the account for an unpinned run, and prints the reason for a switch. */
export async function selectAccount(
  ctx: Context,
  active: AgentHome,
  invocation: Invocation,
  canPrompt: boolean,
): Promise<AgentHome> {
  const candidates = await loadAccountCandidates(ctx, active, invocation);
  if (!candidates) return active;
  const isSignedOut = (await checkLogin(ctx, active)).signedIn === false;
  const on = isSignedOut ? selectFallbackAccount(candidates) : selectByUsage(candidates);
  const others = candidates.others.filter((other) => other !== on && !isDeclined(ctx, other));
  const selected = await suggestExpiringAccount(ctx, { ...candidates, active: on, others }, canPrompt);
  return getHomeByName(ctx, active.agent, selected.account);
}

/** Warns if the login of `home` is missing or expires soon. If it is missing, offers to sign in. */
export async function checkSignIn(ctx: Context, home: AgentHome, canPrompt: boolean): Promise<void> {
  const { signedIn, expiresAt = Number.POSITIVE_INFINITY } = await checkLogin(ctx, home);
  if (signedIn === false) {
    printDiagnostic(accounts.needsSignIn(home.account, home.agent));
    if (canPrompt && (await promptConfirmation(t.askSignIn))) await signIn(ctx, home);
  } else if (expiresAt - ctx.now() < LOGIN_EXPIRY_WARNING_MS) {
    const command = `ccx account login ${home.account}${formatAgentFlag(home.agent)}`;
    printDiagnostic(t.loginExpires(home.account, formatDuration(expiresAt - ctx.now()), command));
  }
}

function selectFallbackAccount({ active, others, now }: AccountCandidates): Candidate {
  const on = selectLeastUsedAccount(others, now, 100);
  if (on) printDiagnostic(`${accounts.needsSignIn(active.account, active.agent)}\n${t.fallbackAccount(on.account)}`);
  return on ?? active;
}

function selectByUsage(candidates: AccountCandidates): Candidate {
  const { on, nearLimitWindow } = selectStartAccount(candidates);
  if (!nearLimitWindow) return on;
  const mostUsedWindow = getMostUsedWindow(on.windows, candidates.now, on.model);
  const usageText = mostUsedWindow
    ? `${mostUsedWindow.name} ${roundPercent(mostUsedWindow.usedPercent)}%`
    : t.noKnownUsage;
  const [from, used] = [candidates.active.account, roundPercent(nearLimitWindow.usedPercent)];
  printDiagnostic(
    on === candidates.active
      ? t.noLessUsedAccount(from, nearLimitWindow.name, used)
      : t.switchedAccount(from, nearLimitWindow.name, used, on.account, usageText),
  );
  return on;
}

async function suggestExpiringAccount(
  ctx: Context,
  candidates: AccountCandidates,
  canPrompt: boolean,
): Promise<Candidate> {
  const suggestion = findExpiringQuota(candidates);
  if (!suggestion) return candidates.active;
  const { on, unusedPercent, resetsAt } = suggestion;
  const notice = t.expiring(on.account, Math.round(unusedPercent), formatDuration(resetsAt - candidates.now));
  if (!canPrompt) printDiagnostic(`${notice} ${t.toUse(`ccx run ${on.account}${formatAgentFlag(on.agent)}`)}`);
  else if (await promptConfirmation(`${notice} ${t.askExpiring}`)) return on;
  else declineExpiring(ctx, on, resetsAt);
  return candidates.active;
}
