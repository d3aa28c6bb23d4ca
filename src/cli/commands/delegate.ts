import { Option } from 'commander';
import type { AgentId } from '../../engine/agents/agent.ts';
import { formatAgentIds, formatAgentLabels } from '../../engine/agents/registry.ts';
import { type JobRequest, MAX_PROMPT_BYTES, prepareJob } from '../../engine/features/jobs/request.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { addAgentOptions, addStartOptions, addTaskOptions, appendValue } from '../jobs/options.ts';
import { type StartOptions, startJob } from '../jobs/start.ts';
import type { Register } from '../main.ts';
import { parseAgent } from '../options.ts';

const t = defineMessages(
  {
    description: `have ${formatAgentLabels('jobs', ' or ')} do a job, and check what it did`,
    agent: formatAgentIds('jobs', ' or '),
    prompt: 'the job, after --; or - to read it from stdin',
    resume: "continue a job's session, or any other, by id; a job's sandbox is kept",
    fork: 'the same, in a copy of the session',
    autoReview: "let the agent's own reviewer approve steps beyond the sandbox (new write jobs only)",
    addDir: 'another directory that the job may use (repeatable)',
    cwd: 'the working directory',
  },
  {
    description: `让 ${formatAgentLabels('jobs', ' 或 ')} 完成一项任务，并核对其结果`,
    agent: formatAgentIds('jobs', ' 或 '),
    prompt: '任务内容，写在 -- 之后；或用 - 从标准输入读取',
    resume: '按 id 继续某个任务的会话或其他会话；任务的沙箱保持不变',
    fork: '同上，但在会话的副本中进行',
    autoReview: '由智能体自带的审查者批准超出沙箱的步骤（仅限新的 write 任务）',
    addDir: '任务可使用的其他文件夹（可重复）',
    cwd: '工作所在的文件夹',
  },
);

const FIRST_BYTE_TIMEOUT_MS = 3000;

type Options = Omit<JobRequest, 'agent' | 'prompt'> & StartOptions;

export const register: Register = (program, ctx) => {
  const command = program
    .command('delegate')
    .description(t.description)
    .argument('<agent>', t.agent, parseAgent)
    .argument('[prompt...]', t.prompt);
  addAgentOptions(addTaskOptions(command))
    .addOption(new Option('--resume <id>', t.resume).conflicts('fork'))
    .option('--fork <id>', t.fork)
    .option('--auto-review', t.autoReview)
    .option('--add-dir <directory>', t.addDir, appendValue)
    .option('-C, --cwd <directory>', t.cwd);
  addStartOptions(command).action(async (agent: AgentId, words: string[], options: Options) => {
    const prompt = await readPrompt(words);
    await startJob(ctx, await prepareJob(ctx, { ...options, agent, prompt }), options);
  });
};

/** Agents leave stdin open on their commands, so it is waited for without limit only after `-`. */
async function readPrompt(words: readonly string[]): Promise<string> {
  const argumentText = words.join(' ');
  if (argumentText !== '-' && (words.length > 0 || process.stdin.isTTY)) return argumentText;
  const firstByteTimer =
    argumentText === '-' ? undefined : setTimeout(() => process.stdin.push(null), FIRST_BYTE_TIMEOUT_MS);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    clearTimeout(firstByteTimer);
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > 2 * MAX_PROMPT_BYTES) break;
  }
  clearTimeout(firstByteTimer);
  process.stdin.destroy();
  return new TextDecoder().decode(Buffer.concat(chunks));
}
