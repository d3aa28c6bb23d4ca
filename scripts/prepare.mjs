// An install from a git URL runs this before the build tools exist.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';

// Failing here keeps the installed version, which an update on an older Node would replace with one that cannot start.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`ccx needs Node 26 or later; this is ${process.version}.`);
  process.exit(1);
}

// npm keeps no record of where a global package came from, and `ccx update` needs one.
const [, url, commit] = /^git\+(.+)#([\da-f]{40})$/m.exec(process.env._PACOTE_NO_PREPARE_ ?? '') ?? [];
if (url) {
  const origin = { url: url.replace(/^(https?:\/\/)[^/]*@/, '$1'), ref: findRef(), commit };
  writeFileSync('origin.json', JSON.stringify(origin));
}

if (!existsSync('node_modules/esbuild')) {
  execFileSync('npm', ['ci', '--global=false', '--prefix', '.', '--include=dev', '--ignore-scripts'], {
    stdio: 'inherit',
  });
}
await import('./build.mjs');

// npm passes on only the commit, so the ref is the one that points at it. The default branch needs no name.
function findRef() {
  const { stdout } = spawnSync('git', ['ls-remote', '--', url], { encoding: 'utf8', timeout: 60_000 });
  const pattern = new RegExp(`^${commit}\\t(?:HEAD|refs/(?:heads|tags)/([^^\\n]+))`, 'm');
  return pattern.exec(stdout ?? '')?.[1];
}
