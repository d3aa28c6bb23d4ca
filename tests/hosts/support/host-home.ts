import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { getSelfCommand } from '../../../src/engine/platform/install.ts';
import { parseObject } from '../../../src/engine/platform/json.ts';
import { makeHome } from '../../support/home.ts';
import { openTerminal } from '../../support/tmux.ts';
import { createMockEnvironment, prepareAgents } from './logins.ts';
import { startMockModel } from './mock-model.ts';

/**
 * `makeHome()` with the real agents and ccx on its PATH, signed in to a mock model of its own.
 * `projects` names more projects to make and trust; `install` adds an agent that `agents` left out.
 */
export async function makeHostHome({ agents = ['claude', 'codex'], projects = [], codexProvider, env = {} } = {}) {
  const hostsBin = process.env.CCX_TEST_HOSTS_BIN;
  if (!hostsBin) throw new Error('Run host tests with npm run test:hosts, which cuts off the network.');
  const home = makeHome();
  const model = await startMockModel();
  Object.assign(home.env, createMockEnvironment(home.dir, model.url), env);
  const trusted = [home.project, ...projects.map(home.makeProject)];
  const { codexToken } = prepareAgents(home.dir, model.url, { trusted, codexProvider });
  const install = (agent) => symlinkSync(path.join(hostsBin, agent), path.join(home.dir, 'bin', agent));
  agents.forEach(install);
  symlinkSync(getSelfCommand()[1], path.join(home.dir, 'bin', 'ccx'));
  // Codex runs commands in a login shell, where the system's profile replaces PATH.
  for (const profile of ['.profile', '.zprofile']) home.write(profile, 'PATH="$HOME/bin:$PATH"\n');

  const run = (program, args, options = {}) => {
    const defaults = { cwd: home.project, input: '', reject: false, extendEnv: false, timeout: 120_000 };
    return execa(program, args, { ...defaults, ...options, env: { ...home.env, ...options.env } });
  };

  return {
    ...home,
    model,
    codexToken,
    install,
    run,
    /** Any command of a real CLI. Like `ccx`, these never reject. */
    claude: (args, options?) => run('claude', args, options),
    codex: (args, options?) => run('codex', args, options),

    /** One `claude -p` turn; `id` is the session's. */
    async askClaude(prompt, { resume, args = [], ...options } = {}) {
      const flags = ['-p', '--output-format', 'json', ...(resume ? ['--resume', resume] : []), ...args];
      const result = await run('claude', flags, { input: prompt, ...options });
      const { session_id, result: reply } = parseObject(result.stdout) ?? {};
      return { ...result, id: session_id, reply };
    },

    /** One `codex exec` turn; `id` is the thread's. */
    async askCodex(prompt, { resume, args = [], ...options } = {}) {
      const flags = ['exec', '--json', ...args, ...(resume ? ['resume', resume] : []), '-'];
      const result = await run('codex', flags, { input: prompt, ...options });
      const events = result.stdout.split('\n').flatMap((line) => parseObject(line) ?? []);
      const reply = events.findLast((event) => event.item?.type === 'agent_message')?.item.text;
      return { ...result, id: events.find((event) => event.thread_id)?.thread_id, reply, events };
    },

    /** Claude Code's own interface in tmux, ready for a prompt. */
    async openClaude(args = [], options?) {
      const terminal = openTerminal(home, ['claude', ...args], options);
      await terminal.waitFor(/^─+.*\n❯/m);
      return terminal;
    },

    /** Codex's, without its daemon, whose first start copies 400 MB into the home. */
    async openCodex(args = [], options?) {
      const terminal = openTerminal(home, ['codex', '--no-daemon', ...args], options);
      await terminal.waitFor(/^›[\s\S]*gpt-.* · /im);
      return terminal;
    },
  };
}
