import type { AgentId } from '../../agents/agent.ts';
import type { Deferred, Event, Task } from '../../agents/events.ts';
import { getAgentLabel } from '../../agents/registry.ts';
import { splitForRedaction } from '../../platform/split-text.ts';
import { getPrefix, getSuffix } from '../../platform/text.ts';
import {
  cleanLine,
  cleanText,
  EDIT_MARK,
  formatCodeBlock,
  formatDetails,
  formatInlineCode,
  formatLabeledQuote,
  OTHER_MARK,
  OUTCOME_MARKS,
} from '../digest/markup.ts';
import { t as words } from '../digest/messages.ts';
import { t } from './messages.ts';

interface RenderOptions {
  readonly agent: AgentId;
  readonly full: boolean;
  /** The event's origin, if it differs from that of its turn. */
  readonly origin: string | undefined;
}

const MAX_OUTPUT_LENGTH = 1600;
const MAX_LINE_LENGTH = 400;

/** An event's Markdown in consecutive chunks, so that a huge message is never copied in full. */
export function* renderEventChunks(event: Event, options: RenderOptions): Generator<string> {
  if (!('text' in event) || event.type === 'relay') {
    yield renderEvent(event, options);
    return;
  }
  const [text = '', ...chunks] = splitForRedaction(event.text);
  yield renderEvent({ ...event, text }, options);
  for (const chunk of chunks) yield cleanText(chunk).replaceAll('\n', '\n> ');
}

function renderEvent(event: Event, { agent, full, origin }: RenderOptions): string {
  const formatMessage = (label: string, detail: string | undefined, text: string): string =>
    formatLabeledQuote(label, [detail, origin], cleanText(text));
  const formatAction = (mark: string, subject: string, details: (string | undefined)[], ...blocks: string[]): string =>
    [`- ${mark} ${subject}${formatDetails([...details, origin])}`, ...blocks].filter(Boolean).join('\n');
  const formatCode = (text: string): string => formatInlineCode(cleanLine(text, MAX_LINE_LENGTH));

  switch (event.type) {
    case 'request':
      return formatMessage(
        words.labels.request,
        event.via === 'local' ? t.localCommand : words.via[event.via],
        event.text,
      );
    case 'reply':
      return formatMessage(getAgentLabel(agent), undefined, event.text);
    case 'reasoning':
      return formatMessage(getAgentLabel(agent), words.reasoning, event.text);
    case 'summary':
      return formatMessage(words.labels.summary, words.compactionSummary, event.text || t.encrypted);
    case 'subagent':
      return formatMessage(words.labels.subagent, cleanLine(event.task, 120), event.text);
    case 'message':
      return formatMessage(t.message, cleanLine(event.from, 120), event.text);
    case 'plan':
      return formatMessage(words.labels.plan, words.approval(event.approved), event.text);
    case 'goal':
      return formatMessage(words.labels.goal, t.goalStatus[event.status], event.text);
    case 'stop':
      return formatMessage(words.stopped[event.reason], undefined, event.text);
    case 'relay':
      return formatMessage('ccx', undefined, event.text.replace(/^<\/?ccx-[a-z]+[^>\n]*>\n?/gm, '').trim());
    case 'tasks':
      return formatMessage(t.tasks, undefined, event.tasks.map(formatTaskLine).join('\n'));
    case 'image':
      return formatAction(OTHER_MARK, event.path ? `${words.image} ${formatCode(event.path)}` : words.image, []);
    case 'command': {
      const { command, outcome, exitCode } = event;
      const details = [
        event.by === 'user' ? words.byUser : undefined,
        exitCode ? words.exitCode(exitCode) : words.outcome[outcome],
      ];
      const isLong = command.length > MAX_LINE_LENGTH || command.includes('\n');
      const subject = isLong ? formatInlineCode(cleanLine(command, 80)) : formatCode(command);
      const commandBlock = isLong ? formatCodeBlock(cleanLongText(command), 'sh') : '';
      return formatAction(
        OUTCOME_MARKS[outcome],
        subject,
        details,
        commandBlock,
        formatOutputBlock(event.output, full),
      );
    }
    case 'edit': {
      const details = [event.outcome === 'ok' ? words.change[event.change] : words.outcome[event.outcome]];
      return formatAction(EDIT_MARK, formatCode(event.path), details, formatOutputBlock(event.diff, full, 'diff'));
    }
    case 'tool': {
      const subject = [cleanLine(event.name, 80), event.detail && formatCode(event.detail)].filter(Boolean).join(' ');
      const output = full || event.outcome === 'failed' ? formatOutputBlock(event.output, full) : '';
      return formatAction(OTHER_MARK, subject, [words.outcome[event.outcome]], output);
    }
  }
}

function cleanLongText(text: string): string {
  return Array.from(splitForRedaction(text), (chunk) => cleanText(chunk)).join('');
}

function formatTaskLine({ text, status }: Task): string {
  return `- [${status === 'completed' ? 'x' : ' '}] ${text}${formatDetails([status === 'in_progress' && words.inProgress])}`;
}

function formatOutputBlock(read: Deferred, full: boolean, language?: string): string {
  const text = cleanLongText(read(true)).trimEnd();
  const excess = text.length - MAX_OUTPUT_LENGTH;
  if (full || excess <= 100) return text && formatCodeBlock(text, language);
  return formatCodeBlock(
    [getPrefix(text, MAX_OUTPUT_LENGTH / 2), t.truncated(excess), getSuffix(text, MAX_OUTPUT_LENGTH / 2)].join('\n'),
    language,
  );
}
