import { monitorOpenSessions } from '../engine/core/sessions/live-monitor.ts';
import type { LiveSnapshot } from '../engine/core/sessions/live-snapshot.ts';
import type { Context } from '../engine/platform/context.ts';
import { focusNextWaiting, sendWaitingAlerts, type WaitingAlert } from '../engine/workflows/tasks/waiting.ts';
import { printLine } from './output.ts';

const CONTROL_SIGNALS: Readonly<Record<string, NodeJS.Signals>> = {
  '\x03': 'SIGINT',
  '\x1a': 'SIGTSTP',
  '\x1c': 'SIGQUIT',
};

/** Notifies of prompts until the process ends. With `readsKeys`, the key `w` focuses the next waiting session. */
export function watchWaiting(
  ctx: Context,
  {
    readsKeys,
    onAlerts,
    onError,
  }: { readonly readsKeys: boolean; onAlerts(alerts: WaitingAlert[]): void; onError(error: unknown): void },
): void {
  let sessions: LiveSnapshot['sessions'] = [];
  let visitedId: string | undefined;
  monitorOpenSessions(ctx, (snapshot) => {
    sessions = snapshot.sessions;
    sendWaitingAlerts(ctx, snapshot).then(onAlerts, onError);
  });
  if (!readsKeys) return;

  const handleKey = async (key: string): Promise<void> => {
    // In raw mode the terminal sends no signals.
    const signal = CONTROL_SIGNALS[key];
    if (signal) {
      process.stdin.setRawMode(false);
      process.kill(process.pid, signal);
      if (signal === 'SIGTSTP' && (await isInForeground(ctx))) process.stdin.setRawMode(true);
      else process.stdin.pause();
    } else if (key === 'w') {
      const { id, message } = await focusNextWaiting(ctx, { sessions }, visitedId);
      visitedId = id;
      printLine(message);
    }
  };
  process.stdin.setRawMode(true).on('data', (chunk) => handleKey(String(chunk).slice(-1)).catch(onError));
}

/** Whether stdin is a terminal whose foreground job this is. A background job is stopped when it reads its terminal. */
export async function isInForeground(ctx: Context): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  return (await ctx.run(['ps', '-o', 'stat=', '-p', String(process.pid)])).stdout.includes('+');
}
