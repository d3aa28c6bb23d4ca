import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, statFile, tryListDirectory } from '../../platform/files.ts';
import { asArray, asObject, type JsonObject } from '../../platform/json.ts';
import { DAY, MINUTE } from '../../platform/time.ts';
import type { AgentSession, LiveSource, TurnState } from '../live.ts';
import { readPermissionRequestTime } from '../permission-requests.ts';
import { readHead } from './meta.ts';
import { listRollouts, parseRolloutPath, type RolloutFile, selectCurrentRollouts } from './rollouts.ts';
import { getLockDirectory, readDaemonPid, readLoadTime, readThreadHolders } from './thread-locks.ts';
import { isTurnOlderThanLoad, readTurnState } from './turn-state.ts';

/** The time between a command's exit and the record of its output, in which it resembles a permission prompt. */
const OUTPUT_DELAY_MS = 200;

export const codexLive: LiveSource = {
  // A thread's first prompt creates a rollout in the directory of the day that it was opened, and a rewind in today's.
  getWatchPaths: (home, sessions) => [
    getLockDirectory(home.dir),
    ...[Date.now(), ...sessions.flatMap(({ id, path: file }) => (file ? [] : getCreationTime(id)))].map((time) =>
      getDayDirectory(home.dir, time),
    ),
  ],

  listSessions(home): AgentSession[] {
    const holders = readThreadHolders(home.dir);
    if (holders.size === 0) return [];
    const rollouts = findCurrentRollouts(home.dir, [...holders.keys()]);
    const daemonPid = readDaemonPid(home.dir);
    return [...holders].map(([id, pid]) => {
      const file = rollouts.get(id)?.path;
      const holder = pid === daemonPid ? { daemonPid } : { pid };
      const turn: TurnState = file ? readTurnState(file, pid) : { state: 'idle' };
      const isInTurn = turn.state === 'working' || turn.state === 'waiting';
      const isAborted = file && isInTurn && isTurnOlderThanLoad(file, readLoadTime(home.dir, id));
      return { id, ...holder, path: file, ...(isAborted ? { state: 'idle' } : turn) };
    });
  },

  async refineSessions(ctx, home, sessions): Promise<readonly AgentSession[]> {
    const statuses = await queryThreadStatuses(home.dir, sessions);
    const refined = sessions.map(
      (session) => applyThreadStatus(session, statuses.get(session.id)) ?? inferPrompt(ctx, session),
    );
    return moveSubagentPrompts(await Promise.all(refined));
  },
};

/**
 * Empty if the daemon does not reply. The daemon adds its latest client's name to the `User-Agent` of model requests,
 * so it is queried only for a call that the rollout cannot distinguish from a permission prompt.
 */
async function queryThreadStatuses(codexDir: string, sessions: readonly AgentSession[]): Promise<Map<string, unknown>> {
  const running = sessions.filter(({ pid, needsPolling }) => pid === undefined && needsPolling);
  if (running.length === 0) return new Map();
  const { withDaemon } = await import('./daemon.ts');
  const entries = withDaemon(codexDir, (call) =>
    Promise.all(
      running.map(async ({ id }) => {
        const { thread } = await call('thread/read', { threadId: id }).catch((): JsonObject => ({}));
        return [id, asObject(thread).status] as const;
      }),
    ),
  );
  return new Map(await entries.catch(() => []));
}

function applyThreadStatus(session: AgentSession, status: unknown): AgentSession | undefined {
  const { type, activeFlags } = asObject(status);
  const flags = asArray(activeFlags);
  const polled = { ...session, needsPolling: true };
  if (flags.includes('waitingOnApproval')) return { ...polled, state: 'waiting', waitingFor: 'permission' };
  if (flags.includes('waitingOnUserInput')) return { ...polled, state: 'waiting', waitingFor: 'question' };
  const state = type === 'active' ? 'working' : type === 'idle' ? 'idle' : type === 'systemError' && 'failed';
  return state ? { ...session, state, waitingFor: undefined } : undefined;
}

/** Adds what the hook has recorded. A prompt is read twice, unless it is older than any command that could just have exited. */
async function inferPrompt(ctx: Context, session: AgentSession): Promise<AgentSession> {
  const file = session.needsPolling && session.path ? statFile(session.path) : undefined;
  if (!file) return session;
  const readState = (): TurnState =>
    readTurnState(file.path, session.pid ?? session.daemonPid, readPermissionRequestTime(ctx, session.id));
  const inferred = session.state === 'waiting' ? session : { ...session, ...readState() };
  if (inferred.waitingFor !== 'permission' || Date.now() - file.mtimeMs > MINUTE) return inferred;
  await process.getBuiltinModule('node:timers/promises').setTimeout(OUTPUT_DELAY_MS);
  const isConfirmed = statFile(file.path)?.size === file.size && readState().state === 'waiting';
  return isConfirmed ? inferred : { ...session, state: 'working', waitingFor: undefined };
}

/** A subagent's prompt is displayed by the thread that spawned it. */
function moveSubagentPrompts(sessions: readonly AgentSession[]): AgentSession[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  // Thread ids sort by time, so a subagent precedes its parent.
  for (const id of [...byId.keys()].sort().reverse()) {
    const { state, waitingFor, promptId, path: file } = byId.get(id) as AgentSession;
    const meta = state === 'waiting' && file ? ignoreErrors(() => readHead(file).meta) : undefined;
    const parent = meta?.kind === 'subagent' ? byId.get(meta.parentId ?? '') : undefined;
    if (!parent) continue;
    byId.set(parent.id, { ...parent, state, waitingFor, promptId });
    byId.set(id, { ...(byId.get(id) as AgentSession), state: 'working', waitingFor: undefined });
  }
  return [...byId.values()];
}

/** Searches the days since the oldest of `threadIds` was created, and every directory only if a thread is not there. */
function findCurrentRollouts(codexDir: string, threadIds: readonly string[]): Map<string, RolloutFile> {
  const firstDay = getDayDirectory(codexDir, Math.min(...threadIds.map(getCreationTime)) - DAY);
  const listChildren = (directories: readonly string[]): string[] =>
    directories
      .flatMap((directory) => tryListDirectory(directory).map(({ name }) => `${directory}/${name}`))
      .filter((child) => child >= firstDay.slice(0, child.length));
  const files = listChildren(listChildren(listChildren(listChildren([path.join(codexDir, 'sessions')]))));
  const recent = selectCurrentRollouts(
    files.flatMap((file) => (threadIds.some((id) => file.includes(id)) && parseRolloutPath(file)) || []),
  );
  return threadIds.every((id) => recent.has(id)) ? recent : selectCurrentRollouts(listRollouts(codexDir));
}

/** A thread id is a version 7 UUID, which starts with its time in epoch milliseconds. */
function getCreationTime(threadId: string): number {
  return Number.parseInt(threadId.replace('-', '').slice(0, 12), 16);
}

function getDayDirectory(codexDir: string, time: number): string {
  const date = new Date(time);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return path.join(codexDir, 'sessions', ...parts.map((part) => String(part).padStart(2, '0')));
}
