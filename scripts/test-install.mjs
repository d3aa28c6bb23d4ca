// Installs ccx outside the checkout as a user would, under the Node that runs this, and tries it with the real agents:
//   npm run test:install [-- git]
// `git` installs the last commit twice, since repeating the command must leave a working ccx.
import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = path.resolve(fileURLToPath(new URL('..', import.meta.url)));
using directory = mkdtempDisposableSync(path.join(tmpdir(), 'ccx-install-'));
const tempDir = realpathSync(directory.path);
const run = (argv, options) => execFileSync(argv[0], argv.slice(1), { cwd: tempDir, stdio: 'inherit', ...options });
const npmInstall = (...args) =>
  run(['npm', 'install', '--global', '--prefix', tempDir, '--no-audit', '--no-fund', ...args]);
const readManifest = (packageDir) => JSON.parse(readFileSync(path.join(packageDir, 'package.json'), 'utf8'));

const INSTALL_METHODS = {
  tarball() {
    run(['npm', 'pack', '--silent', '--pack-destination', tempDir], { cwd: root });
    npmInstall('--ignore-scripts', path.join(tempDir, `ccx-${readManifest(root).version}.tgz`));
  },
  git() {
    for (let attempt = 0; attempt < 2; attempt++) npmInstall('--install-links', `git+${pathToFileURL(root)}`);
  },
};

INSTALL_METHODS[process.argv[2] ?? 'tarball']();
const env = { ...process.env, CCX_SKIP_BUILD: '1', CCX_TEST_INSTALLED: path.join(tempDir, 'bin', 'ccx') };
run(['npm', 'run', 'test:hosts', '--', 'tests/hosts/setup/installed.test.ts'], { cwd: root, env });
