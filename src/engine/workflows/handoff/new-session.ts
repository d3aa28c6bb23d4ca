import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { requireAgentProgram } from '../../agents/program.ts';
import { loadCapability } from '../../agents/registry.ts';
import { cleanLine } from '../../core/digest/markup.ts';
import { findUnfinishedGoal } from '../../core/digest/status/task-status.ts';
import { getActiveHome, getHomeByName } from '../../core/homes/homes.ts';
import type { Step } from '../../core/operations/plan.ts';
import { getIdStem } from '../../core/sessions/describe.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import { getProjectRoot } from '../../platform/project.ts';
import { estimateTokens } from '../../platform/text.ts';
import { buildHandoffContext, type HandoffSource, resolveBudget, type SizeOptions } from './context.ts';
import { t } from './messages.ts';
import { buildHandoffMessages } from './session-messages.ts';
import { buildCreateSessionStep } from './step-kinds.ts';
import type { Workspace } from './workspace.ts';

export interface TargetOptions extends SizeOptions {
  readonly to: AgentId;
  /** By default, the account that is active in the directory. */
  readonly account?: string;
}

/** A session that is not written yet. */
export interface PlannedSession {
  readonly step: Step;
  readonly target: Session;
  readonly home: AgentHome;
  /** The context that the target's model receives, as Markdown. */
  readonly text: string;
  readonly tokens: number;
  /** The token count without `full`, for comparison with `tokens`. */
  estimateDigestTokens(): number;
  /** The kind of each secret that was removed. */
  readonly redacted: readonly string[];
  /** The `/goal` to suggest; ccx never sets one. */
  readonly goal: string | undefined;
}

/** Plans a native session that contains `source`, in `workspace.cwd`. */
export function planSession(
  ctx: Context,
  source: HandoffSource,
  workspace: Workspace,
  options: TargetOptions,
): PlannedSession {
  const { to, account } = options;
  requireAgentProgram(ctx, to);
  if (!isExistingDirectory(workspace.cwd))
    throw new UserError(t.directoryNotFound(workspace.cwd), t.directoryNotFoundHint);
  const cwd = canonicalizePath(workspace.cwd);
  const home = account ? getHomeByName(ctx, to, account) : getActiveHome(ctx, to, cwd);
  const handoffContext = buildHandoffContext(source, workspace, resolveBudget(options));
  const title = cleanLine(source.title, 100);
  const { branch } = workspace;
  const messages = buildHandoffMessages(handoffContext, crypto.randomUUID());
  const serialized = loadCapability(to, 'writer').planSession(ctx, home, { cwd, branch, title, messages });
  const goal = findUnfinishedGoal(source.events);
  const project = getProjectRoot(cwd);
  return {
    step: buildCreateSessionStep(home, serialized, title, project),
    target: {
      agent: to,
      id: serialized.id,
      shortId: getIdStem(serialized.id),
      revision: '',
      title,
      cwd,
      resumeCwd: cwd,
      project,
      branch,
      updatedAt: ctx.now(),
      kind: 'interactive',
      path: serialized.path,
      key: serialized.key,
      size: Buffer.byteLength(serialized.content),
    },
    home,
    text: handoffContext.text,
    tokens: estimateTokens(handoffContext.text),
    estimateDigestTokens: () =>
      estimateTokens(buildHandoffContext(source, workspace, resolveBudget({ ...options, full: false })).text),
    redacted: handoffContext.redacted,
    goal: goal && cleanLine(goal, 4000),
  };
}
