import type { Event, EventOf } from '../../agents/events.ts';
import { isInside } from '../../platform/paths.ts';
import * as markup from './markup.ts';
import { t } from './messages.ts';
import { getCommandOutcome } from './status/check-result.ts';

/** One event as it appears in a digest. */
export interface Block {
  readonly role: 'user' | 'agent';
  readonly markdown: string;
  /** The unlabeled text of a request or reply, for a native session, which shows roles itself. */
  readonly plainText?: string;
}

/** An event that can be rendered with any part of its text. */
export interface Entry {
  /** A message is shown only with some of its text. An action has a title, and its output is optional. */
  readonly isMessage: boolean;
  /** Redacted. A call may read the transcript. */
  getText(): string;
  render(text: string): Block;
}

export interface EntryOptions {
  /** The name of the agent that replies. */
  readonly agent: string;
  readonly cwd: string;
  readonly secrets: string[];
}

export function createEntry(event: Event, options: EntryOptions): Entry | undefined {
  const formatLine = (text: string, length: number): string => markup.cleanLine(text, length, options.secrets);
  switch (event.type) {
    case 'request':
      return createMessageEntry(event, t.labels.request, t.via[event.via], options);
    case 'reply':
      // A reply that ccx injected may be from any agent.
      return createMessageEntry(event, event.relayed ? t.previousAgent : options.agent, undefined, options);
    case 'reasoning':
      return createMessageEntry(event, options.agent, t.reasoning, options);
    case 'summary':
      return createMessageEntry(event, t.labels.summary, t.compactionSummary, options);
    case 'subagent':
      return createMessageEntry(event, t.labels.subagent, formatLine(event.task, 120), options);
    case 'message':
      return createMessageEntry(event, t.labels.message, formatLine(event.from, 120), options);
    case 'plan':
      return createMessageEntry(event, t.labels.plan, t.approval(event.approved), options);
    case 'command':
      return createActionEntry(formatCommandLine(event, options.cwd, options.secrets), event.output, 'text', options);
    case 'edit': {
      const file = markup.formatInlineCode(formatLine(getProjectRelativePath(event.path, options.cwd), 300));
      const mark = event.outcome === 'ok' ? markup.EDIT_MARK : markup.OTHER_MARK;
      const details = markup.formatDetails([t.change[event.change], t.outcome[event.outcome]]);
      return createActionEntry(`- ${mark} ${file}${details}`, event.diff, 'diff', options);
    }
    case 'tool': {
      const detail =
        event.detail &&
        ` ${markup.formatInlineCode(formatLine(getProjectRelativePath(event.detail, options.cwd), 200))}`;
      const title = `- ${markup.OTHER_MARK} ${formatLine(event.name, 80)}${detail}`;
      return createActionEntry(title + markup.formatDetails([t.outcome[event.outcome]]), event.output, 'text', options);
    }
    case 'image':
      return createNoticeEntry(
        event.path ? `${t.image} ${markup.formatInlineCode(formatLine(event.path, 400))}` : t.imageNotTransferred,
      );
    case 'stop': {
      const text = formatStopLine(event, options.secrets);
      return createNoticeEntry(text, `${markup.HANDOFF_MARK} ${text}`);
    }
    default:
      return undefined;
  }
}

export function formatCommandLine(event: EventOf<'command'>, cwd: string, secrets?: string[], length = 300): string {
  const formatCode = (text: string): string => markup.formatInlineCode(markup.cleanLine(text, length, secrets));
  const outcome = getCommandOutcome(event);
  const details = [
    event.cwd !== undefined &&
      event.cwd !== cwd &&
      !event.command.startsWith('cd /') &&
      t.inDirectory(formatCode(getProjectRelativePath(event.cwd, cwd))),
    event.by === 'user' && t.byUser,
    t.outcome[outcome],
    !!event.exitCode && t.exitCode(event.exitCode),
  ];
  return `- ${markup.OUTCOME_MARKS[outcome]} ${formatCode(event.command)}${markup.formatDetails(details)}`;
}

export function formatStopLine(event: EventOf<'stop'>, secrets?: string[]): string {
  const detail = event.reason === 'interrupt' ? '' : markup.cleanLine(event.text, 240, secrets);
  return t.stopped[event.reason] + (detail && `: ${markup.formatInlineCode(detail)}`);
}

export function getProjectRelativePath(file: string, cwd: string): string {
  return file !== cwd && isInside(file, cwd) ? file.slice(cwd.length).replace(/^\//, '') : file;
}

function createMessageEntry(
  event: Event & { readonly text: string },
  label: string,
  detail: string | undefined,
  { secrets }: EntryOptions,
): Entry | undefined {
  const cleanedText = markup.cleanText(event.text, secrets).trim();
  if (!cleanedText) return undefined;
  return {
    isMessage: true,
    getText: () => cleanedText,
    render: (text) => ({
      role: event.type === 'request' ? 'user' : 'agent',
      markdown: markup.formatLabeledQuote(label, [detail], text),
      plainText: event.type === 'request' || event.type === 'reply' ? text : undefined,
    }),
  };
}

function createActionEntry(
  title: string,
  read: () => string,
  language: 'text' | 'diff',
  { secrets }: EntryOptions,
): Entry {
  let output: string | undefined;
  return {
    isMessage: false,
    getText(): string {
      output ??= markup.cleanText(read(), secrets).trimEnd();
      return output;
    },
    render: (text) => ({
      role: 'agent',
      markdown: text ? `${title}\n${markup.formatCodeBlock(text, language)}` : title,
    }),
  };
}

function createNoticeEntry(notice: string, plainText?: string): Entry {
  return {
    isMessage: false,
    getText: () => '',
    render: () => ({ role: 'agent', markdown: `- ${markup.OTHER_MARK} ${notice}`, plainText }),
  };
}
