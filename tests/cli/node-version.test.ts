import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../../src/engine/platform/install.ts';
import { makeHome } from '../support/home.ts';

test.each([
  ['bin/ccx.cjs list', 1],
  ['bin/ccx.cjs hook claude', 0],
  ['scripts/prepare.mjs', 1],
])('on Node 24, %s prints one line to stderr and exits %i', async (commandLine, exitCode) => {
  const home = makeHome();
  const preload = home.write(
    'node-24.cjs',
    `Object.defineProperties(process, { version: { value: 'v24.1.0' }, versions: { value: { node: '24.1.0' } } });`,
  );
  const [script, ...args] = commandLine.split(' ');
  const options = { cwd: home.dir, env: home.env, extendEnv: false, reject: false, input: '{}' };
  const result = await execa(process.execPath, ['-r', preload, path.join(getPackageRoot(), script), ...args], options);
  expect(result).toMatchObject({ exitCode, stdout: '', stderr: 'ccx needs Node 26 or later; this is v24.1.0.' });
});
