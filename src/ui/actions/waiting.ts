import { getSelectedSession } from '../state/selection.ts';
import { getSessionKey } from '../worker/queries.ts';
import { type AppServices, showNotification } from './app.ts';

/** Selects the next waiting session and focuses its tab. */
export async function goToNextWaiting(app: AppServices): Promise<void> {
  const { store, workers } = app;
  const { id, isFocused, message } = await workers.call(
    'reading',
    'visitNextWaiting',
    getSelectedSession(store.get())?.id,
  );
  const session = store.get().data.sessions?.sessions.find((candidate) => candidate.id === id);
  if (session) {
    store.set({ screen: 'sessions', search: undefined });
    store.dispatch({ type: 'select', session });
  }
  showNotification(app, isFocused ? 'success' : 'warning', message);
}

/** Marks the session in the reader as viewed, again whenever it changes there. */
export function syncViewed({ store, workers }: AppServices): () => void {
  let viewedRevision: string | undefined;
  return store.subscribe(() => {
    const state = store.get();
    const session = state.reader?.source === 'session' ? getSelectedSession(state) : undefined;
    const revision = session && `${getSessionKey(session)} ${session.revision}`;
    if (session && revision !== viewedRevision) workers.call('lists', 'markViewed', session).catch(() => {});
    viewedRevision = revision;
  });
}
