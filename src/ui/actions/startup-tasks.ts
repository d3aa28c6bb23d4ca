import { MINUTE } from '../../engine/platform/time.ts';
import { type AppServices, showError, showNotification } from './app.ts';

/** The polling interval. The engine determines which agents are due. */
const USAGE_POLL_MS = 5 * MINUTE;

/** Tasks that may spawn an agent's CLI. They run after the session list is rendered. */
export async function runStartupTasks(app: AppServices): Promise<void> {
  // The Usage screen reports a failed source.
  const poll = (): unknown => app.workers.call('agents', 'refreshUsage', { force: false }).catch(() => {});
  setInterval(poll, USAGE_POLL_MS).unref();
  const recovery = app.workers.call('agents', 'recoverPendingWork', undefined);
  poll();
  try {
    const notices = await recovery;
    if (notices.length > 0) showNotification(app, 'warning', ...notices);
    const warnings = await app.workers.call('agents', 'getSetupWarnings', undefined);
    // By now a notification may be the result of a key press, which takes precedence.
    if (warnings.length > 0 && !app.store.get().notification) showNotification(app, 'warning', ...warnings);
  } catch (error) {
    showError(app, error);
  }
}
