// Imports no reader or writer: this is all that `ccx switch` needs when the partner is open.
import { type FocusResult, focusSession, formatFocusResult } from '../../core/launch/focus.ts';
import type { Session } from '../../core/sessions/session.ts';
import { markViewed } from '../../core/sessions/viewed.ts';
import type { Context } from '../../platform/context.ts';

export interface FocusReport {
  readonly kind: Exclude<FocusResult['kind'], 'closed'>;
  /** False in a desktop app, an editor's panel or a headless run. */
  readonly isInTerminal: boolean;
  readonly message: string;
}

/** Focuses the tab of `session`, or reports where it is. Undefined if it is closed. */
export async function focusOpenSession(ctx: Context, session: Session): Promise<FocusReport | undefined> {
  const result = await focusSession(ctx, session);
  if (result.kind === 'closed') return undefined;
  if (result.kind !== 'unfocusable') markViewed(ctx, session);
  return { kind: result.kind, isInTerminal: result.tty !== undefined, message: formatFocusResult(session, result) };
}
