import path from 'node:path';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../../src/engine/platform/install.ts';
import { createPopulatedHome } from './populated-home.ts';

const FAULT = path.join(getPackageRoot(), 'tests', 'support', 'fault.cjs');

test('reports need no free space', async () => {
  const home = createPopulatedHome();
  await home.link();
  home.codex.addUsageLimit(Date.now() + 3_600_000).save();
  const env = { NODE_OPTIONS: `--require ${FAULT}`, FAULT: 'full disk', FAULT_AT: '1' };
  const reports = ['list', 'search invoice', 'links', 'diff', 'to codex --print', 'next', 'account list', 'usage'];
  const results = await Promise.all(reports.map((line) => home.ccx(line.split(' '), { env })));
  for (const { exitCode, all } of results) expect.soft(exitCode, all).toBe(0);
  expect(results.at(-1).stdout).toContain('100%');
});
