import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { stopJobProcesses } from '../../../../src/engine/features/jobs/processes.ts';
import { makeHome } from '../../../support/home.ts';
import { filterRunningPids } from './support.ts';

vi.mock('../../../../src/engine/platform/proc.ts', async (importOriginal) => ({
  ...(await importOriginal()),
  hasProc: () => false,
}));

test("without /proc, finds a job's orphan through ps and does not signal an unrelated process", async () => {
  const startOrphan = () => Number(execFileSync('sh', ['-c', 'sleep 600 >/dev/null 2>&1 & echo $!']));
  const [jobPid, unrelatedPid] = [startOrphan(), startOrphan()];
  const job = { id: 'abcdef', startedAt: Date.now() };
  const run = async (argv) => {
    const rows = filterRunningPids([jobPid, unrelatedPid]).map((pid) => ` ${pid}  1 ${pid} ?? S 00:00 sleep 600`);
    const environment = `sleep 600 CCX_JOB=abcdef-${argv.includes(`${jobPid}`) ? job.startedAt : 1} A=b`;
    return { stdout: argv.includes('-A') ? rows.join('\n') : environment };
  };
  await stopJobProcesses({ ...makeHome().ctx, run }, job);
  expect(filterRunningPids([jobPid, unrelatedPid])).toEqual([unrelatedPid]);
  process.kill(unrelatedPid);
});
