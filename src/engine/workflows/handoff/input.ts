import type { AgentId } from '../../agents/agent.ts';
import type { Conversation } from '../../agents/reader.ts';
import { getParseWarnings } from '../../core/sessions/markdown.ts';
import { t as sessionMessages } from '../../core/sessions/messages.ts';
import { readSession } from '../../core/sessions/read.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { isExistingDirectory } from '../../platform/files.ts';
import { runWithoutRegExpOptimizer } from '../../platform/regexp-compilation.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import type { HandoffSource } from './context.ts';
import { readProjectInstructions } from './instructions.ts';
import { t } from './messages.ts';
import { readWorkspace, type Workspace } from './workspace.ts';

/** The data from which a handoff is built. */
export interface HandoffInput {
  readonly handoffSource: HandoffSource;
  readonly workspace: Workspace;
  readonly conversation: Conversation;
  readonly warnings: readonly string[];
}

export interface HandoffInputOptions {
  /** Defaults to the source's last working directory. */
  readonly cwd?: string;
  readonly note?: string;
}

/** Reads `source` and the state of the workspace in `cwd`, and the instructions that the agent `to` lacks. Has no side effects. */
export async function loadHandoffInput(
  ctx: Context,
  source: Session,
  { cwd = source.cwd, note, to }: HandoffInputOptions & { readonly to?: AgentId } = {},
): Promise<HandoffInput> {
  // Started first, so that git runs while the transcript is read.
  const workspace = readWorkspace(ctx, cwd);
  const conversation = runWithoutRegExpOptimizer(() => readSession(source));
  const { events, setting } = conversation;
  if (!events.some((event) => event.type !== 'request' || event.via !== 'local')) {
    throw new UserError(t.noTurns(source.path), t.noTurnsHint);
  }
  const pointer = `\`${formatShellCommand(['ccx', 'show', source.id, '--offset', '0'])}\``;
  const instructions = to && readProjectInstructions(ctx, source, events, { agent: to, cwd });
  return {
    handoffSource: {
      from: source.agent,
      title: source.title,
      cwd: source.cwd,
      events,
      setting,
      pointer,
      note,
      instructions,
    },
    workspace: await workspace,
    conversation,
    warnings: [...getParseWarnings(conversation), ...(conversation.shortened ? [sessionMessages.shortened] : [])],
  };
}

/** An existing directory to continue in if the session's `cwd`, such as a worktree, was deleted. */
export function findFallbackDirectory({ cwd, resumeCwd, project }: Session): string | undefined {
  return isExistingDirectory(cwd) ? undefined : [resumeCwd, project].find(isExistingDirectory);
}
