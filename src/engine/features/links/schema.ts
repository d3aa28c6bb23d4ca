// The stored form of a link, in links.json and in the data of a `links` step.

import * as z from 'zod/mini';
import { createAgentIdSchema } from '../../agents/stored-id.ts';
import type { Link, LinkedSession } from './link.ts';

export function createLinksSchema(): z.ZodMiniType<readonly Link[]> {
  const locatedFields = {
    agent: createAgentIdSchema(),
    id: z.string(),
    location: z.object({ path: z.string(), key: z.optional(z.string()) }),
  };

  const session = z.object({
    ...locatedFields,
    cwd: z.string(),
    predecessors: z.array(z.object({ ...locatedFields, lastEventId: z.string(), isForked: z.optional(z.boolean()) })),
  });

  return z.array(z.object({ sessions: z.tuple([session, session]) }));
}

/** Version 1 joined one Claude Code session and one Codex session, keyed by agent. Outputs version 2. */
export function createV1LinksSchema(): z.ZodMiniType<readonly Link[]> {
  const session = z.object({
    path: z.string(),
    cwd: z.string(),
    formers: z.optional(
      z.array(z.object({ id: z.string(), path: z.string(), lastEvent: z.string(), forked: z.optional(z.boolean()) })),
    ),
  });

  return z.array(
    z.pipe(
      z.object({ claude: z.string(), codex: z.string(), places: z.object({ claude: session, codex: session }) }),
      z.transform((link): Link => {
        const migrateSession = (agent: 'claude' | 'codex'): LinkedSession => {
          const { path, cwd, formers = [] } = link.places[agent];
          const predecessors = formers.map(({ id, path, lastEvent, forked }) => ({
            agent,
            id,
            location: { path },
            lastEventId: lastEvent,
            ...(forked && { isForked: true }),
          }));
          return { agent, id: link[agent], location: { path }, cwd, predecessors };
        };
        return { sessions: [migrateSession('claude'), migrateSession('codex')] };
      }),
    ),
  );
}
