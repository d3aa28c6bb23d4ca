// `--note` for a partner that already exists: it is delivered with that session's next update.
import { getAgentLabel } from '../../agents/registry.ts';
import { cleanText, formatLabeledQuote } from '../../core/digest/markup.ts';
import type { Plan } from '../../core/operations/plan.ts';
import type { Session } from '../../core/sessions/session.ts';
import { planNoteSteps } from '../../features/links/note-step.ts';
import { readSessionUpdates } from '../../features/links/received-updates.ts';
import { findLink } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';
import { t } from './messages.ts';

/** Has no steps if `text` is empty. Throws if `text` is too long for an update. */
export function planNote(ctx: Context, receiver: Session, text = ''): Plan {
  const plan: Plan = { kind: 'handoff', summary: t.sendNote(receiver.title, getAgentLabel(receiver.agent)), steps: [] };
  const redactedText = cleanText(text).trim();
  if (!redactedText) return plan;
  // A change of account resumes the source itself, which may have no link and so no updates.
  if (!findLink(ctx, receiver)) return { ...plan, warnings: [t.noteNotSent] };
  const received = readSessionUpdates(ctx, { ...receiver, location: receiver });
  return {
    ...plan,
    steps: planNoteSteps(ctx, receiver.id, received, formatLabeledQuote(t.handoffNote, [], redactedText)),
  };
}
