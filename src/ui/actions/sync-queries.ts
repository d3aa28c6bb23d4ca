import { describeError } from '../../engine/platform/errors.ts';
import type { Store } from '../state/store.ts';
import type { WorkerId, WorkerPool } from '../worker/client.ts';
import type { LiveStates } from '../worker/live.ts';
import type { QueryKey } from '../worker/queries.ts';
import type { Service } from '../worker/service.ts';

/** Timestamps age without any file changing. */
const POLL_MS = 30_000;
const RESTART_MS = 2000;

const EAGER_QUERIES: readonly QueryKey[] = ['usage', 'advice', 'provider', 'links', 'cloud', 'jobs', 'history'];

/** The first `sessions` query, if it was sent before the store existed. */
export type SessionsPrefetch = Promise<ReturnType<Service['load']>>;

export interface QuerySync {
  /** Resolves once the session list is current. */
  refresh(): Promise<void>;
  stop(): void;
}

export function syncQueries(
  store: Store,
  workers: WorkerPool,
  now: () => number,
  prefetch?: SessionsPrefetch,
): QuerySync {
  const versions = new Map<QueryKey, string>();
  // These two queries may read many transcripts, or a large one.
  const selectWorker = (queryKey: QueryKey): WorkerId => {
    const linked = Object.keys(store.get().data.sessions?.partners ?? {}).length > 0;
    return queryKey === 'providers' || (queryKey === 'links' && linked) ? 'slow' : 'lists';
  };
  const load = (queryKey: QueryKey) => async (): Promise<void> => {
    try {
      const pending = queryKey === 'sessions' ? prefetch : undefined;
      if (pending) prefetch = undefined;
      const input = { queryKey, cached: versions.get(queryKey) };
      const loaded = await (pending ?? workers.call(selectWorker(queryKey), 'load', input));
      if (!loaded) return;
      versions.set(queryKey, loaded.version);
      store.dispatch({ type: 'loaded', queryKey, value: loaded.value });
    } catch (error) {
      versions.delete(queryKey);
      store.dispatch({ type: 'failed', queryKey, error: describeError(error) });
    }
  };
  const loadSessions = coalesceCalls(load('sessions'));
  const loadProviders = coalesceCalls(load('providers'));
  const others = EAGER_QUERIES.map(load).map(coalesceCalls);

  // Counting threads by provider opens every rollout, so it is done only while the counts are on screen.
  let areProvidersVisible = false;
  const unsubscribe = store.subscribe(() => {
    const { screen, dialog } = store.get();
    const isVisible =
      screen === 'providers' || (dialog !== undefined && 'table' in dialog && dialog.table === 'providers');
    if (isVisible && !areProvidersVisible) void loadProviders();
    areProvidersVisible = isVisible;
  });

  let watching = false;
  const refresh = async (): Promise<void> => {
    if (store.get().isSuspended) return;
    await loadSessions();
    store.set({ now: now() });
    for (const loadQuery of others) void loadQuery();
    if (areProvidersVisible) void loadProviders();
    if (watching) return;
    watching = true;
    // A session that has just opened may have no row yet, so new states also reload the list.
    const onChange = (live?: LiveStates): Promise<void> => {
      if (live) store.set({ live });
      return refresh();
    };
    workers.call('lists', 'watch', undefined, onChange).catch(() => {
      watching = false;
      setTimeout(refresh, RESTART_MS).unref();
    });
  };
  const timer = setInterval(refresh, POLL_MS).unref();
  return {
    refresh,
    stop(): void {
      clearInterval(timer);
      unsubscribe();
    },
  };
}

/** Calls received while `task` is running share one further run, which starts when it finishes. */
export function coalesceCalls(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      next = undefined;
      return task();
    });
    running = next;
    return next;
  };
}
