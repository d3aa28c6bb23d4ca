// A handoff as the history of a native session. The user sees the dialogue and a summary; the model gets the rest too.
import { getAgentLabel } from '../../agents/registry.ts';
import { wrapRelay } from '../../agents/relay.ts';
import type { Message } from '../../agents/writer.ts';
import { joinParagraphs } from '../../core/digest/digest.ts';
import { TRUNCATION_MARKER } from '../../core/digest/excerpt.ts';
import { formatInlineCode, HANDOFF_MARK } from '../../core/digest/markup.ts';
import { defineMessages, pluralize } from '../../platform/language.ts';
import { truncateText } from '../../platform/text.ts';
import type { HandoffContext } from './context.ts';

const t = defineMessages(
  {
    steps: 'Steps taken at this point:',
    heading: (agent: string, turnCount: number) => `Handed off from ${agent} by ccx (${pluralize(turnCount, 'turn')}).`,
    task: 'Task:',
    state: 'State:',
    open: 'Open:',
    failing: (command: string, turn: number) => `${command} failed in turn ${turn}`,
    more: (count: number) => `${count} more`,
    nothingOpen: 'no recent failing check or open task is recorded',
    rest: 'Full conversation:',
    footer: 'Type to continue.',
  },
  {
    steps: '此时已执行的步骤：',
    heading: (agent, turnCount) => `已由 ccx 从 ${agent} 移交（共 ${turnCount} 轮）。`,
    task: '任务：',
    state: '状态：',
    open: '未完成：',
    failing: (command, turn) => `${command} 在第 ${turn} 轮失败`,
    more: (count) => `另有 ${count} 项`,
    nothingOpen: '没有记录到近期失败的检查或未完成的任务',
    rest: '完整对话：',
    footer: '输入即可继续。',
  },
);

const MAX_TASK_LENGTH = 240;
const MAX_OPEN_COUNT = 3;
const MAX_OPEN_LENGTH = 140;

export function buildHandoffMessages(handoffContext: HandoffContext, id: string): Message[] {
  const messages: Message[] = [];
  const addBriefing = (parts: readonly string[]): void => {
    messages.push({ role: 'briefing', text: wrapRelay('handoff', id, joinParagraphs(parts)) });
  };
  for (const { blocks } of handoffContext.digest.turns) {
    // A session starts with the user, and a request without a reply would appear to be pending.
    if (!messages.length && blocks[0]?.role === 'agent') messages.push({ role: 'user', text: TRUNCATION_MARKER });
    else if (messages.at(-1)?.role === 'user') messages.push({ role: 'agent', text: TRUNCATION_MARKER });
    let steps: string[] = [];
    for (const [index, { role, markdown, plainText }] of blocks.entries()) {
      if (plainText !== undefined) messages.push({ role, text: plainText });
      else steps.push(markdown);
      const nextBlock = blocks[index + 1];
      if (steps.length === 0 || (nextBlock && nextBlock.plainText === undefined)) continue;
      addBriefing([t.steps, ...steps]);
      steps = [];
    }
  }
  addBriefing([handoffContext.preamble, handoffContext.digest.overview]);
  return [...messages, { role: 'agent', text: formatSummary(handoffContext) }];
}

/** The last message, on which the session opens. */
function formatSummary({ from, digest, pointer }: HandoffContext): string {
  const { task, state, failures, openTasks } = digest.status;
  const openItems = [
    ...failures.map(({ command, turn }) => t.failing(formatInlineCode(truncateText(command, MAX_OPEN_LENGTH)), turn)),
    ...openTasks.map((text) => truncateText(text, MAX_OPEN_LENGTH)),
  ];
  const omittedCount = openItems.length - MAX_OPEN_COUNT;
  const openText = [...openItems.slice(0, MAX_OPEN_COUNT), ...(omittedCount > 0 ? [t.more(omittedCount)] : [])].join(
    '; ',
  );
  const lines = [
    ...(task ? [`- **${t.task}** ${truncateText(task.text, MAX_TASK_LENGTH)}`] : []),
    `- **${t.state}** ${state}`,
    `- **${t.open}** ${openText || t.nothingOpen}`,
    `- **${t.rest}** ${pointer}`,
  ];
  return joinParagraphs([
    `${HANDOFF_MARK} ${t.heading(getAgentLabel(from), digest.totalTurns)}`,
    lines.join('\n'),
    t.footer,
  ]);
}
