import type { AgentId } from '../../agents/agent.ts';
import { requireDesktopApp, startInApp } from '../../core/launch/desktop.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { defineMessages } from '../../platform/language.ts';
import { getDataPath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { buildHandoffContext, resolveBudget, type SizeOptions } from './context.ts';
import { type HandoffInputOptions, loadHandoffInput } from './input.ts';

const t = defineMessages(
  {
    prompt: (file: string) => `Read the handoff in ${file}. Recap where the task stands, then wait for me.`,
    userPrompt: (file: string) => `Read the handoff in ${file}, and do what its last section asks.`,
    request: "The user's request",
    prefilled: (app: string) =>
      `A new conversation is open in the ${app} app with the prompt filled in; send it there.`,
    linkLater: 'ccx found no CLI to create a linked session with. To sync the two sessions afterwards, run ccx link.',
  },
  {
    prompt: (file) => `请阅读 ${file} 中的移交文档，概述任务进展，然后等我的指示。`,
    userPrompt: (file) => `请阅读 ${file} 中的移交文档，并执行其最后一节的请求。`,
    request: '用户的请求',
    prefilled: (app) => `已在 ${app} 应用中打开新对话并填好提示词，请在那里发送。`,
    linkLater: 'ccx 没有找到可用来创建关联会话的 CLI。之后如需保持同步，请运行 ccx link。',
  },
);

/** For an app whose CLI is not installed: the handoff is written to a file that the prefilled prompt references. */
export interface PrefillPlan {
  readonly kind: 'prefill';
  readonly source: Session;
  readonly target?: undefined;
  readonly agent: AgentId;
  readonly cwd: string;
  readonly text: string;
  readonly warnings: readonly string[];
  readonly questions: readonly never[];
}

export async function planPrefill(
  ctx: Context,
  source: Session,
  options: SizeOptions & HandoffInputOptions & { readonly to: AgentId },
): Promise<PrefillPlan> {
  requireDesktopApp(ctx, options.to);
  const { handoffSource, workspace, warnings } = await loadHandoffInput(ctx, source, options);
  const { text } = buildHandoffContext(handoffSource, workspace, resolveBudget(options));
  return { kind: 'prefill', source, agent: options.to, cwd: workspace.cwd, text, warnings, questions: [] };
}

/** Returns the lines that tell the user what was opened. */
export async function openPrefill(
  ctx: Context,
  { source, agent, cwd, text }: PrefillPlan,
  prompt?: string,
): Promise<string[]> {
  const file = getDataPath(ctx, 'handoffs', `${encodeURIComponent(source.id)}.md`);
  writePrivateFile(file, prompt ? `${text}\n\n## ${t.request}\n\n${prompt}\n` : text);
  return [t.prefilled(await startInApp(ctx, agent, cwd, prompt ? t.userPrompt(file) : t.prompt(file))), t.linkLater];
}
