import type { AgentHome } from '../../agents/agent.ts';
import type { Context } from '../../platform/context.ts';
import { tryReadObject } from '../../platform/files.ts';
import { asNumber } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';

type AccountReference = Pick<AgentHome, 'agent' | 'account'>;

/** Records that the user declined an account's expiring quota, until `until`. */
export function declineExpiring(ctx: Context, account: AccountReference, until: number): void {
  writePrivateFile(getDeclinedPath(ctx, account), JSON.stringify({ until }));
}

export function isDeclined(ctx: Context, account: AccountReference): boolean {
  return ctx.now() < (asNumber(tryReadObject(getDeclinedPath(ctx, account)).until) ?? 0);
}

function getDeclinedPath(ctx: Context, { agent, account }: AccountReference): string {
  return getCachePath(ctx, 'declined', `${agent}-${account}.json`);
}
