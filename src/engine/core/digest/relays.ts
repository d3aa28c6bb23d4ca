// Parses ccx's Markdown back into events, so that a goal and its rules retain their priority across handoffs.
import type { Event, Outcome, Task } from '../../agents/events.ts';
import { RECAP_ID_PREFIX } from '../../agents/relay.ts';
import { convertPullToRelay } from './ccx-calls.ts';
import { TRUNCATION_MARKER } from './excerpt.ts';
import { BACKFILL_MARK, DEFERRED_MARK, EDIT_MARK, HANDOFF_MARK, OTHER_MARK, OUTCOME_MARKS } from './markup.ts';
import { LABELS } from './messages.ts';

const LABEL = /^\*\*(.+?)(?: \((.*)\))?:\*\*$/;
const ACTION = /^- (\S) (`+) ?(.*?) ?\2(?!`)/;
const TASK = /^- \[([ ~])\] (.*?)(?: \([^()]*\))?$/;
const FENCE = /^(`{3,})\w*$/;
const OPENS_WITH_BLOCK = new RegExp(
  `^(?:- [${Object.values(OUTCOME_MARKS).join('')}${EDIT_MARK}${OTHER_MARK}] |\\*\\*.+:\\*\\*\\n> )`,
);

type Body<Variant = Event> = Variant extends Event ? Omit<Variant, 'id'> : never;

interface ParsedRelay {
  readonly parts: readonly Body[];
  /** The files that its overview lists. */
  readonly changed: readonly string[];
  /** Those of `parts` that precede the turns of a previous update. */
  readonly backfillParts: ReadonlySet<Body>;
  /** It announces that earlier turns follow. */
  readonly hasDeferred: boolean;
}

/** Replaces handoff context, updates and imported steps with the events that they describe, marked as relayed. */
export function expandRelays(inputEvents: readonly Event[]): readonly Event[] {
  // Each contiguous run is expanded separately, so that its first event retains `omittedBefore`.
  const start = inputEvents.findLastIndex((event) => event.omittedBefore);
  if (start === -1) return expandContiguous(inputEvents);
  const [first, ...others] = expandContiguous(inputEvents.slice(start)).map((event) =>
    event.omittedBefore ? { ...event, omittedBefore: undefined } : event,
  );
  const annotated = first ? [{ ...first, omittedBefore: inputEvents[start]?.omittedBefore }] : [];
  return [...expandRelays(inputEvents.slice(0, start)), ...annotated, ...others];
}

function expandContiguous(inputEvents: readonly Event[]): readonly Event[] {
  const events = inputEvents.map(convertPullToRelay);
  if (!events.some((event) => event.relayed)) return events;
  const expanded: Event[] = [];
  const seen = new Set<string>();
  // Where deferred turns belong: before the turns of the update that first announced them.
  let deferredIndex: number | undefined;
  for (const event of events) {
    if (!event.relayed || !('text' in event)) {
      expanded.push(event);
      continue;
    }
    if (event.text === TRUNCATION_MARKER || (event.type === 'reply' && event.text.startsWith(HANDOFF_MARK))) continue;
    const isMarkdown = event.type === 'relay' || (event.type === 'reply' && OPENS_WITH_BLOCK.test(event.text));
    // Parsed twice, a recap would put an old rule after its correction, or an old failure after its fix.
    const repeats =
      event.type === 'relay' && event.relayId.startsWith(RECAP_ID_PREFIX) && expanded.some((item) => item.relayed);
    const { parts, changed, backfillParts, hasDeferred } = isMarkdown
      ? parseRelay(event.text, event.type === 'relay', repeats)
      : { parts: [event], changed: [], backfillParts: new Set<Body>(), hasDeferred: false };
    // A host may inject one update twice.
    const unseenParts = parts.filter((part) => !isMarkdown || !('text' in part) || !seen.has(part.text));
    for (const part of unseenParts) if ('text' in part && part.text.length > 40) seen.add(part.text);
    // An update is recorded after the prompt that triggered it, but describes events before that prompt.
    const last = expanded.at(-1);
    const prompt = event.type === 'relay' && last?.type === 'request' && !last.relayed ? expanded.pop() : undefined;
    const startIndex = expanded.length;
    let backfillIndex = deferredIndex;
    for (const [index, part] of unseenParts.entries()) {
      const insertionIndex = backfillIndex !== undefined && backfillParts.has(part) ? backfillIndex++ : expanded.length;
      expanded.splice(insertionIndex, 0, { ...part, id: `${event.id}/${index}`, at: event.at, relayed: true });
    }
    if (event.type === 'relay') deferredIndex = hasDeferred ? (deferredIndex ?? startIndex) : undefined;
    insertOmittedEdits(expanded, changed, event);
    if (prompt) expanded.push(prompt);
  }
  return expanded;
}

/** Inserts edits for `changed` files that have none, near the start, so that they are not treated as recent. */
function insertOmittedEdits(expanded: Event[], changed: readonly string[], { id, at }: Event): void {
  if (changed.length === 0) return;
  const start = expanded.findLastIndex((event) => !event.relayed) + 1;
  const seen = new Set(expanded.slice(start).flatMap((event) => (event.type === 'edit' ? event.path : [])));
  const edits = changed
    .filter((file) => !seen.has(file))
    .flatMap((file) => parseAction(EDIT_MARK, file, () => ''))
    .map((edit, index) => ({ ...edit, id: `${id}/file/${index}`, at, relayed: true as const }));
  expanded.splice(expanded[start]?.type === 'request' ? start + 1 : start, 0, ...edits);
}

function parseRelay(markdown: string, mayQuoteUser: boolean, skipsRecap: boolean): ParsedRelay {
  const lines = markdown.split('\n');
  const bodies: Body[] = [];
  const tasks: Task[] = [];
  const changed: string[] = [];
  let next = 0;
  let section = 0;
  let [isBackfillSection, hasDeferred] = [false, false];
  const backfillParts = new Set<Body>();
  const readLinesWhile = (predicate: (line: string) => boolean): string[] => {
    const start = next;
    while (next < lines.length && predicate(lines[next] ?? '')) next += 1;
    return lines.slice(start, next);
  };
  const readCodeBlock = (): string => {
    const fence = FENCE.exec(lines[next] ?? '')?.[1];
    if (!fence) return '';
    next += 1;
    const text = readLinesWhile((line) => line !== fence).join('\n');
    next += 1;
    return text;
  };

  while (next < lines.length) {
    // An edit is a paragraph of its own, while the overview's files follow their title line by line.
    const isListed = Boolean(lines[next - 1]);
    const line = lines[next++] ?? '';
    const [label, action, task] = [LABEL.exec(line), ACTION.exec(line), TASK.exec(line)];
    const quote = label ? readLinesWhile((item) => item.startsWith('>')).map((item) => item.slice(2)) : [];
    const output = readCodeBlock();
    if (line.startsWith('## ')) {
      section += 1;
      isBackfillSection = line.startsWith(`## ${BACKFILL_MARK} `);
    }
    hasDeferred ||= line.startsWith(`${DEFERRED_MARK} `);
    const bodyCount = bodies.length;
    if (skipsRecap && section === 1) continue;
    if (label) bodies.push(...parseMessage(label[1] ?? '', label[2] ?? '', quote.join('\n'), mayQuoteUser));
    if (action?.[1] === EDIT_MARK && isListed) changed.push(action[3] ?? '');
    else if (action) bodies.push(...parseAction(action[1] ?? '', action[3] ?? '', () => output));
    if (task) tasks.push({ text: task[2] ?? '', status: task[1] === '~' ? 'in_progress' : 'pending' });
    if (isBackfillSection) for (const body of bodies.slice(bodyCount)) backfillParts.add(body);
  }
  return { parts: tasks.length ? [...bodies, { type: 'tasks', tasks }] : bodies, changed, backfillParts, hasDeferred };
}

