import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, statFile } from '../../platform/files.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import { type ProcessEntry, readProcessDirectories } from '../../platform/process-tree.ts';
import { getProjectRoot } from '../../platform/project.ts';
import { mayHaveInputSince } from '../../platform/tty-input.ts';
import type { Client, ClientQuery, ClientSource, Display } from '../clients.ts';
import { readPromptTtys } from '../prompt-ttys.ts';
import { codexCommandLine } from './command-line.ts';
import { getDefaultHome } from './environment.ts';
import { type LoadedThread, listUnconfirmedThreads, matchThreads, type TuiProcess } from './match-threads.ts';
import { readHead } from './meta.ts';
import { readLoadTime } from './thread-locks.ts';
import { readThreadNames } from './thread-names.ts';
import { LOG_FLUSH_TIMEOUT_MS, readThreadOrigin } from './window-log.ts';

const PROGRAM = /(?:^|\/)codex(?:\.[cm]?js|-(?:x86_64|aarch64)-[\w-]+)?$/;
const INTERPRETER = /(?:^|\/)(?:node|bun|sh|bash)$/;
// Not every subcommand: `ps` splits a prompt into words, and "update the docs" would be taken for one.
const NON_INTERACTIVE = ['app-server', 'mcp-server', 'exec', 'e', 'queue', 'login', 'sandbox'];
const POLL_INTERVAL_MS = 500;

export const codexClients: ClientSource = {
  async listClients(ctx, tree, homes): Promise<Client[]> {
    const clients = [...tree.values()].filter((entry): entry is Client => {
      const args = entry.tty ? readCodexArguments(entry) : undefined;
      return args !== undefined && !NON_INTERACTIVE.includes(args[0] ?? '') && !args.includes('app-server');
    });
    // The npm package's launcher is the parent of the native program.
    const leaves = clients.filter(
      ({ pid, tty }) => !clients.some((child) => child.parentPid === pid && child.tty === tty),
    );
    const directories = homes.map(({ dir }) => canonicalizePath(dir));
    const environments = await Promise.all(leaves.map((client) => client.readEnvironment()));
    return leaves.filter((client, index) => {
      const env = environments[index] ?? {};
      // The variables of a process may be hidden, and then it counts if it belongs to this user.
      if (!env.HOME) return ignoreErrors(() => process.kill(client.pid, 0));
      return directories.includes(canonicalizePath(getDefaultHome({ ...ctx, home: env.HOME, env }).dir));
    });
  },

  async matchSessions(ctx, query): Promise<Display[]> {
    if (query.clients.length === 0) return [];
    for (;;) {
      // Both are read again, because a thread's name and its TUI's title change together.
      const threads = readThreads(ctx, query.sessions).filter(
        ({ pid }) => pid === undefined || query.clients.some((client) => client.pid === pid),
      );
      const tuis = await describeClients(ctx, query, threads);
      const displays = matchThreads(tuis, threads);
      const isFlushPending = listUnconfirmedThreads(tuis, threads, displays).some(
        ({ loadedAt }) => Math.abs(Date.now() - loadedAt) < LOG_FLUSH_TIMEOUT_MS,
      );
      if (!isFlushPending) return displays;
      await sleep(POLL_INTERVAL_MS);
    }
  },

  isDaemon: (entry) => !entry.tty && /\bapp-server .*--listen unix:/.test(readCodexArguments(entry)?.join(' ') ?? ''),
};

async function describeClients(
  ctx: Context,
  { clients, readTitle }: ClientQuery,
  threads: readonly LoadedThread[],
): Promise<TuiProcess[]> {
  const isUnambiguous =
    threads.length === 0 ||
    (clients.length === 1 && threads.length === 1 && (threads[0]?.loadedAt ?? 0) >= (clients[0]?.startedAt ?? 0));
  const directories = await readProcessDirectories(ctx, isUnambiguous ? [] : clients.map(({ pid }) => pid));
  const describeClient = async (client: Client): Promise<TuiProcess> => {
    const { session, directory = '' } = codexCommandLine.parse(readCodexArguments(client) ?? []);
    const cwd = directories.get(client.pid);
    return {
      ...client,
      resumedThread: session,
      project: cwd ? getProjectRoot(path.resolve(cwd, directory)) : undefined,
      title: isUnambiguous ? undefined : await readTitle(client),
      mayHaveInputSince: (time) => mayHaveInputSince(client.tty, time),
    };
  };
  return Promise.all(clients.map(describeClient));
}

/** The arguments after the program, or undefined if the process is not Codex. */
function readCodexArguments(entry: ProcessEntry): string[] | undefined {
  const argv = entry.readArguments();
  const [program = '', ...args] = INTERPRETER.test(argv[0] ?? '') ? argv.slice(1) : argv;
  return PROGRAM.test(program) ? args : undefined;
}

function readThreads(ctx: Context, sessions: ClientQuery['sessions']): LoadedThread[] {
  const namesByHome = new Map<string, Map<string, string>>();
  return sessions.flatMap(({ id, pid, path: rollout, home }) => {
    const meta = rollout ? ignoreErrors(() => readHead(rollout).meta) : undefined;
    if (meta?.kind === 'subagent') return [];
    // Codex creates the lock file whenever it loads the thread, and never writes to it.
    const loadedAt = readLoadTime(home.dir, id);
    return {
      id,
      pid,
      loadedAt,
      origin: pid === undefined && sessions.length > 1 ? readThreadOrigin(ctx, home.dir, id, loadedAt) : undefined,
      lastCommandAt: statFile(path.join(home.dir, 'slash_command_usage.json'))?.mtimeMs,
      name: namesByHome.getOrInsertComputed(home.dir, readThreadNames).get(id),
      project: meta?.cwd && getProjectRoot(meta.cwd),
      prompt: readPromptTtys(ctx, id),
    };
  });
}
