import { isDeepStrictEqual } from 'node:util';
import type { AgentHome } from '../../agents/agent.ts';
import { findAgentProgram } from '../../agents/program.ts';
import { getAgentLabel, loadCapability } from '../../agents/registry.ts';
import { getHomeByName, getSessionHome, hasSharedSessions } from '../../core/homes/homes.ts';
import { shouldOpenInApp } from '../../core/launch/desktop.ts';
import { isReadOnlySession } from '../../core/launch/read-only.ts';
import type { Plan } from '../../core/operations/plan.ts';
import { findSession } from '../../core/sessions/find.ts';
import { listLiveSessions } from '../../core/sessions/live.ts';
import type { Session } from '../../core/sessions/session.ts';
import { resolveLinkHolder } from '../../features/links/lineage.ts';
import { createSessionLink, planLinkSteps, planLinkTransferSteps } from '../../features/links/plan.ts';
import { describeLinkMove, describeReplacement } from '../../features/links/replace.ts';
import { findLink, findPartnerId } from '../../features/links/store.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { type CallerOptions, findCaller } from './caller.ts';
import { estimateUncachedCosts } from './costs.ts';
import { findFallbackDirectory, type HandoffInputOptions, loadHandoffInput } from './input.ts';
import { t } from './messages.ts';
import { type PlannedSession, planSession, type TargetOptions } from './new-session.ts';
import { planNote } from './note.ts';
import type { OpenOptions } from './open.ts';
import { type PrefillPlan, planPrefill } from './prefill.ts';

export interface HandoffOptions extends TargetOptions, HandoffInputOptions, OpenOptions, CallerOptions {
  /** Create a new partner even if there is one. */
  readonly forceNew?: boolean;
  /** If the source's directory is missing, plan for another and add the `missing-directory` question. */
  readonly allowsFallbackDirectory?: boolean;
}

/** A decision that the plan has made and that the user may want to reverse, by planning again or cancelling. */
export type HandoffQuestion =
  | { readonly kind: 'missing-directory'; readonly missing: string; readonly fallback: string }
  | { readonly kind: 'expired-cache'; readonly resumeTokens: number; readonly newTokens: number }
  | { readonly kind: 'full-size'; readonly fullTokens: number; readonly digestTokens: number }
  | { readonly kind: 'source-working' };

interface TargetPlan {
  /** Absent if the source is a bundle or a cloud session. */
  readonly source?: Session;
  readonly target: Session;
  readonly home: AgentHome;
  /** Has no steps if the partner exists and there is no note for it. */
  readonly operation: Plan;
  readonly questions: readonly HandoffQuestion[];
}

export interface CreatePlan extends TargetPlan, Omit<PlannedSession, 'step' | 'estimateDigestTokens'> {
  readonly kind: 'create';
  /** Called under the operation lock. Plans again if the source's link has changed since. */
  replan?(): Promise<SessionPlan | undefined>;
}

interface ResumePlan extends TargetPlan {
  readonly kind: 'resume';
}

export type SessionPlan = CreatePlan | ResumePlan;
export type HandoffPlan = SessionPlan | PrefillPlan;

/** Plans the handoff of `source` for `executeHandoff`. Changes nothing. Only `open: 'tab'` can yield a prefill. */
export function planHandoff(
  ctx: Context,
  source: Session,
  options: HandoffOptions & { readonly open?: 'here' | 'none' },
): Promise<SessionPlan>;
export function planHandoff(ctx: Context, source: Session, options: HandoffOptions): Promise<HandoffPlan>;
export async function planHandoff(ctx: Context, source: Session, options: HandoffOptions): Promise<HandoffPlan> {
  const { to, open, app } = options;
  // Fails before the source is read, and names the capability that a target needs first.
  loadCapability(to, 'writer');
  const opensApp = open === 'tab' && (app ?? shouldOpenInApp(ctx, source, to));
  if (opensApp && !findAgentProgram(ctx, to)) return planPrefill(ctx, source, options);
  return planTarget(ctx, source, options);
}

