import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createHomeWithAgents } from '../engine/workflows/handoff/stub-agents.ts';

test('a Codex sessions directory that cannot be read is named, and the others are listed', async () => {
  const home = createHomeWithAgents();
  const session = home.sample('codex').addRequest('Step one').addReply('Done').save();
  const directory = path.join(home.codexDir, 'archived_sessions');
  symlinkSync(directory, directory);
  const { stdout, stderr } = await home.ccx(['list', '--json']);
  expect(stderr).toMatch(new RegExp(`Cannot read Codex sessions: .*${directory}`));
  expect(stdout).toContain(session.id);
});
