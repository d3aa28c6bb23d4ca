import { type Context, createContext, use, useSyncExternalStore } from 'react';
import type { State } from '../state/state.ts';
import type { Store } from '../state/store.ts';

export const StoreContext: Context<Store> = createContext<Store>(undefined as never);

/** Re-renders when the result of `selector` changes identity, so `selector` must not allocate it. */
export function useStore<Value = State>(selector = (state: State) => state as Value): Value {
  const store = use(StoreContext);
  return useSyncExternalStore(store.subscribe, () => selector(store.get()));
}
