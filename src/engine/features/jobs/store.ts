import { existsSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { getErrorCode } from '../../platform/errors.ts';
import { listDirectory } from '../../platform/files.ts';
import { defineStore } from '../../platform/json-store.ts';
import { tryLock } from '../../platform/lock.ts';
import { getDataPath } from '../../platform/paths.ts';
import { createPrivateDirectory } from '../../platform/write.ts';
import { type Job, jobSchema, type StoredJob } from './job.ts';

const store = defineStore<StoredJob>({ version: 1, schema: jobSchema });

// Shorter than any session's short id, so that one argument can name either.
const JOB_ID = /^[0-9a-f]{6}$/;

type JobFile = 'job.json' | 'log.jsonl' | 'answer.md' | 'changes.patch' | 'base.pack' | 'applied' | 'cancel';

export function getJobDirectory(ctx: Context, id: string): string {
  return getDataPath(ctx, 'jobs', id);
}

export function getJobFile(ctx: Context, id: string, name: JobFile): string {
  return path.join(getJobDirectory(ctx, id), name);
}

export function listJobIds(ctx: Context): string[] {
  return listDirectory(getDataPath(ctx, 'jobs')).flatMap(({ name }) => (JOB_ID.test(name) ? name : []));
}

/** Creates the directory of a new job. The atomic `mkdir` makes the id unique. */
export function reserveJobId(ctx: Context): string {
  createPrivateDirectory(getDataPath(ctx, 'jobs'));
  for (;;) {
    // It starts with a letter, so that it is never parsed as a number.
    const id = Math.floor(0xa00000 + Math.random() * 0x600000).toString(16);
    try {
      mkdirSync(getJobDirectory(ctx, id), { mode: 0o700 });
      return id;
    } catch (error) {
      if (getErrorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/** The job as last written: `running` may be out of date. */
export function readJob(ctx: Context, id: string): Job | undefined {
  const job = JOB_ID.test(id) ? store.read(getJobFile(ctx, id, 'job.json')) : undefined;
  const file = getJobFile(ctx, id, 'changes.patch');
  if (!job?.worktree || !existsSync(file)) return job;
  return { ...job, patch: { file, applied: existsSync(getJobFile(ctx, id, 'applied')) } };
}

export function writeJob(ctx: Context, { patch: _derived, ...job }: Job): void {
  store.write(getJobFile(ctx, job.id, 'job.json'), job);
}

/**
 * A runner holds its job's lock, so a free lock means that it has exited, even if its pid was reused.
 * Undefined while the lock is held.
 */
export function lockJob(ctx: Context, id: string): Disposable | undefined {
  return tryLock(ctx, `job-${id}`);
}

/** Only for a job whose final state is stored, since its lock is never acquired again. */
export function removeLockFile(ctx: Context, id: string): void {
  rmSync(getDataPath(ctx, 'locks', `job-${id}.lock`), { force: true });
}
