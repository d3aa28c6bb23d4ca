import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Context, createSystemContext } from '../../platform/context.ts';
import { getPackageRoot } from '../../platform/install.ts';
import { getLanguage } from '../../platform/language.ts';
import { findProgram } from '../../platform/programs.ts';
import { formatShellCommand } from '../../platform/shell.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { seedJobs, seedSettings, seedUsage } from './seed.ts';
import { seedSessions } from './sessions.ts';
import { DEMO_AGENTS } from './stub-agent.ts';

// With only these on PATH, no real agent, terminal, clipboard or desktop app can be started.
const TOOLS = ['sh', 'git', 'env', 'ps', 'lsof'];
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const INHERITED_VARIABLES = ['TERM', 'COLORTERM', 'NO_COLOR', 'TZ', 'LANG', 'LC_ALL'];

/** A context whose home is a new temporary directory of sample data, which is removed when this process ends. */
export async function createDemo(outer: Context): Promise<Context> {
  const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'ccx-demo-')));
  const remove = (): void => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  const exitOnSignal = (): void => process.exit(130);
  process.on('exit', remove);
  for (const signal of SIGNALS) process.once(signal, exitOnSignal);

  const env = {
    ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, outer.env[name]])),
    HOME: home,
    PATH: writePrograms(outer, path.join(home, 'bin')),
    TMPDIR: home,
    CCX_LANG: getLanguage(outer.env),
    GIT_CONFIG_NOSYSTEM: '1',
    GATEWAY_API_KEY: 'demo',
  };
  const ctx = createSystemContext(env, path.join(home, 'code', 'shop'));
  await seedSettings(ctx);
  await seedSessions(ctx);
  seedUsage(ctx);
  await seedJobs(ctx);
  for (const signal of SIGNALS) process.off(signal, exitOnSignal);
  return ctx;
}

function writePrograms(outer: Context, bin: string): string {
  mkdirSync(bin);
  for (const tool of TOOLS) {
    const program = findProgram(outer, tool);
    if (program) symlinkSync(program, path.join(bin, tool));
  }
  for (const agent of DEMO_AGENTS) {
    const stubCommand = formatShellCommand([
      process.execPath,
      path.join(getPackageRoot(), 'dist', 'demo-agent.cjs'),
      agent,
    ]);
    writePrivateFile(path.join(bin, agent), `#!/bin/sh\nexec ${stubCommand} "$@"\n`, { mode: 0o700 });
  }
  return bin;
}
