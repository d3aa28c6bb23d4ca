import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { withAppServer } from '../../src/engine/agents/codex/app-server.ts';
import { createRuntime } from '../../src/engine/agents/program.ts';
import { listAgentHomes } from '../../src/engine/core/homes/homes.ts';
import { makeHostHome } from './support/host-home.ts';

test('with the Codex app installed, handed-off threads are filed under one project for their directory', async () => {
  const home = await makeHostHome();
  home.write('Applications/Codex.app/Contents/Info.plist', '');
  const threads = [];
  for (const prompt of ['First task', 'Second task']) {
    const { id } = await home.askClaude(prompt);
    threads.push(JSON.parse((await home.ccx(['to', 'codex', id, '--no-open', '--json'])).stdout).target.id);
  }
  const inspect = async (call) => {
    const { data } = await call('project/list', {});
    expect(data).toMatchObject([{ name: 'shop', roots: [{ path: home.project }] }]);
    for (const threadId of threads) expect((await call('thread/read', { threadId })).thread.projectId).toBe(data[0].id);
  };
  await withAppServer(home.ctx, createRuntime(home.ctx, listAgentHomes(home.ctx, 'codex')[0]), inspect, {
    experimentalApi: true,
  });
});

test('ccx cloud says that Claude needs signing in and that this Codex has no cloud command', async () => {
  const home = await makeHostHome();
  rmSync(path.join(home.claudeDir, '.credentials.json'));
  const { stderr, exitCode } = await home.ccx(['cloud'], {
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: undefined },
  });
  expect(exitCode).toBe(1);
  expect(stderr).toContain('Claude Code needs signing in');
  expect(stderr).toContain('The installed Codex has no way to read its cloud');
  expect(home.model.requests).toEqual([]);
});
