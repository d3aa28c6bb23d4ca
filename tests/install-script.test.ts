import { readlinkSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { getPackageRoot } from '../src/engine/platform/install.ts';
import { makeHome } from './support/home.ts';

/** A fake ccx repository: nothing to build, and a ccx that logs its commands. */
function createHomeWithRepository() {
  const home = makeHome();
  const repository = home.makeProject(`the 'repo' $x`);
  const log = `require('fs').appendFileSync(process.env.HOME + '/ran', process.argv.slice(2).join(' ') + ';')`;
  home.write(path.join(repository, 'bin/ccx.cjs'), `#!/usr/bin/env node\n// ccx needs Node\n${log}`, 0o755);
  home.write(path.join(repository, 'scripts/build-clone.mjs'), '');
  home.git(repository, 'add', '-A');
  home.git(repository, 'commit', '-qm', 'Add ccx');
  home.installStub('npm', 'console.log("/no/such/prefix")');
  const install = (...args) =>
    execa('sh', [path.join(getPackageRoot(), 'install.sh'), '--yes', ...args], {
      env: home.env,
      extendEnv: false,
      reject: false,
    });
  return { ...home, repository, install, link: path.join(home.dir, '.local/bin/ccx') };
}

test('installs from a git URL, runs setup and doctor, and can be repeated', async () => {
  const home = createHomeWithRepository();
  for (const _ of [1, 2]) {
    expect(await home.install(home.repository)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('to your PATH'),
    });
  }
  expect(readlinkSync(home.link)).toBe(path.join(home.dir, '.local/share/ccx/bin/ccx.cjs'));
  expect(home.read('ran')).toBe('--version;setup --yes;doctor;'.repeat(2));
});

test.each([
  ['.local/bin/ccx', 'another program called ccx'],
  ['.local/share/ccx/notes', 'is not empty and is not a clone of ccx'],
])("does not overwrite another tool's %s", async (file, cause) => {
  const home = createHomeWithRepository();
  home.write(file, 'unrelated');
  expect(await home.install(home.repository)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  expect(home.read(file)).toBe('unrelated');
});

test('fails if Node is too old or missing', async () => {
  const home = createHomeWithRepository();
  const node = path.join(home.dir, 'bin', 'node');
  rmSync(node);
  expect((await home.install(home.repository)).stderr).toContain('node is not installed');
  home.write(node, '#!/bin/sh\n[ "$1" = --version ] && echo v18.20.0', 0o755);
  expect((await home.install(home.repository)).stderr).toContain('this is v18.20.0');
});