function parseMessage(label: string, detail: string, text: string, mayQuoteUser: boolean): Body[] {
  const hasLabel = (type: keyof typeof LABELS.en): boolean =>
    Object.values(LABELS).some((item) => item[type] === label);
  // The current task repeats a request, and is derived again.
  if (hasLabel('task')) return [];
  const hasDetail = (key: keyof typeof LABELS.en): boolean =>
    Object.values(LABELS).some((item) => item[key] === detail);
  const via = hasDetail('answer') ? 'answer' : detail ? 'mid-turn' : 'typed';
  if (hasLabel('request') && mayQuoteUser) return [{ type: 'request', via, text }];
  if (hasLabel('message')) return [{ type: 'message', from: detail, text }];
  if (hasLabel('goal') && mayQuoteUser) return [{ type: 'goal', status: 'open', text }];
  if (hasLabel('subagent')) return [{ type: 'subagent', task: detail, text }];
  if (hasLabel('plan')) return [{ type: 'plan', text, approved: detail ? hasDetail('approved') : undefined }];
  return [{ type: hasLabel('summary') ? 'summary' : 'reply', text }];
}

function parseAction(mark: string, subject: string, output: () => string): Body[] {
  if (mark === EDIT_MARK) return [{ type: 'edit', path: subject, change: 'update', outcome: 'ok', diff: output }];
  const outcome = (Object.keys(OUTCOME_MARKS) as Outcome[]).find((item) => OUTCOME_MARKS[item] === mark);
  return outcome ? [{ type: 'command', command: subject, by: 'agent', outcome, output }] : [];
}
