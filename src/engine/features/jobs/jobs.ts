import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context.ts';
import { describeError, type ErrorDescription, UserError } from '../../platform/errors.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { endJob } from './end.ts';
import type { Job, LogEntry } from './job.ts';
import { readLog } from './log.ts';
import { t } from './messages.ts';
import { stopJobProcesses } from './processes.ts';
import { getJobFile, listJobIds, lockJob, readJob } from './store.ts';

const POLL_INTERVAL_MS = 100;
const CANCEL_TIMEOUT_MS = 30_000;

/**
 * Every job, newest first. A job whose runner was killed is `failed`; an invalid one is passed to `onInvalid` instead.
 */
export function listJobs(ctx: Context, onInvalid: (problem: ErrorDescription) => void = () => {}): Job[] {
  const jobs = listJobIds(ctx).flatMap((id) => {
    try {
      return findJob(ctx, id) ?? [];
    } catch (error) {
      onInvalid(describeError(error));
      return [];
    }
  });
  return jobs.sort((a, b) => b.startedAt - a.startedAt);
}

export function findJob(ctx: Context, id: string): Job | undefined {
  const job = readJob(ctx, id);
  if (job?.status !== 'running') return job;
  using lock = lockJob(ctx, id);
  if (!lock) return job;
  // It may have ended between the read and the lock.
  const latest = readJob(ctx, id);
  return latest?.status === 'running' ? markRunnerKilled(latest) : latest;
}

export function requireJob(ctx: Context, id: string): Job {
  const job = findJob(ctx, id);
  if (!job) throw new UserError(t.noSuchJob(id), t.seeJobs);
  return job;
}

/** Calls `onEntry` for each log entry, and returns the job once it has ended or `timeoutMs` has elapsed. */
export async function followJob(
  ctx: Context,
  id: string,
  timeoutMs: number,
  onEntry?: (entry: LogEntry) => void,
): Promise<Job> {
  const deadline = performance.now() + timeoutMs;
  for (let position = 0; ; await sleep(POLL_INTERVAL_MS)) {
    const job = requireJob(ctx, id);
    const { entries, end } = readLog(ctx, id, position);
    position = end;
    for (const entry of entries) onEntry?.(entry);
    if (job.status !== 'running' || performance.now() > deadline) return job;
  }
}

/** Terminates job `id` and its processes, and returns its final state. A job that has ended is not modified. */
export async function cancelJob(ctx: Context, id: string): Promise<Job> {
  if (requireJob(ctx, id).status === 'running') writePrivateFile(getJobFile(ctx, id, 'cancel'), '');
  const job = await followJob(ctx, id, CANCEL_TIMEOUT_MS);
  if (job.status === 'running') throw new UserError(t.notStopping(id), t.notStoppingHint(job.pid ?? 0));
  return finalizeJob(ctx, job);
}

/** If the runner of `job` was killed, terminates the remaining processes and saves the patch. */
export async function finalizeJob(ctx: Context, job: Job, group?: number): Promise<Job> {
  if (job.status === 'running' || job.endedAt !== undefined) return job;
  await stopJobProcesses(ctx, job, group);
  return endJob(ctx, job);
}

function markRunnerKilled(job: Job): Job {
  return { ...job, status: 'failed', error: t.runnerKilled, hint: job.session && t.resumeHint(job.agent, job.id) };
}
