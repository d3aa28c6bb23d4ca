import { createHash } from 'node:crypto';
import type { Context } from '../../platform/context.ts';
import { asObject, asString, parseObject } from '../../platform/json.ts';
import { defineMessages } from '../../platform/language.ts';
import type { AgentRuntime } from '../agent.ts';
import {
  type Cloud,
  type CloudEntry,
  type CopyProgress,
  type CopyRequest,
  LIST_TIMEOUT_MS,
  parseCloudEntry,
  READ_TIMEOUT_MS,
  type Unavailable,
} from '../cloud.ts';
import * as records from './records.ts';

const t = defineMessages(
  {
    status: (id: string, status: string, diff: string) =>
      `The Codex Cloud task ${id} has the status "${status}". ${diff}`,
    notApplied: (id: string) =>
      `ccx has not applied its diff to this directory; \`codex cloud apply ${id}\` does that.`,
    noDiff: 'It has no diff.',
  },
  {
    status: (id, status, diff) => `Codex Cloud 任务 ${id} 的状态为“${status}”。${diff}`,
    notApplied: (id) => `ccx 没有把它的 diff 应用到当前文件夹；可用 \`codex cloud apply ${id}\` 应用。`,
    noDiff: '它没有 diff。',
  },
);

const PAGE_SIZE = 20;
const MAX_PAGES = 5;

export const codexCloud: Cloud = {
  list: listTasks,

  async read(ctx, home, tempDir, request): Promise<CopyProgress | Unavailable> {
    const listed = await listTasks(ctx, home, tempDir, request);
    if ('unavailable' in listed) return listed;
    const task = listed.find(({ id }) => id === request.entry.id) ?? request.entry;
    const diff = await runCloudCommand(ctx, home, tempDir, ['diff', task.id], READ_TIMEOUT_MS);
    // A task that is still running, or that failed, has no diff yet.
    if (typeof diff !== 'string' && ['ready', 'applied'].includes(task.status)) return diff;
    const patch = typeof diff === 'string' ? diff : '';
    const cursor = createHash('sha256').update(`${task.status}\n${patch}`).digest('hex').slice(0, 16);
    return { records: cursor === request.cursor ? [] : buildTurnRecords(ctx, request, task, patch), cursor };
  },

  getCopyPath: (id) => `archived_sessions/rollout-1970-01-01T00-00-00-${id}.jsonl`,
};

/** The newest 100 tasks. With `target`, stops at the page that contains it. */
async function listTasks(
  ctx: Context,
  home: AgentRuntime,
  tempDir: string,
  target?: CopyRequest,
): Promise<CloudEntry[] | Unavailable> {
  const entries = new Map<string, CloudEntry>();
  let cursor: string | undefined;
  for (let page = 0; page < MAX_PAGES; page += 1) {
    const cursorArguments = cursor ? (cursor.startsWith('-') ? [`--cursor=${cursor}`] : ['--cursor', cursor]) : [];
    const args = ['list', '--json', '--limit', String(PAGE_SIZE), ...cursorArguments];
    const output = await runCloudCommand(ctx, home, tempDir, args, target ? READ_TIMEOUT_MS : LIST_TIMEOUT_MS);
    if (typeof output !== 'string') return output;
    const reply = parseObject(output);
    if (!Array.isArray(reply?.tasks)) return { unavailable: 'failed', detail: output };
    for (const task of reply.tasks.map(asObject))
      for (const entry of parseCloudEntry(task, asString(task.environment_label) || undefined))
        entries.set(entry.id, entry);
    cursor = asString(reply.cursor);
    if (!cursor || (target && entries.has(target.entry.id))) break;
  }
  return [...entries.values()];
}

// `codex cloud` writes error.log to its working directory, so it runs in `tempDir`.
async function runCloudCommand(
  ctx: Context,
  home: AgentRuntime,
  tempDir: string,
  args: readonly string[],
  timeoutMs: number,
): Promise<string | Unavailable> {
  const argv = [home.getProgram(), 'cloud', ...args];
  const { ok, stdout, stderr } = await ctx.run(argv, { cwd: tempDir, env: home.processEnv, timeoutMs });
  if (ok) return stdout;
  const detail = stderr.trim() || stdout.trim();
  if (/unrecognized subcommand|unexpected argument/i.test(detail)) return { unavailable: 'unsupported', detail };
  return {
    unavailable: /not (?:signed|logged) in|codex login|\b401\b/i.test(detail) ? 'signed-out' : 'failed',
    detail,
  };
}

/** A task exposes no messages, so each new state of it is written as a turn: its diff as quoted output, then its status. */
function buildTurnRecords(ctx: Context, { id, cwd, known }: CopyRequest, task: CloudEntry, patch: string): object[] {
  const at = ctx.now();
  const turn = { threadId: id, turnId: records.createCodexId(at), at };
  const hasDiff = patch.trim() !== '';
  const status = t.status(task.id, task.status, hasDiff ? t.notApplied(task.id) : t.noDiff);
  const diff = { command: `codex cloud diff ${task.id}`, cwd };
  return [
    ...(known.length > 0 ? [] : [records.buildSessionMeta({ id, cwd, provider: 'openai', at })]),
    records.buildTurnStarted(turn),
    ...(known.length > 0 ? [] : records.buildUserMessage(turn, `${turn.turnId}-task`, task.title)),
    ...(hasDiff ? records.buildCommandRecords(turn, `${turn.turnId}-diff`, diff, { output: patch, exitCode: 0 }) : []),
    ...records.buildAgentMessage(turn, `${turn.turnId}-status`, status),
    records.buildTurnCompleted(turn, null),
  ].map((record, index) => ({ timestamp: new Date(at).toISOString(), ordinal: known.length + index, ...record }));
}