async function planTarget(ctx: Context, source: Session, options: HandoffOptions): Promise<SessionPlan> {
  const { to, forceNew, account } = options;
  const resumePlan = forceNew ? undefined : planResume(ctx, source, options);
  if (!resumePlan && to === source.agent && !forceNew && !account) {
    throw new UserError(t.sameAgent(source.shortId, getAgentLabel(to)), t.sameAgentHint);
  }
  const plan = resumePlan ?? (await planCreate(ctx, source, options));
  const warnings = [...describeLinkMove(ctx, source), ...(plan.operation.warnings ?? [])];
  return {
    ...plan,
    operation: { ...plan.operation, warnings },
    target: { ...plan.target, opensReadOnly: isReadOnlySession(ctx, source) },
  };
}

/** Undefined if the partner is missing, archived or not visible to `account`. */
function planResume(ctx: Context, source: Session, { to, account, note }: HandoffOptions): ResumePlan | undefined {
  const isAccountChange = to === source.agent && Boolean(account);
  const holder = isAccountChange ? source : resolveLinkHolder(ctx, source);
  const id = isAccountChange ? source.id : findPartnerId(ctx, holder);
  const target = id === undefined ? undefined : findSession(ctx, to, id);
  if (!target || target.archived) return undefined;
  const currentHome = getSessionHome(ctx, target);
  const home = account ? getHomeByName(ctx, to, account) : currentHome;
  if (!hasSharedSessions(home, currentHome)) return undefined;
  const costs = listLiveSessions(ctx).has(target.id) ? undefined : estimateUncachedCosts(ctx, target);
  const questions: HandoffQuestion[] = costs
    ? [{ kind: 'expired-cache', resumeTokens: costs.resumeTokens, newTokens: costs.newTokens }]
    : [];
  // The return command resumes the linked session, which has no title before its first turn.
  const linkedSource = holder === source ? undefined : findSession(ctx, holder.agent, holder.id);
  return {
    kind: 'resume',
    source: { ...source, ...linkedSource, title: source.title },
    target,
    home,
    questions,
    operation: planNote(ctx, target, note),
  };
}

async function planCreate(ctx: Context, source: Session, options: HandoffOptions): Promise<CreatePlan> {
  const { to } = options;
  const plannedLink = findLink(ctx, source);
  const fallback = options.allowsFallbackDirectory && !options.cwd ? findFallbackDirectory(source) : undefined;
  const input = await loadHandoffInput(ctx, source, { ...options, cwd: fallback ?? options.cwd });
  const { step, estimateDigestTokens, ...planned } = planSession(ctx, input.handoffSource, input.workspace, options);
  const { target, tokens } = planned;
  const isWorking =
    !findCaller(ctx, source, options) && ['working', 'waiting'].includes(listLiveSessions(ctx).get(source.id) ?? '');

  const questions: HandoffQuestion[] = [];
  if (fallback) questions.push({ kind: 'missing-directory', missing: source.cwd, fallback });
  const digestTokens = options.full ? estimateDigestTokens() : tokens;
  if (tokens > digestTokens) questions.push({ kind: 'full-size', fullTokens: tokens, digestTokens });
  if (isWorking) questions.push({ kind: 'source-working' });

  const isTakeOver = to === source.agent;
  const link = isTakeOver
    ? planLinkTransferSteps(ctx, source, input.conversation, target)
    : planLinkSteps(ctx, source, target, input.conversation);
  const operation: Plan = {
    kind: 'handoff',
    summary: t.handoffSummary(source.title, getAgentLabel(to)),
    // A subagent takes no prompts, so nothing could ever be delivered to it.
    steps: source.kind === 'subagent' ? [step] : [step, ...link],
    warnings: [
      ...(isWorking ? [t.stillWorking(getAgentLabel(source.agent))] : []),
      ...input.warnings,
      ...(isTakeOver ? [] : describeReplacement(ctx, createSessionLink(source, target), true)),
    ],
  };
  const replan: CreatePlan['replan'] = async () =>
    isDeepStrictEqual(findLink(ctx, source), plannedLink) ? undefined : planTarget(ctx, source, options);
  return { ...planned, kind: 'create', source, operation, questions, replan };
}
