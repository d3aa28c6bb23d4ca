import { findCapability } from '../../agents/registry.ts';
import { DEFAULT_BUDGET } from '../../core/digest/budget.ts';
import { readSession } from '../../core/sessions/read.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { MINUTE } from '../../platform/time.ts';

/** The agent's system prompt and tool definitions, which a new session also sends. */
const OVERHEAD_TOKENS = 20_000;
const DIGEST_SESSION_TOKENS = DEFAULT_BUDGET / 4 + OVERHEAD_TOKENS;

/** Token costs of resuming `session` and of a new session. Undefined unless the prompt cache has expired and a new session costs at most half. */
export function estimateUncachedCosts(
  ctx: Context,
  session: Session,
): { resumeTokens: number; newTokens: number } | undefined {
  const launcher = findCapability(session.agent, 'launcher');
  if (!launcher || ctx.now() - session.updatedAt < launcher.cacheMinutes * MINUTE) return undefined;
  const resumeTokens = readSession(session).setting.contextTokens ?? 0;
  return resumeTokens >= 2 * DIGEST_SESSION_TOKENS ? { resumeTokens, newTokens: DIGEST_SESSION_TOKENS } : undefined;
}
