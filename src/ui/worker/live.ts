import type { OpenState } from '../../engine/agents/live.ts';
import { indexSessions, readLiveSnapshot } from '../../engine/core/sessions/live.ts';
import { formatStates, monitorOpenSessions } from '../../engine/core/sessions/live-monitor.ts';
import { isChangedSince } from '../../engine/core/sessions/live-snapshot.ts';
import type { Context } from '../../engine/platform/context.ts';
import { focusNextWaiting, sendWaitingAlerts, type WaitingVisit } from '../../engine/workflows/tasks/waiting.ts';

/** The state of each open session, by id. */
export type LiveStates = Readonly<Record<string, OpenState>>;

/** Calls `onStates` when a state changes, and `onAppend` when an open session's transcript does. Also notifies of prompts. */
export function watchLiveStates(ctx: Context, onStates: (states: LiveStates) => void, onAppend: () => void): void {
  monitorOpenSessions(ctx, (snapshot, previous) => {
    if (!previous || formatStates(snapshot) !== formatStates(previous))
      onStates(
        Object.fromEntries(
          indexSessions(snapshot)
            .values()
            .map(({ id, state }) => [id, state]),
        ),
      );
    if (previous && snapshot.sessions.some(({ path }) => path && isChangedSince(path, previous.readAt))) onAppend();
    sendWaitingAlerts(ctx, snapshot).catch(() => {});
  });
}

export async function visitNextWaiting(ctx: Context, previousId: string | undefined): Promise<WaitingVisit> {
  return focusNextWaiting(ctx, await readLiveSnapshot(ctx), previousId);
}
