import { existsSync, renameSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../../src/engine/core/operations/apply.ts';
import { installUpdate, planInstall } from '../../../../../src/engine/workflows/install/update/install.ts';
import { buildNetworkEnvironment } from '../../../../../src/engine/workflows/install/update/proxy.ts';
import { runScheduledCheck } from '../../../../../src/engine/workflows/install/update/scheduled.ts';
import { findUpdate } from '../../../../../src/engine/workflows/install/update/source.ts';
import { makeHome } from '../../../../support/home.ts';

const logArguments = (home, name) =>
  home.installStub(
    name,
    `require('fs').appendFileSync(process.env.HOME + '/${name}.log', process.argv.slice(2).join(' ') + '\\n')`,
  );

/** A repository that fakes ccx's, whose build and setup each write a marker file, and a clone of it. */
function createHomeWithClone() {
  const home = makeHome();
  const upstream = home.makeProject('upstream');
  const publish = (file, text) => {
    home.write(path.join(upstream, file), text);
    home.git(upstream, 'add', '-A');
    home.git(upstream, 'commit', '-qm', file);
    return home.git(upstream, 'rev-parse', 'HEAD').trim();
  };
  publish('scripts/build-clone.mjs', `import fs from 'node:fs'; fs.writeFileSync(process.env.HOME + '/built', '')`);
  const commit = publish('bin/ccx.cjs', `require('fs').writeFileSync(process.env.HOME + '/ran', process.argv[2])`);
  const clone = path.join(home.dir, 'clone');
  home.git(home.dir, 'clone', '-q', upstream, clone);
  return { ...home, upstream, clone, commit, publish };
}

test('a clone is fast-forwarded, built and set up again', async () => {
  const home = createHomeWithClone();
  await home.ccx(['setup', '--yes']);
  expect((await findUpdate(home.ctx, home.clone)).available).toBe(false);
  home.publish('README.md', 'New');
  const update = await findUpdate(home.ctx, home.clone);
  expect(home.read('clone/README.md')).not.toBe('New');
  await installUpdate(home.ctx, home.clone, update);
  expect(['clone/README.md', 'built', 'ran'].map(home.read)).toEqual(['New', '', 'setup']);
});

test("the user's changes in a clone abort the update and are preserved", async () => {
  const home = createHomeWithClone();
  home.publish('README.md', 'New');
  home.write('clone/README.md', 'Mine');
  await expect(installUpdate(home.ctx, home.clone, await findUpdate(home.ctx, home.clone))).rejects.toThrow(
    'README.md',
  );
  expect(home.read('clone/README.md')).toBe('Mine');
});

test('an install from a git URL is replaced from that URL and ref, in the same prefix; a tarball says what to do', async () => {
  const home = createHomeWithClone();
  // Its tarball is the origin file alone, and installing puts that in place.
  home.installStub(
    'npm',
    `const [command, , , prefix, tarball] = process.argv.slice(2);
    const [from, to] = command === 'pack' ? ['origin.json', 'ccx-2.0.0.tgz'] : [tarball, prefix + '/lib/node_modules/ccx/origin.json'];
    require('fs').copyFileSync(from, to);`,
  );
  const root = path.dirname(home.write('prefix/lib/node_modules/ccx/package.json', '{}'));
  await expect(findUpdate(home.ctx, root)).rejects.toMatchObject({ hint: expect.stringContaining('--from') });

  home.write(path.join(root, 'origin.json'), JSON.stringify({ url: `file://${home.upstream}`, commit: home.commit }));
  expect((await findUpdate(home.ctx, root)).available).toBe(false);
  const latest = home.publish('README.md', 'New');
  await installUpdate(home.ctx, root, await findUpdate(home.ctx, root));
  expect(await findUpdate(home.ctx, root)).toMatchObject({ available: false, current: latest });

  home.git(home.upstream, 'branch', 'stable', home.commit);
  home.git(home.upstream, 'tag', '-am', 'Release', 'v1', home.commit);
  for (const ref of ['v1', 'stable']) {
    await applyPlan(home.ctx, planInstall(root, `git+file://${home.upstream}#${ref}`));
    expect(await findUpdate(home.ctx, root)).toMatchObject({ available: false, latest: home.commit });
  }
  home.git(home.upstream, 'branch', '-f', 'stable', latest);
  await installUpdate(home.ctx, root, await findUpdate(home.ctx, root));
  expect(await findUpdate(home.ctx, root)).toMatchObject({
    source: expect.stringMatching(/#stable$/),
    current: latest,
  });
  home.git(home.upstream, 'branch', '-D', 'stable');
  await expect(findUpdate(home.ctx, root)).rejects.toThrow('no longer exists');
});

test('the periodic check is quiet offline, and notifies once of each commit', async () => {
  const home = createHomeWithClone();
  const ctx = { ...home.ctx, platform: 'linux' };
  logArguments(home, 'notify-send');
  home.publish('README.md', 'New');
  renameSync(home.upstream, `${home.upstream}-away`);
  await runScheduledCheck(ctx, home.clone, 'notify');
  expect(existsSync(path.join(home.dir, 'notify-send.log'))).toBe(false);

  renameSync(`${home.upstream}-away`, home.upstream);
  for (const mode of ['notify', 'notify', 'install', 'install']) await runScheduledCheck(ctx, home.clone, mode);
  expect(home.read('notify-send.log')).toMatch(/^.*has a newer ccx.*\n.*ccx is updated.*\n$/);
});

test('--auto installs a timer, which uninstall removes', async () => {
  const home = makeHome();
  for (const name of ['systemctl', 'launchctl']) logArguments(home, name);
  const added = JSON.parse((await home.ccx(['update', '--auto', 'notify', '--yes', '--json'])).stdout);
  const file = home.dir + /~(\/\S+\.(?:service|plist))/.exec(added.steps.join(' '))[1];
  expect(home.read(file)).toMatch(/ccx-data\/bin\/ccx.*update.*--scheduled.*notify/);
  await home.ccx(['uninstall', '--yes']);
  expect(existsSync(file)).toBe(false);
});

test('the macOS system proxy is used unless a variable names one', async () => {
  const home = makeHome();
  const settings = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : localhost
  }
  HTTPEnable : 0
  HTTPSEnable : 1
  HTTPSPort : 7890
  HTTPSProxy : 127.0.0.1
}`;
  home.installStub('scutil', `console.log(${JSON.stringify(settings)})`);
  const ctx = { ...home.ctx, platform: 'darwin' };
  const expected = { http_proxy: undefined, https_proxy: 'http://127.0.0.1:7890', no_proxy: '.local,localhost' };
  expect(await buildNetworkEnvironment(ctx)).toMatchObject(expected);
  const chosen = await buildNetworkEnvironment({ ...ctx, env: { ...ctx.env, ALL_PROXY: 'socks5://127.0.0.1:1' } });
  expect(chosen.https_proxy).toBeUndefined();
});
