import { existsSync } from 'node:fs';
import path from 'node:path';
import { listApplicationDirectories } from '../../platform/applications.ts';
import type { Context } from '../../platform/context.ts';
import type { DesktopApp } from '../desktop.ts';

export const codexApp: DesktopApp = {
  name: 'Codex',
  // The older ChatGPT.app is only for chat, and contains no CLI.
  find: (ctx) =>
    listAppBundles(ctx).find(
      (app) => listProgramPaths(app).some(existsSync) || (app.endsWith('Codex.app') && existsSync(app)),
    ),
  getSessionUrl: (_ctx, id) => `codex://threads/${encodeURIComponent(id)}`,
  getNewSessionUrl: (directory, prompt) =>
    `codex://threads/new?path=${encodeURIComponent(directory)}&prompt=${encodeURIComponent(prompt)}`,
};

/** Candidate paths of the app's bundled CLI, newest layout first. */
export function listBundledPrograms(ctx: Context): string[] {
  return listAppBundles(ctx).flatMap(listProgramPaths);
}

function listAppBundles(ctx: Context): string[] {
  return ['ChatGPT.app', 'Codex.app'].flatMap((name) =>
    listApplicationDirectories(ctx).map((directory) => path.join(directory, name)),
  );
}

function listProgramPaths(app: string): string[] {
  return ['codex-cli/bin/codex', 'codex'].map((name) => path.join(app, 'Contents', 'Resources', name));
}
