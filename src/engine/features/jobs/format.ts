import { getAgentLabel } from '../../agents/registry.ts';
import { formatPaths } from '../../core/working-tree/messages.ts';
import { formatCount, formatDuration } from '../../platform/format.ts';
import { selectJsonFields } from '../../platform/json.ts';
import { toSingleLine, truncateText } from '../../platform/text.ts';
import { formatIsoTime, MINUTE } from '../../platform/time.ts';
import type { Finding, Review } from './findings.ts';
import type { Job, LogEntry } from './job.ts';
import { t } from './messages.ts';

const MAX_PROGRESS_LENGTH = 200;

/** The `--json` output for `job`. An undefined field is null. */
export function buildJobJson(job: Job): Record<string, unknown> {
  return {
    job: job.id,
    ...selectJsonFields(job, 'status', 'session', 'message', 'changedFiles', 'output', 'error', 'hint', 'warnings'),
    ...selectJsonFields(
      job,
      'usage',
      'tools',
      'agent',
      'account',
      'sandbox',
      'model',
      'effort',
      'title',
      'cwd',
      'patch',
    ),
    limit: job.limit ?? false,
    worktree: job.worktree?.path ?? null,
    pid: job.status === 'running' ? (job.pid ?? null) : null,
    startedAt: formatIsoTime(job.startedAt),
    endedAt: formatIsoTime(job.endedAt),
    ...(job.review && (job.output as Review)),
  };
}

/** The job's reply or review as human-readable text. */
export function formatJobOutput({ review, output, message }: Job): string {
  if (!review) return output === undefined ? message : JSON.stringify(output, null, 2);
  const { verdict, summary, findings, omittedFiles = [] } = output as Review;
  const coverage = omittedFiles.length > 0 ? t.omittedCount(omittedFiles.length) : '';
  return [`${t.verdict[verdict]}${coverage}: ${summary}`, ...findings.map(formatFinding)].join('\n\n');
}

/** The job's status, usage, changed files and warnings as observed by ccx, one per line. */
export function formatJobDetails(job: Job): string[] {
  const { id, session, usage, changedFiles, patch } = job;
  const tools = Object.entries(job.tools).map(([name, callCount]) => (callCount > 1 ? `${name} ×${callCount}` : name));
  const summary = [
    t.jobLine(id, getAgentLabel(job.agent), job.sandbox, t.status[job.status]),
    job.endedAt !== undefined && formatElapsedTime(job.endedAt - job.startedAt),
    usage && t.tokens(formatCount(usage.inputTokens), formatCount(usage.outputTokens)),
  ];
  const lines = [
    summary.filter(Boolean).join(' · '),
    session && t.sessionLine(session),
    job.endedAt !== undefined && t.toolsLine(tools.join(', ') || t.none),
    job.endedAt !== undefined && t.changedLine(formatPaths(changedFiles) || t.none),
    patch && !patch.applied && t.applyHint(id),
    job.status === 'running' && t.followHint(id),
    ...job.warnings.map((warning) => `! ${warning}`),
  ];
  return lines.filter((line) => typeof line === 'string');
}

export function formatLogEntry({ kind, text }: LogEntry): string {
  return `${t.entryKind[kind]} ${truncateText(toSingleLine(text), MAX_PROGRESS_LENGTH)}`;
}

export function formatElapsedTime(ms: number): string {
  return ms < MINUTE ? `${Math.max(0, ms / 1000).toFixed(ms < 10_000 ? 1 : 0)}s` : formatDuration(ms);
}

function formatFinding({ severity, file, line, title, detail, suggestion, location }: Finding): string {
  const heading = `[${t.severity[severity]}] ${toSingleLine(file)}:${line} ${toSingleLine(title)}`;
  const caveat = location === 'in-change' ? '' : ` (${t.location[location]})`;
  const body = [detail, suggestion && t.suggestion(suggestion)].filter(Boolean).join('\n');
  return `${heading}${caveat}\n${body.replace(/^/gm, '  ')}`;
}
