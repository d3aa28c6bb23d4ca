import * as z from 'zod/mini';
import type { AgentId } from './agent.ts';

/** An agent's id in a stored file. It may be that of an agent that only a newer ccx knows. */
export function createAgentIdSchema(): z.ZodMiniType<AgentId> {
  return z.string().check(z.regex(/^[a-z][a-z\d-]{0,39}$/)) as z.ZodMiniType<AgentId>;
}
