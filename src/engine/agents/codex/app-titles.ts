import { existsSync } from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../../platform/files.ts';
import { openDatabase } from '../../platform/sqlite.ts';

/** The titles in the desktop app's own list of local threads. Its columns vary, and it may be locked or corrupt. */
export function readAppTitles(codexDir: string): [id: string, title: string][] {
  const file = path.join(codexDir, 'sqlite', 'codex-dev.db');
  if (!existsSync(file)) return [];
  const rows = ignoreErrors(() => {
    using database = openDatabase(file, { readonly: true, timeout: 100 });
    return database.prepare('SELECT thread_id, display_title FROM local_thread_catalog').raw().all() as unknown[][];
  });
  return (rows ?? []).flatMap(([id, title]) =>
    typeof id === 'string' && typeof title === 'string' && title.trim() ? [[id, title]] : [],
  );
}
