import { existsSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import type { Context } from '../../platform/context.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { endJob } from './end.ts';
import type { Job, LogEntry } from './job.ts';
import { appendLog } from './log.ts';
import { getJobFile, lockJob, reserveJobId, writeJob } from './store.ts';
import { addWorktree } from './worktree.ts';

const TICK_MS = 500;
const TICKS_PER_STEP = 8;
const DEFAULT_FIELDS = { account: DEFAULT_ACCOUNT, tools: {}, changedFiles: [], warnings: [] };

export interface RecordedJob
  extends Pick<Job, 'agent' | 'title' | 'cwd' | 'message'>,
    Partial<Omit<Job, 'agent' | 'title' | 'cwd' | 'message'>> {
  readonly log?: readonly Omit<LogEntry, 'at'>[];
  /** Files to write, by relative path, in a worktree of the repository at `cwd`: the job then has a patch to apply. */
  readonly edits?: Readonly<Record<string, string>>;
}

/** Stores a job that has already ended, without running an agent. For the demo. */
export async function recordJob(ctx: Context, { log = [], edits, ...fields }: RecordedJob): Promise<Job> {
  const id = reserveJobId(ctx);
  const endedAt = fields.endedAt ?? ctx.now();
  const endContext = { ...ctx, now: () => endedAt };
  for (const { kind, text } of log) appendLog(endContext, id, kind, text);
  const worktree = edits && (await addWorktree(ctx, id, fields.cwd));
  for (const [file, text] of Object.entries(edits ?? {})) {
    writePrivateFile(path.join(worktree?.path ?? '', file), text, { mode: 0o644 });
  }
  return endJob(endContext, {
    ...DEFAULT_FIELDS,
    status: 'done',
    sandbox: edits ? 'write' : 'ro',
    startedAt: endedAt,
    ...fields,
    id,
    worktree,
  });
}

/** Stores a job that runs, logging its `steps` in turn, until it is cancelled or this process ends. For the demo. */
export function simulateJob(
  ctx: Context,
  fields: Pick<Job, 'agent' | 'title' | 'cwd' | 'startedAt'>,
  steps: readonly string[],
): void {
  const job: Job = {
    ...DEFAULT_FIELDS,
    ...fields,
    id: reserveJobId(ctx),
    status: 'running',
    sandbox: 'ro',
    message: '',
  };
  const lock = lockJob(ctx, job.id);
  writeJob(ctx, job);
  let tickCount = 0;
  const runTick = (): void => {
    if (existsSync(getJobFile(ctx, job.id, 'cancel')))
      return void endJob(ctx, { ...job, status: 'cancelled' }).finally(() => lock?.[Symbol.dispose]());
    const step = steps[(tickCount / TICKS_PER_STEP) % steps.length];
    if (step) appendLog(ctx, job.id, 'tool', step);
    tickCount += 1;
    setTimeout(runTick, TICK_MS).unref();
  };
  runTick();
}
