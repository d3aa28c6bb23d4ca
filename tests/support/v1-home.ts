// Restores a home that ccx 0.1.0 wrote. Each fixture lists its files `before` and `after` that version's operations.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { openDatabase } from '../../src/engine/platform/sqlite.ts';

// The JSON files end in .txt so that the formatter does not change their bytes.
export const V1_DIRECTORY = path.join(import.meta.dirname, '../fixtures/v1');

export const V1_HOME_NAMES = readdirSync(path.join(V1_DIRECTORY, 'homes')).map((name) => name.split('.')[0]);

export function restoreV1Home(home, name) {
  const text = readFileSync(path.join(V1_DIRECTORY, 'homes', `${name}.json.txt`), 'utf8');
  const homeHash = hash('sha256', home.codexDir).slice(0, 16);
  const fixture = JSON.parse(
    text
      .replace(/(?<=originals\/)\w{16}/, homeHash)
      .replaceAll('/home/dev', home.dir)
      .replaceAll('-home-dev', home.dir.replace(/\W/g, '-')),
  );
  for (const [relativePath, entry] of Object.entries(fixture.after)) {
    const file = path.join(home.dir, relativePath);
    mkdirSync(entry.directory ? file : path.dirname(file), { recursive: true });
    if (entry.symlink) symlinkSync(entry.symlink, file);
    else if (entry.sql) openDatabase(file).exec(entry.sql.join(';')).close();
    else if (!entry.directory) home.write(file, entry.text ?? Buffer.from(entry.base64, 'base64'), entry.mode);
    if (entry.mtimeMs) utimesSync(file, entry.mtimeMs / 1000, entry.mtimeMs / 1000);
  }
  return fixture;
}
