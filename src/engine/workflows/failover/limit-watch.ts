import path from 'node:path';
import { loadCapability } from '../../agents/registry.ts';
import type { Run } from '../../core/launch/run.ts';
import { describeEntries } from '../../core/sessions/find.ts';
import { listLiveSessions } from '../../core/sessions/live.ts';
import type { Session } from '../../core/sessions/session.ts';
import { isAtLimit } from '../../core/sessions/session.ts';
import { queryStore } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { getProjectRoot } from '../../platform/project.ts';
import { toSingleLine } from '../../platform/text.ts';

/**
 * Call just before a run. The result, called after it, gives the run's session if that ended at a limit; or several,
 * when other terminals stopped in the same project and nothing tells them apart.
 */
export function watchForLimit(ctx: Context, { home, args, cwd }: Run): () => Session[] {
  const { agent } = home;
  const { parse, staysOpenAfterExit } = loadCapability(agent, 'commandLine');
  const { kind, resumes, prompt = '', session: requestedId, directory = '.' } = parse(args);
  // File times come from a coarser clock.
  const startedAt = ctx.now() - 10;
  const openBefore = listLiveSessions(ctx);

  return () => {
    const project = getProjectRoot(path.resolve(cwd, directory));
    const entries = queryStore(ctx, home, (store) => store.listEntries(home)) ?? [];
    const modifiedSessions = describeEntries(
      ctx,
      home,
      entries.filter(({ updatedAt }) => updatedAt >= startedAt),
    );
    const isStopped = (session: Session): boolean => isAtLimit(session, ctx.now());
    // In the agent's own screen the user can move on from the session that was named.
    const requestedSessions = modifiedSessions.filter(({ id }) => id === requestedId);
    if (requestedSessions.length > 0 && (kind === 'headless' || requestedSessions.some(isStopped)))
      return requestedSessions.filter(isStopped);

    const stopped = modifiedSessions.filter(
      (session) =>
        isStopped(session) && session.project === project && session.kind !== 'subagent' && !openBefore.has(session.id),
    );
    const open = stopped.length > 0 ? listLiveSessions(ctx) : openBefore;
    const closed = stopped.filter(({ id }) => !open.has(id));
    const exited = closed.length === 0 && staysOpenAfterExit && kind === 'interactive' ? stopped : closed;
    const candidates = exited.filter((session) => session.kind === kind || resumes);
    // Until a session is given a name, its title is the start of its prompt.
    const prompted = candidates.filter(({ title }) => toSingleLine(prompt).startsWith(title.replace(/…$/, '')));
    return prompted.length === 1 ? prompted : candidates;
  };
}
