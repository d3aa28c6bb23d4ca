// `--prompt` for a session that is already open. A closed one receives it as an argument.
import type { AgentHome } from '../../agents/agent.ts';
import { createRuntime } from '../../agents/program.ts';
import { escapePrompt, type Prompt } from '../../agents/prompt-channel.ts';
import { findCapability, getAgentLabel } from '../../agents/registry.ts';
import { cleanLine, cleanText, formatLabeledQuote } from '../../core/digest/markup.ts';
import { withOperationLock } from '../../core/operations/apply.ts';
import { listOpenSessions } from '../../core/sessions/live.ts';
import { readSession } from '../../core/sessions/read.ts';
import type { Session } from '../../core/sessions/session.ts';
import { addNote, canAddNote } from '../../features/links/notes.ts';
import { readSessionUpdates } from '../../features/links/received-updates.ts';
import { findLink } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';
import { describeError, UserError } from '../../platform/errors.ts';
import { getDataPath } from '../../platform/paths.ts';
import { sanitize } from '../../platform/text.ts';
import { waitUntil } from '../../platform/wait.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { t } from './open-messages.ts';

/** Half of Linux's limit on one argument. */
const MAX_PROMPT_BYTES = 64 * 1024;
/** Codex without its daemon reads its queue every ten seconds. */
const START_TIMEOUT_MS = 15_000;

export interface PromptDelivery {
  /** `queued` is in the agent's own queue. `deferred` is delivered by ccx's hook, with the next prompt. */
  readonly status: 'started' | 'queued' | 'deferred' | 'failed';
  readonly message: string;
}

/** The text that the agent receives, or undefined if `input` is blank. Throws if it is too long. */
export function normalizePrompt(input = ''): string | undefined {
  // Claude Code does not submit an argument that contains such invisible characters.
  const text = escapePrompt(
    sanitize(input)
      .replace(/[\u00ad\u200b\u2060-\u2064\ufeff]/g, '')
      .trim(),
  );
  const byteCount = Buffer.byteLength(text);
  if (byteCount > MAX_PROMPT_BYTES)
    throw new UserError(t.promptTooLong(byteCount, MAX_PROMPT_BYTES), t.promptTooLongHint);
  return text || undefined;
}

/** Sends `text` through the agent's own channel, or else stores it for the session's next update. */
export async function deliverPrompt(
  ctx: Context,
  session: Session,
  home: AgentHome,
  text: string,
): Promise<PromptDelivery> {
  const label = getAgentLabel(session.agent);
  const prompt = { id: `${ctx.now()}-${crypto.randomUUID().slice(0, 8)}`, text };
  const channel = findCapability(session.agent, 'promptChannel');
  if (!channel) return deferPrompt(ctx, session, prompt, t.noChannel(label));
  const open = listOpenSessions(ctx).get(session.id);
  const hasArrived = createArrivalCheck(session, text);
  try {
    await channel.queuePrompt(ctx, createRuntime(ctx, open?.home ?? home), session, prompt);
  } catch (error) {
    // The channel can fail after the agent has received the prompt.
    if (!hasArrived()) return deferPrompt(ctx, session, prompt, cleanLine(describeError(error).cause, 300));
  }
  const isBusy = open?.state === 'working' || open?.state === 'waiting';
  if (await waitUntil(hasArrived, isBusy ? 0 : START_TIMEOUT_MS))
    return { status: 'started', message: t.promptStarted(label) };
  if (!isBusy) return { status: 'queued', message: t.promptNotStarted(label) };
  return { status: 'queued', message: open.state === 'waiting' ? t.promptBlocked(label) : t.promptQueued(label) };
}

/** The check is true once the transcript has gained a request with `text`. */
function createArrivalCheck(session: Session, text: string): () => boolean {
  const { cursor, events } = readSession(session);
  const previousIds = new Set(events.map(({ id }) => id));
  return () =>
    readSession(session, { after: cursor }).events.some(
      (event) => event.type === 'request' && event.text === text && !previousIds.has(event.id),
    );
}

/** The note has the prompt's id, by which the hook recognizes a message that the agent releases later. */
async function deferPrompt(ctx: Context, session: Session, prompt: Prompt, cause: string): Promise<PromptDelivery> {
  const text = cleanText(prompt.text);
  const saveText = (): string => {
    const file = getDataPath(ctx, 'handoffs', `prompt-${prompt.id}.md`);
    writePrivateFile(file, text);
    return file;
  };
  if (!findLink(ctx, session)) return { status: 'failed', message: t.promptNotSent(cause, saveText()) };
  await withOperationLock(ctx, async () => {
    const received = readSessionUpdates(ctx, { ...session, location: session });
    const quote = formatLabeledQuote(t.userPrompt, [], text);
    const note = canAddNote(ctx, session.id, received, quote) ? quote : t.userPromptInFile(saveText());
    addNote(ctx, session.id, received, prompt.id, note);
  });
  return { status: 'deferred', message: t.promptDeferred(getAgentLabel(session.agent), cause) };
}
