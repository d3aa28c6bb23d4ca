import path from 'node:path';
import { findApplication } from '../../platform/applications.ts';
import type { Context } from '../../platform/context.ts';
import { listDirectory, tryReadObject } from '../../platform/files.ts';
import { asString } from '../../platform/json.ts';
import { compareVersions } from '../../platform/versions.ts';
import type { DesktopApp } from '../desktop.ts';

/** A session's entry in the desktop app's index. */
export interface AppSession {
  readonly appId: string | undefined;
  readonly title: string | undefined;
  readonly archived: boolean;
}

export const claudeApp: DesktopApp = {
  name: 'Claude',
  find: (ctx) => findApplication(ctx, 'Claude.app'),
  getSessionUrl(ctx, id): string | undefined {
    const appSession = readAppSessions(ctx.home).get(id);
    if (appSession?.archived) return undefined;
    // The second link imports a transcript, which the app needs only for one that it does not list yet.
    return appSession?.appId
      ? `claude://code/continue?session=${encodeURIComponent(appSession.appId)}`
      : `claude://resume?session=${encodeURIComponent(id)}`;
  },
  getNewSessionUrl: (directory, prompt) =>
    `claude://code/new?folder=${encodeURIComponent(directory)}&q=${encodeURIComponent(prompt)}`,
};

/** The app's sessions, by the id of their transcript. */
export function readAppSessions(userHome: string): Map<string, AppSession> {
  const files = listSubdirectories(getSupportPath(userHome, 'claude-code-sessions'))
    .flatMap(listSubdirectories)
    .flatMap((directory) => listDirectory(directory).map(({ name }) => path.join(directory, name)))
    .filter((file) => /^local_.*\.json$/.test(path.basename(file)));
  const sessions = new Map<string, AppSession>();
  for (const file of files) {
    const { cliSessionId, sessionId, title, isArchived } = tryReadObject(file);
    const id = asString(cliSessionId);
    if (!id || (isArchived === true && sessions.has(id))) continue;
    sessions.set(id, {
      appId: asString(sessionId),
      title: asString(title) || undefined,
      archived: isArchived === true,
    });
  }
  return sessions;
}

/** Candidate paths of the app's bundled CLI, newest first. The path changes with every update, so it is never stored. */
export function listBundledPrograms(ctx: Context): string[] {
  return listSubdirectories(getSupportPath(ctx.home, 'claude-code'))
    .sort((a, b) => compareVersions(b, a))
    .flatMap((version) => [...listSubdirectories(version), version])
    .map((directory) => path.join(directory, 'claude.app', 'Contents', 'MacOS', 'claude'));
}

function getSupportPath(userHome: string, name: string): string {
  return path.join(userHome, 'Library', 'Application Support', 'Claude', name);
}

function listSubdirectories(directory: string): string[] {
  return listDirectory(directory).flatMap((entry) => (entry.isDirectory() ? path.join(directory, entry.name) : []));
}
