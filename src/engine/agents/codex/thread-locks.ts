// A running Codex holds a `flock` on one file for each thread that it has loaded. A crash leaves the file behind.

import path from 'node:path';
import { listDirectory, statFile, tryReadObject } from '../../platform/files.ts';
import { asNumber } from '../../platform/json.ts';
import { findLockHolders } from '../../platform/process-table.ts';

/**
 * The process id that holds each loaded thread, by thread id.
 * If the holders cannot be determined, every lock file but those of `stale` counts as held, by an undefined process.
 */
export function readThreadHolders(codexDir: string, stale: readonly string[] = []): Map<string, number | undefined> {
  const directory = getLockDirectory(codexDir);
  const names = listDirectory(directory).flatMap(({ name }) => (/^[0-9a-f-]{36}\.lock$/.test(name) ? name : []));
  const getThreadId = (name: string): string => path.basename(name, '.lock');
  const holders =
    findLockHolders(directory, names) ??
    names.filter((name) => !stale.includes(getThreadId(name))).map((name) => [name, undefined] as const);
  return new Map([...holders].map(([name, pid]) => [getThreadId(name), pid]));
}

export function listLockedThreads(codexDir: string, stale: readonly string[] = []): string[] {
  return [...readThreadHolders(codexDir, stale).keys()];
}

export function getLockDirectory(codexDir: string): string {
  return path.join(codexDir, 'thread-writer-locks');
}

/** When the thread was loaded, in epoch milliseconds: Codex creates its lock file then. 0 if there is none. */
export function readLoadTime(codexDir: string, threadId: string): number {
  return statFile(path.join(getLockDirectory(codexDir), `${threadId}.lock`))?.mtimeMs ?? 0;
}

/** The daemon holds the locks of the threads that it runs. */
export function readDaemonPid(codexDir: string): number | undefined {
  return asNumber(tryReadObject(path.join(codexDir, 'app-server-daemon', 'daemon.pid')).pid);
}
