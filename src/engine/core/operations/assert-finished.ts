import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { withLock } from '../../platform/lock.ts';
import { t } from './messages.ts';
import { hasUnfinishedOperation, OPERATION_LOCK } from './paths.ts';

/** For hooks and MCP tools, which run during an agent's turn and must not start a recovery. */
export function assertNoUnfinishedOperation(ctx: Context): Promise<void> {
  return withLock(ctx, OPERATION_LOCK, () => {
    if (hasUnfinishedOperation(ctx)) throw new UserError(t.unfinishedOperation, t.unfinishedOperationHint);
  });
}
