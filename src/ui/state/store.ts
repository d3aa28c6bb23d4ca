import { type Action, reduce } from './reducer.ts';
import type { State } from './state.ts';

export interface Store {
  get(): State;
  dispatch(action: Action): void;
  set(values: Partial<State>): void;
  subscribe(listener: () => void): () => void;
}

export function createStore(initial: State): Store {
  let state = initial;
  const listeners = new Set<() => void>();
  const dispatch = (action: Action): void => {
    state = reduce(state, action);
    for (const listener of listeners) listener();
  };
  return {
    get: () => state,
    dispatch,
    set: (values) => dispatch({ type: 'set', values }),
    subscribe(listener): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}
