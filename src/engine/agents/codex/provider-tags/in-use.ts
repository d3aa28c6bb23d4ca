// Whether Codex is running on a home. No single check is enough: old versions have no database and take no locks.

import { lstatSync, readlinkSync } from 'node:fs';
import type { Context } from '../../../platform/context.ts';
import { ignoreErrors } from '../../../platform/files.ts';
import { canonicalizePath, isInside } from '../../../platform/paths.ts';
import { listFileDescriptors, listProcessIds } from '../../../platform/proc.ts';
import { isAlive } from '../../../platform/programs.ts';
import { getRolloutDirectories, parseRolloutPath } from '../rollouts.ts';
import { listLockedThreads, readDaemonPid } from '../thread-locks.ts';
import { isStoreInUse, type Store } from './stores.ts';

/** Starts no program. Without a database to probe, every thread lock file counts as held. */
export function hasStoreInUse(codexDir: string, stores: readonly Store[]): boolean {
  const isInUse = (store: Store): boolean => ignoreErrors(() => isStoreInUse(store)) ?? false;
  return stores.some(isInUse) || listLockedThreads(codexDir, listStaleLocks(codexDir, stores)).length > 0;
}

/** The thread locks that must be left over from a crash, given that no process has the databases open. */
export function listStaleLocks(codexDir: string, stores: readonly Store[]): string[] {
  return stores.length > 0 ? listLockedThreads(codexDir) : [];
}

export function isDaemonRunning(codexDir: string): boolean {
  return isAlive(readDaemonPid(codexDir) ?? 0);
}

/** Whether any process has one of the home's rollouts open for writing. */
export async function hasOpenRollout(ctx: Context, codexDir: string): Promise<boolean> {
  const directories = getRolloutDirectories(codexDir).map(canonicalizePath);
  const isHomeRollout = (file: string): boolean =>
    directories.some((directory) => isInside(file, directory)) && !!parseRolloutPath(file);
  return (await listWriterPids(ctx, isHomeRollout)).length > 0;
}

/** Whether Codex's interface is open in a terminal. It keeps the databases open even once its daemon has stopped. */
export async function isOpenInTerminal(ctx: Context, stores: readonly Store[]): Promise<boolean> {
  const files = stores.map((store) => canonicalizePath(store.path));
  const pids = await listWriterPids(ctx, (file) => files.includes(file));
  if (pids.length === 0) return false;
  const { stdout } = await ctx.run(['ps', '-o', 'tty=,comm=', '-p', pids.join()]);
  return /^ *[^?\s]+ .*codex[^/\n]*$/im.test(stdout);
}

async function listWriterPids(ctx: Context, matches: (file: string) => boolean): Promise<string[]> {
  if (ctx.platform === 'linux') return listProcessIds().filter((pid) => hasFileOpenForWriting(pid, matches));
  const { stdout } = await ctx.run(['lsof', '-n', '-P', '-w', '-c', '/codex/i', '-Fpan']);
  return stdout
    .split(/^p(?=\d+$)/m)
    .filter((files) => [...files.matchAll(/^a[wu]\nn(.+)$/gm)].some(([, file = '']) => matches(file)))
    .map((files) => String(Number.parseInt(files, 10)));
}

function hasFileOpenForWriting(pid: string, matches: (file: string) => boolean): boolean {
  return listFileDescriptors(pid).some((descriptor) => {
    const link = `/proc/${pid}/fd/${descriptor}`;
    return ignoreErrors(() => matches(readlinkSync(link)) && (lstatSync(link).mode & 0o200) !== 0);
  });
}
