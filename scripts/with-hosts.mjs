// Runs a command for which the real Claude Code and Codex are installed; on Linux, with no network but loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const VERSIONS = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.4' };

// Codex keeps its daemon's socket outside any home directory, so that directory is replaced too.
const LINUX_START = `set -e
PATH="$PATH:/usr/sbin:/sbin" ip link set lo up
sockets=/tmp/codex-daemon-$(id -u)
mkdir -p -m 700 "$sockets"
mount -t tmpfs -o mode=700 tmpfs "$sockets"
"$@"; exit`;

const root = fileURLToPath(new URL('..', import.meta.url));
const hosts = process.env.CCX_TEST_HOSTS ? path.resolve(process.env.CCX_TEST_HOSTS) : installHosts();
const [program, ...args] = [...getIsolationCommand(), ...process.argv.slice(2)];
const { status, error } = spawnSync(program, args, {
  cwd: root,
  stdio: 'inherit',
  env: { ...process.env, CCX_TEST_HOSTS_BIN: path.join(hosts, 'node_modules', '.bin') },
});
if (error) console.error(`Could not start ${program}: ${error.message}`);
process.exit(status ?? 1);

function installHosts() {
  const directory = path.join(root, '.cache', `hosts-${Object.values(VERSIONS).join('-')}`);
  const readyMarker = path.join(directory, 'ready');
  if (existsSync(readyMarker)) return directory;
  mkdirSync(directory, { recursive: true });
  // Claude Code's install script installs its native binary.
  const manifest = { private: true, dependencies: VERSIONS, allowScripts: { '@anthropic-ai/claude-code': true } };
  writeFileSync(path.join(directory, 'package.json'), JSON.stringify(manifest));
  execFileSync('npm', ['install', '--prefix', directory, '--no-audit', '--no-fund'], { stdio: 'inherit' });
  writeFileSync(readyMarker, '');
  return directory;
}

function getIsolationCommand() {
  // Under sandbox-exec, neither an agent's own sandbox nor the setuid `ps` can start. The tests set a proxy instead.
  if (process.platform === 'darwin') return [];
  const user = process.getuid() === 0 ? [] : ['--map-root-user'];
  const namespaces = ['--net', '--mount', '--pid', '--fork', '--mount-proc', '--kill-child'];
  return ['unshare', ...user, ...namespaces, 'bash', '-c', LINUX_START, 'bash'];
}
