// Runs a command, or a shell, in a temporary home where both real agents connect to the mock model:
//   node scripts/with-hosts.mjs node scripts/mock-home.ts DIR [COMMAND ...]
// A prompt controls the mock with "mock:limit", "mock:hang" or "mock:run COMMAND". Requests go to DIR/requests.jsonl.
import { appendFileSync, existsSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { getSelfCommand } from '../src/engine/platform/install.ts';
import { formatShellCommand } from '../src/engine/platform/shell.ts';
import { createMockEnvironment, prepareAgents } from '../tests/hosts/support/logins.ts';
import { startMockModel } from '../tests/hosts/support/mock-model.ts';

// Fixed, because Codex's config keeps it from one run to the next.
const PORT = 8787;

const [homeDirectory, program = 'bash', ...args] = process.argv.slice(2);
if (!homeDirectory) throw new Error('Usage: node scripts/mock-home.ts DIR [COMMAND ...]');
const project = path.resolve(homeDirectory, 'code', 'shop');
const log = path.resolve(homeDirectory, 'requests.jsonl');
const isNew = !existsSync(log);
if (
  isNew &&
  ['.claude.json', '.claude/.credentials.json', '.codex/auth.json'].some((login) =>
    existsSync(path.join(homeDirectory, login)),
  )
) {
  throw new Error(`${homeDirectory} contains a login that this script did not create.`);
}
mkdirSync(project, { recursive: true });
const home = realpathSync(homeDirectory);
const bin = path.join(home, 'bin');
const PATH = [bin, process.env.CCX_TEST_HOSTS_BIN, process.env.PATH].filter(Boolean).join(':');
mkdirSync(bin, { recursive: true });
rmSync(path.join(bin, 'ccx'), { force: true });
symlinkSync(getSelfCommand()[1], path.join(bin, 'ccx'));

const model = await startMockModel(PORT);
model.fallback = ({ agent, path: route, token, latest, text }) => {
  appendFileSync(log, `${JSON.stringify({ agent, route, token, latest, text })}\n`);
  const [, word, command] = /^mock:(limit|hang|run) ?(.*)/m.exec(latest) ?? [];
  if (word === 'run') return { shell: command };
  return word ? { [word]: true } : `Mock reply ${model.requests.length}.`;
};
if (isNew) {
  prepareAgents(home, model.url, { trusted: [realpathSync(project)] });
  await execa('git', ['init', '-q', '-b', 'main', project]);
  writeFileSync(path.join(home, '.profile'), `PATH=${formatShellCommand([PATH])}\n`, { flag: 'a' });
  writeFileSync(log, '');
}

const { TERM, LANG } = process.env;
const env = { TERM, LANG, HOME: home, TMUX_TMPDIR: home, PATH, ...createMockEnvironment(home, model.url) };
const { exitCode } = await execa(program, args, {
  cwd: project,
  env,
  extendEnv: false,
  stdio: 'inherit',
  reject: false,
});
process.exit(exitCode ?? 1);
