import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Environment } from '../../platform/context.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { readProcessTree } from '../../platform/process-tree.ts';
import type { Job } from './job.ts';

const MARKER_VARIABLE = 'CCX_JOB';
/** The programs that adopt orphans besides pid 1: a user's systemd, and WSL's relay. */
const REAPER_PROGRAM = /(?:^|\/)(?:systemd|init)$/;
const GRACE_PERIOD_MS = 2000;
const POLL_INTERVAL_MS = 40;
const CLOCK_TOLERANCE_MS = 3000;

type JobIdentity = Pick<Job, 'id' | 'startedAt'>;

/** An environment variable that identifies a job's descendants even after they leave its process group and tree. */
export function buildJobMarker({ id, startedAt }: JobIdentity): Environment {
  return { [MARKER_VARIABLE]: `${id}-${startedAt}` };
}

/** Terminates the process group `group`, its descendants, and the orphans that have the marker of `job`. */
export async function stopJobProcesses(ctx: Context, job: JobIdentity, group?: number): Promise<void> {
  const startTime = performance.now();
  const signalledPids = new Set<number>();
  for (
    let remainingPids: number[] = [];
    performance.now() - startTime < 2 * GRACE_PERIOD_MS;
    await sleep(POLL_INTERVAL_MS)
  ) {
    remainingPids = await findProcesses(ctx, job, group, remainingPids);
    if (remainingPids.length === 0) break;
    const isInGracePeriod = performance.now() - startTime < GRACE_PERIOD_MS;
    for (const pid of remainingPids) {
      if (!isInGracePeriod || !signalledPids.has(pid)) sendSignal(pid, isInGracePeriod ? 'SIGTERM' : 'SIGKILL');
      signalledPids.add(pid);
    }
  }
  // Inside a sandbox the process list can be hidden, while the group still receives signals.
  if (group) sendSignal(-group, 'SIGKILL');
}

async function findProcesses(
  ctx: Context,
  job: JobIdentity,
  group: number | undefined,
  previousPids: number[],
): Promise<number[]> {
  const tree = await readProcessTree(ctx);
  const recentProcesses = [...tree.values()].filter(
    ({ pid, startedAt }) => pid !== process.pid && startedAt > job.startedAt - CLOCK_TOLERANCE_MS,
  );
  const isReaper = (pid: number): boolean => pid === 1 || REAPER_PROGRAM.test(tree.get(pid)?.readArguments()[0] ?? '');
  const hasMarker = async (pid: number): Promise<boolean> =>
    (await tree.get(pid)?.readEnvironment())?.[MARKER_VARIABLE] === buildJobMarker(job)[MARKER_VARIABLE];
  const matchedPids = new Set<number>();
  for (const { pid, parentPid, groupId } of recentProcesses) {
    if (groupId === group || previousPids.includes(pid) || (isReaper(parentPid) && (await hasMarker(pid))))
      matchedPids.add(pid);
  }
  // A set's iterator also visits elements added during iteration, so this reaches all descendants.
  for (const parent of matchedPids)
    for (const entry of recentProcesses) if (entry.parentPid === parent) matchedPids.add(entry.pid);
  return [...matchedPids];
}

function sendSignal(pid: number, signal: NodeJS.Signals): void {
  // The process may have exited.
  ignoreErrors(() => process.kill(pid, signal));
}
