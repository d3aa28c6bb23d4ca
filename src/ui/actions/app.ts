import type { Context } from '../../engine/platform/context.ts';
import { formatErrorText } from '../../engine/platform/errors.ts';
import type { Notification } from '../state/state.ts';
import type { Store } from '../state/store.ts';
import type { WorkerPool } from '../worker/client.ts';

const SUCCESS_TIMEOUT_MS = 20_000;

export interface AppServices {
  readonly ctx: Context;
  readonly store: Store;
  readonly workers: WorkerPool;
  /** Reloads the query results from disk. */
  refresh(): Promise<void>;
}

export interface TerminalControl {
  /** Releases the terminal while `task` runs. */
  suspendTerminal<Result>(task: () => Promise<Result>): Promise<Result>;
  quit(): void;
}

/** The dependencies of a command handler. */
export type AppContext = AppServices & TerminalControl;

export function showNotification(
  { store }: Pick<AppContext, 'store'>,
  severity: Notification['severity'],
  ...sentences: (string | undefined)[]
): void {
  const notification = { severity, text: sentences.filter(Boolean).join(' ') };
  store.set({ notification });
  if (severity !== 'success') return;
  // The notification covers the detail pane, so it expires without a key press.
  setTimeout(
    () => store.get().notification === notification && store.set({ notification: undefined }),
    SUCCESS_TIMEOUT_MS,
  ).unref();
}

export function showError(app: Pick<AppContext, 'store'>, error: unknown): void {
  showNotification(app, 'error', formatErrorText(error));
}
