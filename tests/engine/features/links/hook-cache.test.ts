import { rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { createRuntime } from '../../../../src/engine/agents/program.ts';
import { getActiveHome } from '../../../../src/engine/core/homes/homes.ts';
import { withHookCache } from '../../../../src/engine/features/links/hook-cache.ts';
import { createHomeWithAgents } from '../../workflows/handoff/stub-agents.ts';

test.each([
  ['claude', 'settings.json'],
  ['codex', 'config.toml'],
])('a working hook of %s is cached until one of its inputs changes', async (agent, settingsName) => {
  const home = createHomeWithAgents();
  const findProblem = vi.fn().mockResolvedValue(undefined);
  const query = {
    home: createRuntime(home.ctx, getActiveHome(home.ctx, agent)),
    plugin: { id: 'ccx@test', enabled: true, directory: `${home.dir}/plugin` },
    cwd: `${home.dir}/work`,
  };
  const checkHook = (useCache = true) => withHookCache(home.ctx, { ...query, useCache }, findProblem);
  const expectOneCheck = async () => {
    findProblem.mockClear();
    expect([await checkHook(), await checkHook(), findProblem.mock.calls.length]).toEqual([undefined, undefined, 1]);
  };

  const [node, entry] = ['runtime/node', 'install/bin/ccx.cjs'].map((file) => home.write(file, ''));
  home.write('.ccx/ccx-data/setup.json', JSON.stringify({ node, entry }));
  const settingsFiles = [`.${agent}/${settingsName}`, `work/.${agent}/${settingsName}`, 'plugin/hooks/hooks.json'];
  for (const file of [...settingsFiles, 'install/dist/hook-work.cjs', '.ccx/ccx-data/bin/ccx']) {
    home.write(file, '');
    await expectOneCheck();
  }
  for (const file of [node, entry]) {
    rmSync(file);
    await expectOneCheck();
  }
  findProblem.mockResolvedValue('unapproved');
  expect([await checkHook(false), await checkHook()]).toEqual(['unapproved', 'unapproved']);
});
