import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { getPackageRoot, getSelfCommand } from '../../../../../src/engine/platform/install.ts';
import { getLauncherPath } from '../../../../../src/engine/workflows/install/setup/launcher.ts';
import { getMarketplaceDirectory } from '../../../../../src/engine/workflows/install/setup/managed-files.ts';
import { makeHome } from '../../../../support/home.ts';

const VERSION = /^\d+\.\d+\.\d+\n$/;

async function createHomeWithLauncher(missingPart: 'node' | 'entry' | undefined) {
  const home = makeHome();
  await home.ccx(['setup', '--yes']);
  const launcher = getLauncherPath(home.ctx);
  home.write(
    launcher,
    home.read(launcher).replace(new RegExp(`^${missingPart}=.+`, 'm'), `${missingPart}=/upgraded/away`),
  );
  const script = path.join(getMarketplaceDirectory(home.ctx), 'plugin', 'ccx.sh');
  return { ...home, launcher, start: (args, env = home.env) => home.ctx.run([script, ...args], { env, input: '{}' }) };
}

describe('the launcher', () => {
  test('needs nothing on PATH, and forwards each argument unchanged', async () => {
    const home = await createHomeWithLauncher(undefined);
    const { stderr } = await home.start(['rollback', `a "b" $(c)`], { HOME: home.dir, PATH: '/nowhere' });
    expect(stderr).toContain('There is no operation a "b" $(c).');
  });

  test('finds the new Node where the old one was on PATH', async () => {
    const home = await createHomeWithLauncher('node');
    expect((await home.start(['--version'], { HOME: home.dir, PATH: '/nowhere' })).stdout).toMatch(VERSION);
  });

  test('finds a ccx that has moved', async () => {
    const home = await createHomeWithLauncher('entry');
    symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
    expect((await home.start(['--version'])).stdout).toMatch(VERSION);
  });

  test('is silent in a hook once ccx is removed, and never starts another program of that name', async () => {
    const home = await createHomeWithLauncher('entry');
    home.installStub('ccx', 'console.log("another tool"); process.exit(2)');
    expect(await home.start(['hook', 'claude'])).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
    expect(await home.start(['mcp'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ccx setup') });
    expect((await home.start(['statusline', '--wrap', 'echo mine'])).stdout).toBe('mine\n');
    rmSync(home.launcher);
    expect(await home.start(['hook', 'codex'])).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
  });

  test('is found by a plugin from the marketplace', async () => {
    const home = await createHomeWithLauncher(undefined);
    const script = path.join(getPackageRoot(), 'plugin', 'ccx.sh');
    expect((await home.ctx.run([script, '--version'])).stdout).toMatch(VERSION);
  });
});

test('both manifests carry the version of the package', () => {
  const readVersion = (file) => JSON.parse(makeHome().read(path.join(getPackageRoot(), file))).version;
  for (const agent of ['claude', 'codex'])
    expect(readVersion(`plugin/.${agent}-plugin/plugin.json`)).toBe(readVersion('package.json'));
});
