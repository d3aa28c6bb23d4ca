import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { restoreV1Home } from '../../support/v1-home.ts';
import { makeHostHome } from '../support/host-home.ts';
import { runJson } from './support.ts';

test('a setup and a hook approval that version 1 recorded are rolled back', async () => {
  const home = await makeHostHome();
  const { before } = restoreV1Home(home, 'setup');
  expect(home.read('.codex/config.toml')).toContain('trusted_hash');
  await runJson(home, 'rollback', '2', '--yes');
  expect(home.read('.codex/config.toml')).not.toContain('trusted_hash');
  await runJson(home, 'rollback', '1', '--yes');
  for (const name of ['.claude/settings.json', '.codex/config.toml']) expect(home.read(name)).toBe(before[name].text);
  expect(existsSync(`${home.dir}/.ccx/ccx-data/setup.json`)).toBe(false);
});
