import { loadCapability } from '../../src/engine/agents/registry.ts';

/** An unsaved sample session in a home from `makeHome`, last used `minutesAgo`. */
export function createSampleSession(home, agent, { minutesAgo = undefined, ...options } = {}) {
  const at = minutesAgo === undefined ? undefined : Date.now() - minutesAgo * 60_000;
  return loadCapability(agent, 'fixtures')({ dir: home[`${agent}Dir`], cwd: home.project, at, ...options });
}

/** A saved session of one turn. */
export function createSavedSession(home, agent, request, options = {}) {
  return createSampleSession(home, agent, options).addRequest(request).addReply('Done.').save();
}
