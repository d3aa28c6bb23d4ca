import { existsSync } from 'node:fs';
import { DEFAULT_ACCOUNT } from '../../agents/agent.ts';
import { requireAgentProgram } from '../../agents/program.ts';
import { listAgentHomes } from '../../core/homes/homes.ts';
import { findSessionByPath } from '../../core/sessions/find.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { planNote } from '../handoff/note.ts';
import { type HandoffOptions, planHandoff, type SessionPlan } from '../handoff/plan.ts';
import { type CloudItem, getCloudTarget, getCopyId } from './cached.ts';
import { readOrigin, updateCopy } from './copy.ts';
import { t } from './messages.ts';

/** Reads one cloud session into ccx's own copy, and plans its handoff. A previously imported item resumes its partner. */
export async function planCloudImport(
  ctx: Context,
  item: CloudItem,
  options: Omit<HandoffOptions, 'to'> = {},
): Promise<SessionPlan> {
  const to = getCloudTarget(ctx, item);
  requireAgentProgram(ctx, to);
  const { source, note, warnings } = await readCloudItem(ctx, item, options);
  const plan = await planHandoff(ctx, source, { ...options, to, note, cwd: source.cwd, open: 'none' });
  // An existing partner has the note about the cloud session already.
  const operation =
    plan.kind === 'resume'
      ? planNote(ctx, plan.target, options.note)
      : { ...plan.operation, warnings: [...warnings, ...(plan.operation.warnings ?? [])] };
  return { ...plan, source: undefined, questions: [], operation };
}

/** The item as a session, with what its receiver and the user should know. */
export async function readCloudItem(
  ctx: Context,
  item: CloudItem,
  options: Pick<HandoffOptions, 'cwd' | 'note'>,
): Promise<{ source: Session; note: string; warnings: string[] }> {
  const projectDirectory = options.cwd ?? item.project ?? readOrigin(ctx, getCopyId(item))?.cwd;
  const cwd = projectDirectory ?? ctx.cwd;
  // The default login is stored under a name that outlives renaming it.
  const account = listAgentHomes(ctx, item.agent)[0].account === item.account ? DEFAULT_ACCOUNT : item.account;
  const { file } = await updateCopy(ctx, { ...item, account, cwd });
  const copy = existsSync(file) ? findSessionByPath(ctx, file) : undefined;
  if (!copy) throw new UserError(t.empty(item.title), t.tryAgain);
  return {
    source: { ...copy, title: item.title, cwd, kind: 'interactive' },
    note: [t.note(item.id), options.note].filter(Boolean).join('\n'),
    warnings: !projectDirectory && item.repository ? [t.noProject(item.repository, abbreviateHome(ctx, cwd))] : [],
  };
}
