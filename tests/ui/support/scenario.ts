import { onTestFinished } from 'vitest';
import { getSelfCommand } from '../../../src/engine/platform/install.ts';
import { createHomeWithAgents } from '../../engine/workflows/handoff/stub-agents.ts';
import { openPty } from '../../support/pty.ts';

const MINUTE = 60_000;

/** A home with one session in each agent. The Claude one is the newest, so the cursor starts on it. */
export function createHomeWithSessions(env = {}) {
  const home = createHomeWithAgents(env);
  home.write('.ccx/config.toml', '[usage]\nask_agents = false\n');
  const codex = home
    .sample('codex', { title: 'Review the tax patch', at: Date.now() - 30 * MINUTE })
    .addRequest('Review the tax patch')
    .addReply('It rounds twice, 发票金额不对.')
    .save();
  const claude = home
    .sample('claude', { title: 'Fix login redirect', at: Date.now() - 5 * MINUTE })
    .addRequest('Allow only our own origin')
    .addEdit('src/login.ts', 'return next;', 'return safe(next);')
    .addReply('The redirect is checked now.')
    .save();
  return { ...home, claude, codex };
}

/** The built app in a real terminal, which is closed when the test ends. */
export function openApp(home, { argv = [...getSelfCommand(), 'tui'], env = {}, ...size } = {}) {
  const app = openPty(argv, { cwd: home.project, env: { ...home.env, ...env }, ...size });
  onTestFinished(app.close);
  return app;
}

/** `openApp`, resolved when the first preview is visible. */
export async function openReadyApp(home, options = {}) {
  const app = openApp(home, options);
  await app.waitFor('The redirect is checked now.');
  return app;
}

/** Installs a fake agent that reads lines from the terminal and echoes them. */
export function installInteractiveAgent(home, name) {
  home.installStub(
    name,
    `console.log('${name} got ' + process.argv.slice(2).join(' '));
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      if (line === 'bye') process.exit(0);
      console.log('heard <' + line + '>');
    });`,
  );
}

/** Installs a fake tmux. `opened` returns the scripts that it received for new windows. */
export function installFakeTmux(home) {
  // A tab's script acknowledges its start by removing itself.
  const script = `#!/bin/sh\nfor last; do :; done\ncat "$last" >> "$HOME/tabs/opened" && rm "$last"\n`;
  const bin = home.write('tabs/tmux', script, 0o755);
  const env = { TMUX: 'fake', PATH: `${bin.replace(/\/tmux$/, '')}:${home.env.PATH}` };
  return { env, opened: () => home.read('tabs/opened') };
}
