// The handoff report, shared by the CLI, hooks and MCP.
import { getAgentLabel } from '../../agents/registry.ts';
import { buildResumeLaunch, formatLaunchCommand } from '../../core/launch/launch.ts';
import type { Session } from '../../core/sessions/session.ts';
import { getSyncWarnings } from '../../features/links/hook-status.ts';
import { t as linkMessages } from '../../features/links/lifecycle-messages.ts';
import { getUndeliveredTurnCount, readLinkState } from '../../features/links/link-state.ts';
import { findLink } from '../../features/links/store.ts';
import { copyText } from '../../platform/clipboard.ts';
import type { Context } from '../../platform/context.ts';
import { isUserError } from '../../platform/errors.ts';
import { formatBytes, formatCount } from '../../platform/format.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import type { HandoffResult } from './execute.ts';
import { t } from './messages.ts';
import type { CreatePlan, HandoffPlan, SessionPlan } from './plan.ts';

/** The full report. Also copies an unfinished goal to the clipboard, and checks that the link would sync. */
export async function describeHandoff(ctx: Context, { plan, opened, openLines }: HandoffResult): Promise<string[]> {
  if (plan.kind === 'prefill') return [formatSourceLine(plan.source), ...openLines];
  const { source, target } = plan;
  // The partner's turns and notes arrive with the prompt that was just sent.
  const isUpdated = plan.kind === 'resume' && opened?.isPrompted;
  const details = isUpdated ? [] : [...describeTarget(ctx, plan), ...(await describeFollowUp(ctx, plan))];
  const lines = [...details, ...openLines];
  if (!source) return lines;
  const warnings = findLink(ctx, target) ? await getSyncWarnings(ctx, [source, target]) : [];
  return [
    formatSourceLine(source),
    ...lines,
    ...(opened?.state === 'focus' ? [] : describeReturnCommand(ctx, source)),
    ...warnings.map((warning) => `! ${warning}`),
  ];
}

export function describeTarget(ctx: Context, plan: SessionPlan): string[] {
  return plan.kind === 'create' ? describeNewSession(ctx, plan) : describeExistingPartner(ctx, plan.target);
}

/** For an applied `plan`: the note that is queued, or the unfinished `/goal`. Setting a goal would start the agent. */
export async function describeFollowUp(ctx: Context, plan: SessionPlan): Promise<string[]> {
  if (plan.kind === 'resume') {
    return plan.operation.steps.length > 0 ? [linkMessages.noteQueued(getAgentLabel(plan.target.agent))] : [];
  }
  if (!plan.goal) return [];
  const line = `/goal ${plan.goal}`;
  return [(await copyText(ctx, line)) ? t.goalCopied(line) : t.goalHint(line)];
}

export function getPlanWarnings(plan: HandoffPlan): readonly string[] {
  return (plan.kind === 'prefill' ? plan : plan.operation).warnings ?? [];
}

export function formatSourceLine(source: Session): string {
  return t.source(getAgentLabel(source.agent), source.shortId, source.title);
}

function describeNewSession(ctx: Context, { target, text, tokens, redacted }: CreatePlan): string[] {
  const size = formatBytes(Buffer.byteLength(text));
  const createdLine = t.created(getAgentLabel(target.agent), target.shortId, size, formatCount(tokens));
  return [
    redacted.length ? `${createdLine}, ${t.redacted(redacted.length)}` : createdLine,
    t.location(abbreviateHome(ctx, target.cwd), target.branch),
  ];
}

function describeExistingPartner(ctx: Context, partner: Session): string[] {
  const link = findLink(ctx, partner);
  const turns = link ? getUndeliveredTurnCount(readLinkState(ctx, link), partner) : 0;
  const label = getAgentLabel(partner.agent);
  return [turns === 0 ? t.nothingNew(label, partner.shortId) : t.pendingTurns(label, partner.shortId, turns)];
}

/** Empty if `source` can no longer be resumed. */
function describeReturnCommand(ctx: Context, source: Session): string[] {
  try {
    return source.kind === 'subagent' ? [] : [t.toGoBack(formatLaunchCommand(buildResumeLaunch(ctx, source)))];
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}
