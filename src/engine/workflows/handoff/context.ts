import type { AgentId } from '../../agents/agent.ts';
import type { Event } from '../../agents/events.ts';
import type { Setting } from '../../agents/reader.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import { DEFAULT_BUDGET } from '../../core/digest/budget.ts';
import { buildDigest, type Digest, joinParagraphs } from '../../core/digest/digest.ts';
import { cleanLine, cleanText, formatInlineCode, formatLabeledQuote } from '../../core/digest/markup.ts';
import { runWithoutRegExpOptimizer } from '../../platform/regexp-compilation.ts';
import { truncateText } from '../../platform/text.ts';
import { describeInstructions, type ProjectInstruction } from './instructions.ts';
import { t } from './messages.ts';
import { describeWorkspace, type Workspace } from './workspace.ts';

export interface SizeOptions {
  readonly to: AgentId;
  /** UTF-8 bytes. */
  readonly budget?: number;
  /** Use the target's full context window. */
  readonly full?: boolean;
}

/** The budget in bytes, capped at the target's context window: every prompt would fail in a larger session. */
export function resolveBudget({ to, budget, full }: SizeOptions): number {
  const maxBytes = loadCapability(to, 'launcher').contextBytes;
  return Math.min(maxBytes, budget ?? (full ? maxBytes : DEFAULT_BUDGET));
}

/** A conversation to hand off, from a local session or a bundle. */
export interface HandoffSource {
  readonly from: AgentId;
  readonly title: string;
  /** The directory that the paths in `events` are relative to. */
  readonly cwd: string;
  readonly events: readonly Event[];
  readonly setting: Setting;
  /** The command that prints the full conversation, or its location. */
  readonly pointer: string;
  /** A message for the receiver from the user or the source agent. */
  readonly note?: string;
  readonly instructions?: readonly ProjectInstruction[];
}

export interface HandoffContext {
  readonly from: AgentId;
  /** The complete handoff as Markdown, within the budget. */
  readonly text: string;
  /** Precedes the digest: instructions for the receiver and the workspace description. */
  readonly preamble: string;
  readonly digest: Digest;
  /** Where the full conversation is. */
  readonly pointer: string;
  /** The kind of each secret that was removed. */
  readonly redacted: readonly string[];
}

/** The instructions, the workspace and a minimal digest, which a long note must not displace. */
const RESERVED_BYTES = 6 * 1024;

export function buildHandoffContext(source: HandoffSource, workspace: Workspace, budget: number): HandoffContext {
  return runWithoutRegExpOptimizer(() => assembleContext(source, workspace, budget));
}

function assembleContext(source: HandoffSource, workspace: Workspace, budget: number): HandoffContext {
  const { from, cwd, events, setting } = source;
  const secrets: string[] = [];
  const formatCode = (text: string | undefined): string | undefined => text && formatInlineCode(cleanLine(text, 60));
  const pointer = cleanLine(source.pointer, 400);
  const note = cleanText(source.note ?? '', secrets).trim();
  const preamble = joinParagraphs([
    `# ${t.heading(getAgentLabel(from), cleanLine(source.title, 100))}`,
    t.introduction(getAgentLabel(from), formatCode(setting.model), formatCode(setting.permissionMode)),
    t.instructions.map((instruction) => `- ${instruction}`).join('\n'),
    note &&
      formatLabeledQuote(t.handoffNote, [], truncateNote(note, Math.max(budget / 8, (budget - RESERVED_BYTES) * 0.8))),
    describeWorkspace(workspace, cwd, Math.min(8000, budget / 8)),
    describeInstructions(source.instructions ?? [], budget * 0.15, secrets),
  ]);
  const digest = buildDigest({ events, budget: budget - Buffer.byteLength(preamble) - 3, from, cwd, pointer });
  return {
    from,
    text: joinParagraphs([preamble, digest.text]),
    preamble,
    digest,
    pointer,
    redacted: [...secrets, ...digest.redacted],
  };
}

/** `note` if it takes at most `maxBytes` when quoted, or else a prefix that does. */
function truncateNote(note: string, maxBytes: number): string {
  let truncated = note;
  while (Buffer.byteLength(formatLabeledQuote('', [], truncated)) > maxBytes && truncated.length > 1) {
    truncated = truncateText(truncated, Math.floor(Math.min(maxBytes, truncated.length) * 0.95));
  }
  return truncated;
}
