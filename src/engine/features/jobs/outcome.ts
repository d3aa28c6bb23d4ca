import { getAgentLabel } from '../../agents/registry.ts';
import { redact } from '../../platform/redact.ts';
import { toSafeLine } from '../../platform/safe-text.ts';
import type { Job } from './job.ts';
import { t } from './messages.ts';
import type { JobSpec } from './request.ts';
import { parseStructuredReply } from './structured.ts';
import type { TurnResult } from './supervise.ts';
import type { Validate } from './validate.ts';

const MAX_CAUSE_LENGTH = 600;

/**
 * `job` updated with `result`. Success requires the agent's final event and a valid reply; the exit code is ignored.
 */
export function applyTurnResult(job: Job, spec: JobSpec, result: TurnResult, validate: Validate | undefined): Job {
  const { session = job.session, message, tools, denied, warnings, finalEvent } = result.summary;
  const ended: Job = {
    ...job,
    session,
    message: redact(message),
    usage: finalEvent?.type === 'done' ? finalEvent.usage : undefined,
    tools: Object.fromEntries(tools),
    warnings: [
      ...job.warnings,
      ...[...warnings].map(formatCause),
      ...(denied.size > 0 ? [t.denied([...denied].join(', '), job.sandbox)] : []),
    ],
  };
  const failure = findFailure(ended, spec, result);
  if (failure) return { ...ended, status: 'failed', ...failure };
  if (!validate) return { ...ended, status: 'done' };

  const reply = parseStructuredReply(message, validate);
  if ('output' in reply)
    return { ...ended, status: 'done', output: reply.output, message: JSON.stringify(reply.output) };
  const error = t.schemaMismatch(formatCause(reply.problem));
  return { ...ended, status: 'failed', error, hint: formatResumeHint(ended) };
}

function formatResumeHint({ session, agent, id }: Job): string | undefined {
  return session && t.resumeHint(agent, id);
}

function findFailure(
  job: Job,
  spec: JobSpec,
  { summary, stopped, exit, stderr }: TurnResult,
): Partial<Job> | undefined {
  const agent = getAgentLabel(job.agent);
  const { finalEvent, notice } = summary;
  if (stopped === 'cancelled') return { status: stopped, error: t.cancelled, hint: formatResumeHint(job) };
  if (stopped === 'timeout') {
    const error = t.timedOut(agent, spec.timeoutSeconds) + (notice ? ` ${t.lastNotice(formatCause(notice))}` : '');
    return { status: stopped, error, hint: formatResumeHint(job) };
  }
  if (finalEvent?.type === 'done') return undefined;
  if (finalEvent?.limit) return { limit: true, error: t.limit(agent, formatCause(finalEvent.text)), hint: t.limitHint };
  if (finalEvent) return { error: t.agentFailed(agent, formatCause(finalEvent.text)), hint: formatResumeHint(job) };

  const errorLine = stderr.findLast((line) => /^\s*error\b/i.test(line)) ?? notice ?? stderr.at(-1) ?? '';
  const isUnsupportedFlag = /unexpected argument|unknown option/.test(errorLine);
  return {
    error: t.endedEarly(agent, exit, formatCause(errorLine)),
    hint: isUnsupportedFlag ? t.unsupportedFlagHint(job.agent) : formatResumeHint(job),
  };
}

function formatCause(text: string): string {
  return toSafeLine(text, MAX_CAUSE_LENGTH);
}
