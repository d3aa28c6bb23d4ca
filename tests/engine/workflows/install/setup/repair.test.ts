import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadCapability } from '../../../../../src/engine/agents/registry.ts';
import { getCachePath } from '../../../../../src/engine/platform/paths.ts';
import { makeHome } from '../../../../support/home.ts';

test('repair replaces the indexes and keeps the rest of the cache', async () => {
  const home = makeHome();
  loadCapability(
    'claude',
    'fixtures',
  )({ dir: home.claudeDir, cwd: home.project })
    .addRequest('Find the walrus')
    .addReply('Found')
    .save();
  const retainedFile = home.write('.ccx/ccx-cache/usage/history/claude.jsonl', 'kept');
  home.write('.ccx/ccx-cache/search-0.sqlite', 'junk');
  expect((await home.ccx(['repair', '--yes'])).exitCode).toBe(0);
  const indexes = readdirSync(getCachePath(home.ctx)).filter((name) => name.startsWith('search-'));
  expect(indexes.map((name) => home.read(getCachePath(home.ctx, name)))).toEqual([expect.stringContaining('walrus')]);
  expect(home.read(retainedFile)).toBe('kept');
});
