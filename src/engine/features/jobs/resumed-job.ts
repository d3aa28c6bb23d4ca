import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import { findHomeByName, listAgentHomes } from '../../core/homes/homes.ts';
import { SHORT_ID_LENGTH } from '../../core/sessions/describe.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import type { Job, Worktree } from './job.ts';
import { finalizeJob, findJob, listJobs } from './jobs.ts';
import { t } from './messages.ts';

/** The session that a job continues, with the options inherited from its last job. */
export interface ResumedJob
  extends Partial<Pick<Job, 'sandbox' | 'model' | 'effort' | 'profile' | 'local' | 'worktree'>> {
  readonly session: string;
  readonly cwd: string;
  readonly home: AgentHome | undefined;
}

/** `id` names a job or a session. It is always resolved here: given an unknown name, Codex starts a new thread. */
export async function resolveResumedJob(ctx: Context, agent: AgentId, id: string, fork: boolean): Promise<ResumedJob> {
  const jobs = listJobs(ctx);
  const matches = jobs.filter(({ session }) => id.length >= SHORT_ID_LENGTH && session?.startsWith(id));
  if (new Set(matches.map(({ session }) => session)).size > 1) throw new UserError(t.ambiguous(id), t.seeJobs);
  const job = findJob(ctx, id) ?? matches[0];
  if (!job && id.length < SHORT_ID_LENGTH) throw new UserError(t.noSuchJob(id), t.seeJobs);
  if (!job) return (await import('./session-context.ts')).findResumableSession(ctx, agent, id, fork);

  if (job.agent !== agent)
    throw new UserError(t.otherAgent(job.id, getAgentLabel(job.agent)), t.resumeHint(job.agent, job.id));
  const sessionJobs = jobs.filter((other) => other.id === job.id || (job.session && other.session === job.session));
  const runningJob = sessionJobs.find((other) => other.status === 'running' && (!fork || other.id === job.id));
  if (runningJob) throw new UserError(t.stillRunning(runningJob.id), t.followHint(runningJob.id));
  if (!job.session) throw new UserError(t.neverStarted(job.id), t.newJobHint);
  if (job.worktree && !isExistingDirectory(job.worktree.path))
    throw new UserError(t.worktreeNotFound(job.id), t.newJobHint);
  const finalizedJobs = await Promise.all(sessionJobs.map((other) => finalizeJob(ctx, other)));

  const home = findHomeByName(listAgentHomes(ctx, agent), job.account);
  return {
    ...job,
    session: job.session,
    home,
    worktree: job.worktree && advanceWorktreeBase(job.worktree, finalizedJobs),
  };
}

// The next patch must exclude changes that are already applied.
function advanceWorktreeBase({ path, root, base }: Worktree, jobs: readonly Job[]): Worktree {
  const worktreeJobs = jobs.filter((job) => job.worktree?.path === path);
  const applied = worktreeJobs.find((job) => job.patch?.applied);
  return { path, root, base: applied?.worktree?.result ?? worktreeJobs.at(-1)?.worktree?.base ?? base };
}
