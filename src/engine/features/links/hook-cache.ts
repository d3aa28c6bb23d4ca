// Checking a hook starts the agent and the hook, so a success is cached under a hash of its inputs.

import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import path from 'node:path';
import type { AgentRuntime } from '../../agents/agent.ts';
import type { InstalledPlugin } from '../../agents/plugin-host.ts';
import { loadCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, tryListDirectory, tryReadJson, tryReadObject } from '../../platform/files.ts';
import { asArray, asString } from '../../platform/json.ts';
import { canonicalizePath, getCachePath, getDataPath } from '../../platform/paths.ts';
import { findProgram } from '../../platform/programs.ts';
import { DAY } from '../../platform/time.ts';
import { tryWriteFile } from '../../platform/write.ts';

const MAX_KEYS = 32;
const HOOK_BUNDLES = ['hook.cjs', 'hook-work.cjs'];

interface HookQuery {
  readonly home: AgentRuntime;
  readonly plugin: InstalledPlugin;
  readonly cwd: string;
  readonly useCache: boolean;
}

/** The result of `findProblem`. With `useCache`, it is skipped if it found none for the same inputs today. */
export async function withHookCache<Problem>(
  ctx: Context,
  { home, plugin, cwd, useCache }: HookQuery,
  findProblem: () => Promise<Problem | undefined>,
): Promise<Problem | undefined> {
  const { paths, values } = loadCapability(home.agent, 'plugin').listHookInputs(home, cwd);
  // Computed before the agent is queried, so that an edit in between invalidates the result.
  const files = [home.getProgram(), plugin.directory, ...paths, ...listLauncherFiles(ctx)];
  const revisions = files.flatMap((file) => listRevisions(file));
  // A version manager's shim or a policy server can change the result without changing a file, hence the day.
  const day = Math.floor(ctx.now() / DAY);
  const key = hash('sha256', JSON.stringify([plugin.id, values, revisions, ctx.env.NODE_OPTIONS, day]));
  const file = getCachePath(ctx, 'hook-state', `${hash('sha256', home.dir)}.json`);
  const readyKeys = asArray(tryReadJson(file));
  if (useCache && readyKeys.includes(key)) return undefined;

  const otherKeys = readyKeys.filter((other) => other !== key).slice(1 - MAX_KEYS);
  if (readyKeys.includes(key)) tryWriteFile(file, JSON.stringify(otherKeys));
  const problem = await findProblem();
  if (!problem) tryWriteFile(file, JSON.stringify([...otherKeys, key]));
  return problem;
}

/** The files through which plugin/ccx.sh may start the hook. */
function listLauncherFiles(ctx: Context): string[] {
  const { node, entry } = tryReadObject(getDataPath(ctx, 'setup.json'));
  const programs = [node, entry, findProgram(ctx, 'node'), findProgram(ctx, 'ccx')].flatMap(
    (file) => asString(file) ?? [],
  );
  const bundles = programs.flatMap((program) =>
    HOOK_BUNDLES.map((name) => path.join(canonicalizePath(program), '..', '..', 'dist', name)),
  );
  return [getDataPath(ctx, 'bin', 'ccx'), ...programs, ...bundles];
}

/** One revision for each file at most `depth` levels below `file`. A missing path has none, so projects share a key. */
function listRevisions(file: string, depth = 2): string[] {
  const stats = ignoreErrors(() => statSync(file));
  if (!stats) return [];
  if (!stats.isDirectory()) return [`${file} ${stats.ino} ${stats.size} ${stats.ctimeMs}`];
  return depth > 0 ? tryListDirectory(file).flatMap(({ name }) => listRevisions(path.join(file, name), depth - 1)) : [];
}
