import { Command, type OptionValues } from 'commander';
import { SANDBOXES, type Sandbox } from '../../engine/agents/delegate.ts';
import { getAgentLabel, listAgentsWith, loadCapability } from '../../engine/agents/registry.ts';
import { findSession } from '../../engine/core/sessions/find.ts';
import { formatJobDetails, formatJobOutput, formatLogEntry } from '../../engine/features/jobs/format.ts';
import type { Job } from '../../engine/features/jobs/job.ts';
import { listJobs } from '../../engine/features/jobs/jobs.ts';
import { prepareJob } from '../../engine/features/jobs/request.ts';
import { runJob } from '../../engine/features/jobs/run.ts';
import { getJobFile } from '../../engine/features/jobs/store.ts';
import { getSubagentRunner } from '../../engine/features/jobs/subagent-types.ts';
import type { Context } from '../../engine/platform/context.ts';
import { describeError, UsageError } from '../../engine/platform/errors.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { getPrefix, sanitize } from '../../engine/platform/text.ts';
import { addAgentOptions, addTaskOptions } from './options.ts';
import { createStopSignal } from './signals.ts';

const RUNNER = getSubagentRunner();
const LABEL = getAgentLabel(RUNNER);

const t = defineMessages(
  {
    invalidHeader: (cause: string) => `The flags on the prompt's first line are invalid: ${cause}.`,
    invalidHeaderHint: (flags: string) => `That line holds only flags (${flags}); the task starts on the next.`,
    question: {
      ro: '',
      write: `Let ${LABEL} change files in this project?`,
      full: `Let ${LABEL} run with no sandbox?`,
    },
    allow: 'Allow',
    deny: 'Refuse',
    denied: (sandbox: string) =>
      `${LABEL} was not started: the user has not allowed --sandbox ${sandbox}. Use --sandbox ro, or run ccx delegate in the shell, where they can approve it.`,
    note: (id: string, text: string) => `Note from ${LABEL}, still working on job ${id}: ${text}`,
    truncated: (file: string) => `[Truncated. The full answer is in ${file}]`,
  },
  {
    invalidHeader: (cause) => `提示词第一行的选项有误：${cause}。`,
    invalidHeaderHint: (flags) => `该行只能包含选项（${flags}）；任务内容从下一行开始。`,
    question: {
      ro: '',
      write: `是否允许 ${LABEL} 更改本项目中的文件？`,
      full: `是否允许 ${LABEL} 在没有沙箱的情况下运行？`,
    },
    allow: '允许',
    deny: '拒绝',
    denied: (sandbox) =>
      `${LABEL} 未启动：用户未允许 --sandbox ${sandbox}。请改用 --sandbox ro，或在 shell 中运行 ccx delegate 以便用户批准。`,
    note: (id, text) => `${LABEL} 的留言（任务 ${id} 仍在进行）：${text}`,
    truncated: (file) => `[此处已截断。完整回答见 ${file}]`,
  },
);

const MAX_ANSWER_LENGTH = 16_000;

/** One turn of a Claude subagent, as the mod passes it on. */
export interface SubagentTurn {
  readonly agentId: string;
  readonly sessionId?: string;
  readonly text: string;
  readonly model?: string;
  /** The least restrictive sandbox that Claude's permission mode, or the user, has allowed. */
  readonly allowed: Sandbox;
}

/** Runs the turn as a job of `RUNNER`. The mod gets `progress` and `note` lines, then an `answer` or an `ask`. */
export async function runSubagentTurn(ctx: Context, turn: SubagentTurn, send: (line: object) => void): Promise<void> {
  const { flags, prompt } = splitHeader(turn.text);
  const previousJob = listJobs(ctx).find((job) => job.subagent === turn.agentId && job.session);
  const start = previousJob ? { resume: previousJob.id } : { sandbox: 'ro' as const, model: turn.model };
  const spec = await prepareJob(ctx, { ...start, ...flags, agent: RUNNER, prompt });

  // Starting a subagent shows no permission prompt, so it must not be a way around them.
  const { sandbox } = spec.turn;
  if (sandbox !== 'ro' && isInPlanMode(ctx, turn.sessionId)) return send({ answer: t.denied(sandbox) });
  if (SANDBOXES.indexOf(sandbox) > SANDBOXES.indexOf(turn.allowed)) {
    const question = `${t.question[sandbox]} (${spec.title})`;
    return send({ ask: { sandbox, question, choices: [t.allow, t.deny], refusal: t.denied(sandbox) } });
  }

  let id = '';
  const job = await runJob(
    ctx,
    { ...spec, subagent: turn.agentId },
    {
      signal: createStopSignal(),
      onStart(started) {
        id = started.id;
      },
      onEntry: (entry) =>
        send(entry.kind === 'note' ? { note: t.note(id, entry.text) } : { progress: formatLogEntry(entry) }),
    },
  );
  send({ answer: formatJobResult(ctx, job) });
}

/** The mod learns the mode only when a subagent starts, and the user can change it before a follow-up. */
function isInPlanMode(ctx: Context, sessionId = ''): boolean {
  return listAgentsWith('permissions').some((agent) => {
    const session = findSession(ctx, agent, sessionId);
    return session !== undefined && loadCapability(agent, 'permissions').endsReadOnly(session);
  });
}

function splitHeader(text: string): { flags: OptionValues; prompt: string } {
  const [, header, rest = ''] = /^\s*((?:--[a-z]|-[a-z] )[^\n]*)(.*)$/s.exec(text) ?? [];
  if (!header) return { flags: {}, prompt: text };
  const words = (header.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/(["'])(.*?)\1/g, '$2'));
  const parser = addAgentOptions(addTaskOptions(new Command().helpOption(false))).exitOverride();
  try {
    parser.configureOutput({ writeErr() {} }).parse(words, { from: 'user' });
  } catch (error) {
    const cause = describeError(error).cause.replace(/^error: |\.$/g, '');
    throw new UsageError(t.invalidHeader(cause), t.invalidHeaderHint(parser.options.map(({ long }) => long).join(' ')));
  }
  return { flags: parser.opts(), prompt: rest.trim() };
}

function formatJobResult(ctx: Context, job: Job): string {
  const fullText = formatJobOutput(job);
  const truncationNotice = fullText.length > MAX_ANSWER_LENGTH && t.truncated(getJobFile(ctx, job.id, 'answer.md'));
  const failure = job.error && `${job.error} ${job.hint ?? ''}`;
  const parts = [failure, getPrefix(fullText, MAX_ANSWER_LENGTH), truncationNotice, formatJobDetails(job).join('\n')];
  return sanitize(parts.filter(Boolean).join('\n\n'));
}
