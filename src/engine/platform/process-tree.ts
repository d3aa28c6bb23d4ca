// Every process with its parent and tty. It reads /proc where that exists, and otherwise runs `ps` and `lsof`.

import { existsSync } from 'node:fs';
import type { Context, Environment } from './context.ts';
import { hasProc, listProcessIds, readProc, readProcLink } from './proc.ts';
import { findProgram } from './programs.ts';

export interface ProcessEntry {
  readonly pid: number;
  readonly parentPid: number;
  readonly groupId: number;
  /** The controlling terminal's device path. */
  readonly tty: string | undefined;
  /** Epoch milliseconds. From `ps` it is up to two seconds early. */
  readonly startedAt: number;
  /** From `ps`, arguments that contain spaces are split. */
  readArguments(): string[];
  /** As the process received it. Empty for another user's process, and for macOS's own programs. */
  readEnvironment(): Promise<Environment>;
}

/** By pid. */
export type ProcessTree = ReadonlyMap<number, ProcessEntry>;

const MS_PER_CLOCK_TICK = 10;
const PTS_MAJOR = 136;
const SYSTEM_DIRECTORIES = ['/bin', '/usr/bin', '/usr/sbin'];

/** Omits zombies. Empty if the processes cannot be listed. */
export async function readProcessTree(ctx: Context): Promise<ProcessTree> {
  const entries = hasProc() ? readProcEntries() : await readPsEntries(ctx);
  return new Map(entries.map((entry) => [entry.pid, entry]));
}

/** The process `pid` first, then its parent, and so on. */
export function listProcessAncestors(tree: ProcessTree, pid: number): ProcessEntry[] {
  const ancestors = new Set<ProcessEntry>();
  for (let entry = tree.get(pid); entry && !ancestors.has(entry); entry = tree.get(entry.parentPid))
    ancestors.add(entry);
  return [...ancestors];
}

/** The working directory of each of `pids`. */
export async function readProcessDirectories(ctx: Context, pids: readonly number[]): Promise<Map<number, string>> {
  if (hasProc() || pids.length === 0) return new Map(pids.map((pid) => [pid, readProcLink(`${pid}/cwd`)]));
  const output = await runQuery(ctx, 'lsof', ['-n', '-P', '-w', '-a', '-d', 'cwd', '-Fpn', '-p', pids.join()]);
  const rows = output.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)/gm);
  // Outside a UTF-8 locale, lsof escapes each byte of a non-ASCII character.
  const decodeBytes = (escapes: string): string => Buffer.from(escapes.replaceAll('\\x', ''), 'hex').toString();
  return new Map(rows.map(([, pid, name = '']) => [Number(pid), name.replace(/(?:\\x[0-9a-f]{2})+/g, decodeBytes)]));
}

function readProcEntries(): ProcessEntry[] {
  const readFields = (pid: string): string[] => readProc(`${pid}/stat`).split(') ').at(-1)?.split(' ') ?? [];
  // Start times count from the host's boot. Each estimate of its uptime can only be too short: a container may have its
  // own /proc/uptime, and `process.uptime()` omits a suspend and the time before `exec`.
  const ownEstimate = process.uptime() * 1000 + Number(readFields('self')[19]) * MS_PER_CLOCK_TICK;
  const bootTime = Date.now() - Math.max(Number.parseFloat(readProc('uptime')) * 1000 || 0, ownEstimate);
  return listProcessIds().flatMap((pid) => {
    const fields = readFields(pid);
    if (!fields[19] || fields[0] === 'Z') return [];
    const device = Number(fields[4]);
    const minor = (device & 0xff) | ((device >> 12) & 0xfff00);
    const tty = ((device >> 8) & 0xfff) === PTS_MAJOR ? `/dev/pts/${minor}` : `/dev/tty${minor}`;
    return {
      pid: Number(pid),
      parentPid: Number(fields[1]),
      groupId: Number(fields[2]),
      tty: device === 0 ? undefined : tty,
      startedAt: bootTime + Number(fields[19]) * MS_PER_CLOCK_TICK,
      readArguments: () => readProc(`${pid}/cmdline`).replace(/\0+$/, '').split('\0'),
      readEnvironment: async () => parseAssignments(readProc(`${pid}/environ`).split('\0')),
    };
  });
}

async function readPsEntries(ctx: Context): Promise<ProcessEntry[]> {
  const now = Date.now();
  const columns = ['pid', 'ppid', 'pgid', 'tty', 'stat', 'etime', 'command'].flatMap((column) => ['-o', `${column}=`]);
  const output = await runQuery(ctx, 'ps', ['-A', '-ww', ...columns]);
  const rows = output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +[^Z\s]\S* +([\d:-]+) +(.*)/gm);
  return Array.from(rows, ([, pid, parentPid, groupId, tty = '', elapsed = '', command = '']) => {
    const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[:-]/).map(Number).reverse();
    let environment: Promise<Environment> | undefined;
    return {
      pid: Number(pid),
      parentPid: Number(parentPid),
      groupId: Number(groupId),
      tty: tty.startsWith('?') ? undefined : `/dev/${tty}`,
      startedAt: now - (((days * 24 + hours) * 60 + minutes) * 60 + seconds + 1) * 1000,
      readArguments: () => splitCommand(command),
      readEnvironment(): Promise<Environment> {
        environment ??= readPsEnvironment(ctx, Number(pid));
        return environment;
      },
    };
  });
}

// `ps` prints the variables after the arguments, separated by spaces and not quoted.
async function readPsEnvironment(ctx: Context, pid: number): Promise<Environment> {
  const output = await runQuery(ctx, 'ps', ['eww', '-o', 'command=', '-p', `${pid}`]);
  return parseAssignments(
    output
      .trim()
      .split(/ (?=[A-Za-z_]\w*=)/)
      .slice(1),
  );
}

function parseAssignments(assignments: readonly string[]): Environment {
  return Object.fromEntries(assignments.map((assignment) => assignment.split(/=(.*)/s, 2)));
}

// The program's own path may contain spaces, as under "Application Support".
function splitCommand(command: string): string[] {
  const words = command.split(' ');
  const joinWords = (count: number): string => words.slice(0, count).join(' ');
  const wordCount = [1, 2, 3, 4].find((count) => command.startsWith('/') && existsSync(joinWords(count))) ?? 1;
  return [joinWords(wordCount), ...words.slice(wordCount)];
}

async function runQuery(ctx: Context, program: string, args: readonly string[]): Promise<string> {
  const file = findProgram(ctx, program, SYSTEM_DIRECTORIES) ?? program;
  return (await ctx.run([file, ...args], { timeoutMs: 5000 })).stdout;
}
