// Isolates tests from this machine's home directory, agents, keys and terminal.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

const isMac = process.platform === 'darwin';
// A socket's path has at most 103 bytes on macOS, and its own temporary directory takes 56.
const tempDir = realpathSync(mkdtempSync(path.join(isMac ? '/tmp' : tmpdir(), 'ccx-')));
for (const name of Object.keys(process.env)) {
  if (!/^(PATH|NODE_ENV|VITEST.*|CCX_TEST_.*)$/.test(name)) delete process.env[name];
}
Object.assign(process.env, { HOME: tempDir, TMPDIR: tempDir, LANG: isMac ? 'en_US.UTF-8' : 'C.UTF-8', TZ: 'UTC' });

afterAll(() => rmSync(tempDir, { recursive: true, force: true, maxRetries: 5 }));
