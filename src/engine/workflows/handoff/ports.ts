import type { Context } from '../../platform/context.ts';
import { isInside } from '../../platform/paths.ts';
import { listFileDescriptors, listProcessIds, readProc, readProcLink } from '../../platform/proc.ts';

const LISTENING = '0A';
const STDERR = 2;

export interface Listener {
  readonly port: number;
  readonly program: string;
}

/** Listening TCP ports of processes whose cwd is inside `directory`, such as a dev server that the source left running. */
export async function listListeners(ctx: Context, directory: string): Promise<Listener[]> {
  const listeners =
    ctx.platform === 'linux' ? await readProcListeners(ctx, directory) : await readLsofListeners(ctx, directory);
  return [...new Map(listeners.map((entry) => [entry.port, entry])).values()].sort((a, b) => a.port - b.port);
}

async function readProcListeners(ctx: Context, directory: string): Promise<Listener[]> {
  const pids = listProcessIds().filter(
    (pid) => +pid !== process.pid && isInside(readProcLink(`${pid}/cwd`), directory),
  );
  const sockets = pids.flatMap((pid) =>
    listFileDescriptors(pid)
      .filter((descriptor) => +descriptor > STDERR)
      .map((descriptor) => ({ pid, target: readProcLink(`${pid}/fd/${descriptor}`) }))
      .filter(({ target }) => target.startsWith('socket:')),
  );
  if (sockets.length === 0) return [];
  // Reading each table takes several milliseconds, so a child process does it while the transcript is parsed.
  const { stdout } = await ctx.run(['cat', '/proc/net/tcp', '/proc/net/tcp6']);
  return stdout.split('\n').flatMap((row) => {
    const [, address = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    const pid = state === LISTENING && sockets.find(({ target }) => target === `socket:[${inode}]`)?.pid;
    if (!pid) return [];
    const program = readProc(`${pid}/comm`).trim();
    return { port: Number.parseInt(address.split(':')[1] ?? '', 16), program };
  });
}

async function readLsofListeners(ctx: Context, directory: string): Promise<Listener[]> {
  const runLsof = async (...args: string[]): Promise<{ pid: string; program: string; name: string }[]> => {
    const { stdout } = await ctx.run(['lsof', '-nP', '-w', '-Fpcn', ...args], { timeoutMs: 2000 });
    let [pid, program] = ['', ''];
    return stdout.split('\n').flatMap((line) => {
      if (line[0] === 'p') pid = line.slice(1);
      if (line[0] === 'c') program = line.slice(1);
      return line[0] === 'n' ? { pid, program, name: line.slice(1) } : [];
    });
  };
  const sockets = await runLsof('-iTCP', '-sTCP:LISTEN');
  if (sockets.length === 0) return [];
  const workingDirectories = await runLsof('-a', '-d', 'cwd', '-p', [...new Set(sockets.map(({ pid }) => pid))].join());
  return sockets
    .filter(({ pid }) => workingDirectories.some((entry) => entry.pid === pid && isInside(entry.name, directory)))
    .map(({ name, program }) => ({ port: Number(name.split(':').at(-1)), program }));
}
