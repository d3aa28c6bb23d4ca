import type { AgentId } from '../../engine/agents/agent.ts';
import { buildCommandResponse, buildHookResponse, type HookCall } from '../../engine/agents/hook.ts';
import { getAgent } from '../../engine/agents/registry.ts';
import { cleanLine } from '../../engine/core/digest/markup.ts';
import { isCloudCopy } from '../../engine/core/homes/cloud-homes.ts';
import { invalidateCursors, type ReceivedUpdates } from '../../engine/features/links/cache.ts';
import { clearForwardedPrompts } from '../../engine/features/links/forwarded-prompts.ts';
import { recordFailure } from '../../engine/features/links/hook-log.ts';
import { t as lifecycleMessages } from '../../engine/features/links/lifecycle-messages.ts';
import { getDirection, getPartner } from '../../engine/features/links/link.ts';
import { t } from '../../engine/features/links/messages.ts';
import { withdrawNote } from '../../engine/features/links/notes.ts';
import { recordPendingRewind } from '../../engine/features/links/pending-rewind.ts';
import { readSessionUpdates } from '../../engine/features/links/received-updates.ts';
import { findLink } from '../../engine/features/links/store.ts';
import { createUpdate } from '../../engine/features/links/update.ts';
import type { Context } from '../../engine/platform/context.ts';
import { describeError } from '../../engine/platform/errors.ts';

const MAX_CAUSE_LENGTH = 400;

export async function handleHook(ctx: Context, agent: AgentId, call: HookCall): Promise<object | undefined> {
  const session = { agent, id: call.session };
  const initialLink = findLink(ctx, session);
  if (initialLink && call.lastMessage !== undefined) {
    const { source, receiver } = getDirection(initialLink, session);
    if (recordPendingRewind(ctx, receiver, call.lastMessage)) invalidateCursors(ctx, source);
  }
  if (call.rewound) return undefined;
  if (call.command) {
    const { runCcxCommand } = await import('./ccx-command.ts');
    return buildCommandResponse(
      getAgent(agent).hook,
      call,
      await runCcxCommand({ ...ctx, cwd: call.cwd ?? ctx.cwd }, session, call.command),
    );
  }
  const notice = initialLink
    ? undefined
    : await (await import('../../engine/features/links/succession.ts')).followSuccession(ctx, agent, call);
  const link = initialLink ?? findLink(ctx, session);
  if (link && call.channelPromptId) {
    const readReceived = (): ReceivedUpdates => readSessionUpdates(ctx, getDirection(link, session).receiver);
    // The agent may release a message that it held after ccx has fallen back to a note.
    if (!withdrawNote(ctx, session.id, call.channelPromptId, readReceived))
      return buildCommandResponse(getAgent(agent).hook, call, lifecycleMessages.promptDelivered);
  }
  if (call.compacted) clearForwardedPrompts(ctx, session.id);
  const partner = link && getPartner(link, session);
  if (partner && isCloudCopy(ctx, partner.location.path)) {
    await (await import('../../engine/workflows/cloud/follow.ts')).followCloud(ctx, partner.id);
  }
  const update = link && createUpdate(ctx, link, session, call);
  if (!update) return notice ? { systemMessage: notice } : undefined;
  return buildHookResponse(call, notice ? `${notice}\n${update.notice}` : update.notice, update.text);
}

/** Logs a failure for doctor. The user is notified of its first occurrence in a session. */
export function reportFailure(
  ctx: Context,
  agent: AgentId,
  session: string | undefined,
  error: unknown,
): object | undefined {
  const description = describeError(error);
  const [cause, hint] = [
    cleanLine(description.cause, MAX_CAUSE_LENGTH),
    cleanLine(description.hint ?? '', MAX_CAUSE_LENGTH),
  ];
  const isNew = recordFailure(ctx, agent, { at: ctx.now(), session, cause, hint });
  return isNew && session ? { systemMessage: t.notice.failed(`${cause} ${hint}`) } : undefined;
}
