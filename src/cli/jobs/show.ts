import { buildJobJson, formatJobDetails, formatJobOutput, formatLogEntry } from '../../engine/features/jobs/format.ts';
import type { Job, LogEntry } from '../../engine/features/jobs/job.ts';
import { UserError } from '../../engine/platform/errors.ts';
import { type JsonOption, printDiagnostic, printJson, printLine } from '../output.ts';

export function showProgress(entry: LogEntry): void {
  printDiagnostic(`  ${formatLogEntry(entry)}`);
}

/** Prints the final message to stdout and the job's details to stderr. Throws `job.error`, for exit code 1. */
export function showResult(job: Job, { json }: JsonOption): void {
  if (json) printJson(buildJobJson(job));
  else if (job.status === 'running') printLine(formatJobDetails(job).join('\n'));
  else {
    if (job.message) printLine(formatJobOutput(job));
    printDiagnostic(`\n${formatJobDetails(job).join('\n')}`);
  }
  if (job.error) throw new UserError(job.error, job.hint);
}
