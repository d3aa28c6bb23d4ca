import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { makeHome } from '../../../support/home.ts';

const CODEX_STUB = `
const fs = require('node:fs');
const path = require('node:path');
const dir = path.join(process.env.HOME, '.codex');
const find = (id) => path.join(dir, fs.readdirSync(dir, { recursive: true }).find((name) => name.endsWith(id + '.jsonl')));
const move = (id, folder) => {
  fs.mkdirSync(path.join(dir, folder), { recursive: true });
  fs.renameSync(find(id), path.join(dir, folder, path.basename(find(id))));
};
if (process.argv[2] !== 'app-server') console.log('codex ' + JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd() }));
else require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === process.env.KILL_AT) process.kill(process.ppid, 'SIGKILL');
  if (method === process.env.FAIL_AT) return console.log(JSON.stringify({ id, error: { message: 'refused here' } }));
  if (method === 'thread/archive') move(params.threadId, 'archived_sessions');
  if (method === 'thread/unarchive') move(params.threadId, 'sessions/2027/01/01');
  if (id) console.log(JSON.stringify({ id, result: {} }));
});`;

/** A home with stubs for both CLIs. The real ones are in tests/hosts/handoff.test.ts. */
export function createHomeWithAgents(env = {}) {
  const home = makeHome(env);
  home.installStub('codex', CODEX_STUB);
  home.installStub(
    'claude',
    `console.log('claude ' + JSON.stringify({ args: process.argv.slice(2), env: process.env })); process.exit(3)`,
  );
  return {
    ...home,
    sample: (agent, options = {}) =>
      loadCapability(
        agent,
        'fixtures',
      )({ dir: agent === 'claude' ? home.claudeDir : home.codexDir, cwd: home.project, ...options }),
    async json(args, options = {}) {
      const { stdout, stderr, exitCode } = await home.ccx([...args, '--json'], options);
      if (exitCode !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
  };
}
