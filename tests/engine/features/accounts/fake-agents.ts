import { existsSync } from 'node:fs';
import path from 'node:path';
import { recordObservation } from '../../../../src/engine/features/usage/cache.ts';
import { createHomeWithAgents } from '../../workflows/handoff/stub-agents.ts';

// Signed in when its folder has a file named "login". A run prints what it was given; with STOP_WITH it first
// copies that transcript into place, as if it had ended at a limit.
const CLAUDE = `
const fs = require('node:fs');
const args = process.argv.slice(2);
const dir = process.env.CLAUDE_CONFIG_DIR ?? process.env.HOME + '/.claude';
const email = fs.existsSync(dir + '/login') ? fs.readFileSync(dir + '/login', 'utf8') : undefined;
if (args.join(' ') === 'auth status') console.log(JSON.stringify({ loggedIn: !!email, email, orgId: 'org' }));
else if (args[1] === 'login') process.env.WHO ? fs.writeFileSync(dir + '/login', process.env.WHO) : process.exit(1);
else if (!args.includes('--input-format')) {
  for (const file of process.env.STOP_WITH?.split(',') ?? []) fs.appendFileSync(file, '\\n');
  console.log(JSON.stringify({ args, env: process.env }));
  process.exit(Number(process.env.EXIT_WITH ?? 0));
}`;

const HOUR = 3_600_000;

/** A home with a signed-in stand-in for Claude Code, and these further accounts. */
export async function createHomeWithAccounts(...names) {
  const home = createHomeWithAgents();
  home.installStub('claude', CLAUDE);
  home.write('.claude/login', 'dev@example.invalid');
  for (const name of names) {
    await home.ccx(['account', 'add', name, '--yes'], { env: { WHO: `${name}@example.invalid` } });
  }
  return {
    ...home,
    has: (file) => existsSync(path.join(home.dir, file)),
    used(account, fiveHour, week = 10, weekEndsIn = 100 * HOUR) {
      const readAt = Date.now();
      const windows = [
        { minutes: 300, usedPercent: fiveHour, resetsAt: readAt + 2 * HOUR },
        { minutes: 10_080, usedPercent: week, resetsAt: readAt + weekEndsIn },
      ];
      recordObservation(home.ctx, { agent: 'claude', account, source: 'status line', readAt, windows });
    },
    /** What the agent was started with; `on` is its account. */
    async run(args, options = {}) {
      const { stdout, stderr, exitCode } = await home.ccx(['run', ...args], options);
      const started = stdout ? JSON.parse(stdout) : {};
      return { ...started, on: started.env?.CLAUDE_CONFIG_DIR?.split('.claude-')[1] ?? 'default', stderr, exitCode };
    },
  };
}
