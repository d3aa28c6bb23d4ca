import type { AgentId } from '../../agents/agent.ts';
import { findCapability, loadCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { UserError } from '../../platform/errors.ts';
import { defineMessages } from '../../platform/language.ts';
import { canAccessSession, listAgentHomes } from '../homes/homes.ts';
import type { Session } from '../sessions/session.ts';
import { hasPendingReadOnly } from './read-only.ts';

const t = defineMessages(
  {
    notInstalled: (app: string) => `The ${app} desktop app is not in /Applications or ~/Applications.`,
    useTerminal: 'Omit --app to open a terminal instead.',
    otherAccount: (app: string) => `The ${app} desktop app can open only the default login's sessions.`,
    archived: (app: string) => `The ${app} desktop app has archived this session.`,
    archivedHint: 'Restore it there, or open it in a terminal with --here.',
    readOnly: (app: string) => `This session must open read-only, which the ${app} desktop app cannot enforce.`,
    readOnlyHint: 'Open it in a terminal.',
    notOpened: (app: string, cause: string) => `The ${app} desktop app did not open: ${cause}`,
  },
  {
    notInstalled: (app) => `/Applications 和 ~/Applications 中没有 ${app} 桌面应用。`,
    useTerminal: '去掉 --app 即可改在终端中打开。',
    otherAccount: (app) => `${app} 桌面应用只能看到默认登录的会话。`,
    archived: (app) => `该会话已在 ${app} 桌面应用中归档。`,
    archivedHint: '请在应用中恢复它，或用 --here 在终端中打开。',
    readOnly: (app) => `该会话必须以只读方式打开，而 ${app} 桌面应用无法保证这一点。`,
    readOnlyHint: '请在终端中打开。',
    notOpened: (app, cause) => `${app} 桌面应用未能打开：${cause}`,
  },
);

export function hasDesktopApp(ctx: Context, agent: AgentId): boolean {
  return findCapability(agent, 'desktop')?.find(ctx) !== undefined;
}

/** A session started in a desktop app continues in one, if the app of `agent` is installed. */
export function shouldOpenInApp(ctx: Context, source: Pick<Session, 'desktop'>, agent: AgentId): boolean {
  return source.desktop === true && hasDesktopApp(ctx, agent);
}

export function requireDesktopApp(ctx: Context, agent: AgentId): void {
  if (!hasDesktopApp(ctx, agent))
    throw new UserError(t.notInstalled(loadCapability(agent, 'desktop').name), t.useTerminal);
}

/** Opens a stored session in its agent's desktop app, and returns the app's name. */
export async function openInApp(
  ctx: Context,
  session: Pick<Session, 'agent' | 'id' | 'path' | 'archived' | 'opensReadOnly'>,
): Promise<string> {
  const app = loadCapability(session.agent, 'desktop');
  requireDesktopApp(ctx, session.agent);
  if (!canAccessSession(listAgentHomes(ctx, session.agent)[0], session.path)) {
    throw new UserError(t.otherAccount(app.name), t.useTerminal);
  }
  if (hasPendingReadOnly(ctx, session)) throw new UserError(t.readOnly(app.name), t.readOnlyHint);
  const link = session.archived ? undefined : app.getSessionUrl(ctx, session.id);
  if (!link) throw new UserError(t.archived(app.name), t.archivedHint);
  return openLink(ctx, session.agent, link);
}

/** Starts a conversation in the desktop app with `prompt` filled in, not sent. The prompt must be short. */
export async function startInApp(ctx: Context, agent: AgentId, directory: string, prompt: string): Promise<string> {
  requireDesktopApp(ctx, agent);
  return openLink(ctx, agent, loadCapability(agent, 'desktop').getNewSessionUrl(directory, prompt));
}

async function openLink(ctx: Context, agent: AgentId, link: string): Promise<string> {
  const { name } = loadCapability(agent, 'desktop');
  const { ok, stderr } = await ctx.run(['open', link], { timeoutMs: 15_000 });
  if (!ok) throw new UserError(t.notOpened(name, stderr.trim()), t.useTerminal);
  return name;
}
