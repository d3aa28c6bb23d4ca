// Process queries for synchronous callers. They read /proc where it exists, and otherwise run `ps` or `lsof`.

import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { tryListDirectory } from './files.ts';
import { hasProc, listProcessIds, readProc } from './proc.ts';
import { DAY, HOUR, MINUTE } from './time.ts';

const TIMEOUT_MS = 5000;
const TICK_MS = 10;
/** macOS has `lsof` in /usr/sbin, which the PATH of a timer or a menu bar plugin may lack. */
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/**
 * The start time of each of `pids`: clock ticks since boot with /proc, otherwise the UTC date that `ps` prints.
 * A process that is not running is omitted. Undefined if `ps` cannot be run.
 */
export function readStartTimes(pids: readonly number[]): Map<number, string> | undefined {
  if (pids.length === 0) return new Map();
  if (!hasProc()) {
    const output = runQuery('ps', ['-o', 'pid=,stat=,lstart=', '-p', pids.join()]);
    const rows = output?.matchAll(/^ *(\d+) +[^Z\s]\S* +(.*\S)/gm);
    return rows && new Map(rows.map(([, pid, startTime = '']) => [Number(pid), startTime]));
  }
  return new Map(
    pids.flatMap((pid) => {
      const stat = readProcessStat(pid);
      return stat ? [[pid, stat.startTicks] as const] : [];
    }),
  );
}

/**
 * The process that holds a `flock` on each of the files `names` in `directory`, by name. Without /proc, a process that
 * has the file open counts as its holder. Undefined if `lsof` cannot be run.
 */
export function findLockHolders(directory: string, names: readonly string[]): Map<string, number> | undefined {
  const holders = new Map<string, number>();
  if (names.length === 0) return holders;
  if (!hasProc()) {
    const output = runQuery('lsof', ['-n', '-P', '-w', '-Fpn', '+d', directory]);
    if (output === undefined) return undefined;
    let pid = 0;
    for (const line of output.split('\n')) {
      if (line.startsWith('p')) pid = Number(line.slice(1));
      else if (line.startsWith('n') && names.includes(path.basename(line))) holders.set(path.basename(line), pid);
    }
    return holders;
  }
  const locks = readProc('locks');
  for (const name of names) {
    const inode = statSync(path.join(directory, name), { bigint: true, throwIfNoEntry: false })?.ino;
    const pid = new RegExp(`^\\d+: FLOCK .* (\\S+) \\S+:${inode} `, 'm').exec(locks)?.[1];
    if (pid !== undefined) holders.set(name, Number(pid));
  }
  return holders;
}

interface ChildProcess {
  /** The name or path of its program. */
  readonly name: string;
  /** In epoch milliseconds. Never earlier than the actual time, and up to a second later without /proc. */
  readonly startedAt: number;
}

/** The running children of `parentPid`. Undefined if `ps` cannot be run. */
export function listChildProcesses(parentPid: number): ChildProcess[] | undefined {
  if (!hasProc()) {
    const rows = runQuery('ps', ['-A', '-o', 'ppid=,stat=,etime=,comm='])?.matchAll(
      new RegExp(`^ *${parentPid} +[^Z\\s]\\S* +(\\S+) +(.*)`, 'gm'),
    );
    return rows
      ?.map(([, elapsed = '', name = '']) => ({ name, startedAt: Date.now() - parseElapsedTime(elapsed) }))
      .toArray();
  }
  const taskDirectory = `/proc/${parentPid}/task`;
  // Not every kernel lists a thread's children.
  const pids = existsSync(`${taskDirectory}/${parentPid}/children`)
    ? tryListDirectory(taskDirectory).flatMap(
        ({ name }) => readProc(`${parentPid}/task/${name}/children`).match(/\d+/g) ?? [],
      )
    : listProcessIds();
  const bootTime = Date.now() - Number.parseFloat(readProc('uptime')) * 1000;
  return pids.flatMap((pid) => {
    const stat = readProcessStat(Number(pid));
    return stat?.parentPid === parentPid
      ? { name: stat.name, startedAt: bootTime + (Number(stat.startTicks) + 2) * TICK_MS }
      : [];
  });
}

/** Undefined if `pid` has exited. */
function readProcessStat(pid: number): { name: string; parentPid: number; startTicks: string } | undefined {
  const [, name = '', rest = ''] = /\((.*)\) (.*)/s.exec(readProc(`${pid}/stat`)) ?? [];
  const [state, parentPid, ...fields] = rest.split(' ');
  return state !== 'Z' && fields[17] ? { name, parentPid: Number(parentPid), startTicks: fields[17] } : undefined;
}

/** Parses `[[DD-]hh:]mm:ss` to milliseconds. */
function parseElapsedTime(text: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(/[-:]/).map(Number).reverse();
  return seconds * 1000 + minutes * MINUTE + hours * HOUR + days * DAY;
}

/** Both programs exit with 1 when nothing matches, so only a spawn error, a timeout or a signal is a failure. */
function runQuery(program: string, args: readonly string[]): string | undefined {
  const env = { PATH: `${process.env.PATH ?? SYSTEM_PATH}:${SYSTEM_PATH}`, LC_ALL: 'C', TZ: 'UTC' };
  const { status, stdout } = spawnSync(program, args, { env, encoding: 'utf8', timeout: TIMEOUT_MS });
  return status === 0 || status === 1 ? stdout : undefined;
}
