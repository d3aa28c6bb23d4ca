// Makes a clone ready to run, for install.sh and `ccx update`. Dependencies are installed only when they have changed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const LOCKFILE_HASH_PATH = 'node_modules/.ccx-lockfile';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const runNpm = (...args) => execFileSync('npm', [...args, '--no-audit', '--no-fund'], { stdio: 'inherit' });
const lockfile = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

if (!existsSync(LOCKFILE_HASH_PATH) || readFileSync(LOCKFILE_HASH_PATH, 'utf8') !== lockfile)
  runNpm('ci', '--include=dev', '--ignore-scripts');
writeFileSync(LOCKFILE_HASH_PATH, lockfile);
await import('./build.mjs');
