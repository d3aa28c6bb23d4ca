import { type Command, InvalidArgumentError, Option } from 'commander';
import { LOCAL_SERVERS, SANDBOXES, type Sandbox } from '../../engine/agents/delegate.ts';
import { BUNDLED_SCHEMAS } from '../../engine/features/jobs/schemas.ts';
import { MAX_TIMEOUT_SECONDS } from '../../engine/features/jobs/settings.ts';
import { defineMessages } from '../../engine/platform/language.ts';
import { t as cli } from '../messages.ts';
import { addJsonOption, parseNumber } from '../options.ts';

const t = defineMessages(
  {
    model: "the model; by default the agent's own",
    effort: 'reasoning effort, such as low, medium, high or xhigh',
    fast: 'use the fast tier, which spends quota sooner',
    lean: 'start without your plugins, hooks, skills and MCP servers',
    search: 'allow live web search',
    local: 'Codex: use a local model',
    profile: 'Codex: a config profile',
    context: "put a session's digest before the prompt; by default the calling one's",
    timeout: 'stop the job after this long; 0 for never (default 3600)',
    sandbox: 'what the job may do: ro reads, write changes this project, full does anything you can',
    image: 'attach an image (repeatable)',
    schema: (names: string) => `answer as JSON that fits a schema file, or one of ${names}`,
    worktree: 'work in a git worktree of its own; ccx jobs apply applies its patch',
    account: 'the account to run on; by default the active one',
    background: 'return at once; see ccx jobs',
    quiet: 'show no progress',
    dryRun: 'check the request and show what would run',
    yes: 'accepted for scripts; starting a job never asks',
  },
  {
    model: '模型；默认沿用智能体自己的设置',
    effort: '推理强度，如 low、medium、high 或 xhigh',
    fast: '使用快速档，额度消耗更快',
    lean: '启动时不加载你的插件、钩子、技能和 MCP 服务器',
    search: '允许实时网页搜索',
    local: 'Codex：使用本地模型',
    profile: 'Codex：配置档',
    context: '在提示词前附上某个会话的摘要；默认为发起调用的会话',
    timeout: '超过该时长即停止任务；0 表示不限（默认 3600）',
    sandbox: '任务的权限：ro 只读，write 可改本项目，full 不受限制',
    image: '附加图片（可重复）',
    schema: (names) => `以符合 schema 文件或内置 schema（${names}）的 JSON 作答`,
    worktree: '在独立的 git 工作树中工作；用 ccx jobs apply 应用其更改',
    account: '使用的账号；默认为当前账号',
    background: '立即返回；见 ccx jobs',
    quiet: '不显示进度',
    dryRun: '检查请求并显示将要运行的内容',
    yes: '为方便脚本而接受；启动任务从不询问',
  },
);

// Codex's own names mean the same.
const SANDBOX_ALIASES: Readonly<Record<string, Sandbox>> = {
  'read-only': 'ro',
  'workspace-write': 'write',
  'danger-full-access': 'full',
};

/** How the agent runs: for `delegate`, `review` and a subagent's header. */
export function addAgentOptions(command: Command): Command {
  return command
    .option('-m, --model <model>', t.model)
    .option('-e, --effort <level>', t.effort)
    .option('--fast', t.fast)
    .option('--lean', t.lean)
    .option('--search', t.search)
    .addOption(new Option('--local <server>', t.local).choices(LOCAL_SERVERS))
    .option('--profile <name>', t.profile)
    .option('--context [session]', t.context)
    .option('--timeout <seconds>', t.timeout, parseNumber(0, MAX_TIMEOUT_SECONDS));
}

/** What a task may do and must return: for `delegate` and a subagent's header. */
export function addTaskOptions(command: Command): Command {
  return command
    .option('-s, --sandbox <ro|write|full>', t.sandbox, parseSandbox)
    .option('--worktree', t.worktree)
    .option('--schema <file|name>', t.schema(Object.keys(BUNDLED_SCHEMAS).join(', ')))
    .option('-i, --image <file>', t.image, appendValue);
}

/** How a command starts its job and reports on it. */
export function addStartOptions(command: Command): Command {
  return addJsonOption(command)
    .option('--account <name>', t.account)
    .option('-b, --background', t.background)
    .option('-q, --quiet', t.quiet)
    .option('--dry-run', t.dryRun)
    .option('-y, --yes', t.yes);
}

export function appendValue(value: string, previous: readonly string[] = []): string[] {
  return [...previous, value];
}

function parseSandbox(word: string): Sandbox {
  const sandbox = SANDBOXES.find((name) => name === word || name === SANDBOX_ALIASES[word]);
  if (!sandbox) throw new InvalidArgumentError(cli.expectedOneOf(SANDBOXES.join(', ')));
  return sandbox;
}
