import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context.ts';
import { statFile } from '../../platform/files.ts';
import type { Event } from '../events.ts';
import type { Candidate, FindPredecessor, Predecessor } from '../session-store.ts';
import { type RolloutMeta, readHead } from './meta.ts';
import { readCodex } from './reader.ts';
import { findRolloutHome, listRollouts, selectCurrentRollouts } from './rollouts.ts';
import { readThreadHolders } from './thread-locks.ts';
import { LOG_FLUSH_TIMEOUT_MS, type LoggedThread, readProcessThreads } from './window-log.ts';

const POLL_INTERVAL_MS = 100;

interface NewThread {
  readonly meta: RolloutMeta;
  readonly codexDir: string;
  readonly loadedIds: readonly string[];
  /**
   * The candidates that it may have replaced within the last seconds: those that its process still has loaded, in
   * its directory. Codex unloads a thread about a minute after its window leaves it.
   */
  readonly loadedCandidates: readonly Candidate[];
}

/** Covers `/clear`, `/new` and `/fork`. Only a fork's rollout names the thread that it was forked from. */
export const findCodexPredecessor: FindPredecessor = async (ctx, { transcript }, candidates) => {
  const codexDir = transcript && statFile(transcript) && findRolloutHome(transcript);
  if (!transcript || !codexDir) return undefined;
  const { meta } = readHead(transcript);
  const parent = candidates.find(({ id }) => id === meta.parentId);
  if (meta.kind === 'subagent' || (!parent && (meta.parentId || meta.kind === 'headless'))) return undefined;
  const { events } = readCodex(transcript);
  if (events.some((event) => event.type === 'request' && !event.inherited)) return undefined;

  const holders = readThreadHolders(codexDir);
  const loadedIds = [...holders.keys()];
  const loadedCandidates = (parent ? [parent] : candidates)
    .filter(({ id }) => holders.has(id) && holders.get(id) === holders.get(meta.id))
    .filter((candidate) => candidate === parent || isInDirectory(candidate, meta.cwd));
  const thread = { meta, codexDir, loadedIds, loadedCandidates };
  if (parent) {
    const isReplaced = hasLastRequest(events, parent) && !(await isOpenElsewhere(ctx, thread, parent.id));
    return { id: parent.id, isFork: true, isReplaced };
  }
  return findPreviousInWindow(thread, await waitForLog(ctx, thread), candidates);
};

function isInDirectory(candidate: Candidate, cwd: string | undefined): boolean {
  return candidate.cwd === cwd || readHead(candidate.entry.path).meta.cwd === cwd;
}

function hasLastRequest(events: readonly Event[], parent: Candidate): boolean {
  const lastRequest = readCodex(parent.entry.path).events.findLast(({ type }) => type === 'request');
  return !lastRequest || events.some(({ id }) => id === lastRequest.id);
}

async function isOpenElsewhere(ctx: Context, thread: NewThread, parentId: string): Promise<boolean> {
  if (!thread.loadedIds.includes(parentId)) return false;
  if (thread.meta.kind === 'headless' || thread.loadedCandidates.length === 0) return true;
  const threads = await waitForLog(ctx, thread);
  const [fork, parent] = [thread.meta.id, parentId].map((threadId) => threads.find(({ id }) => id === threadId));
  return !fork || !parent || (parent.connectionId !== undefined && parent.connectionId !== fork.connectionId);
}

/** Waits only if the thread is newer than the log's last batch and one of `loadedCandidates` exists. */
async function waitForLog(ctx: Context, { meta, codexDir, loadedCandidates }: NewThread): Promise<LoggedThread[]> {
  const threadAge = Math.max(0, ctx.now() - (meta.startedAt ?? 0));
  let remainingMs = loadedCandidates.length > 0 ? LOG_FLUSH_TIMEOUT_MS - threadAge : 0;
  for (; ; remainingMs -= POLL_INTERVAL_MS) {
    const threads = readProcessThreads(ctx, codexDir, meta.id);
    if (remainingMs <= 0 || threads.some(({ id, connectionId }) => id === meta.id && connectionId)) return threads;
    await sleep(POLL_INTERVAL_MS);
  }
}

function findPreviousInWindow(
  { meta, codexDir, loadedIds, loadedCandidates }: NewThread,
  threads: readonly LoggedThread[],
  candidates: readonly Candidate[],
): Predecessor | undefined {
  const current = threads.find(({ id }) => id === meta.id);
  if (!current?.connectionId) {
    const [possible] = loadedCandidates;
    return possible && { id: possible.id, isFork: false, isReplaced: false };
  }
  const isCandidate = ({ id }: LoggedThread): boolean => candidates.some((candidate) => candidate.id === id);
  if (current.isStartup || !threads.some(isCandidate)) return undefined;

  // A thread that was never prompted, or that only generated a title, has no rollout.
  const rollouts = selectCurrentRollouts(listRollouts(codexDir));
  const previousThreads = threads.filter(({ id, openRowId }) => {
    const rollout = openRowId < current.openRowId ? rollouts.get(id) : undefined;
    return rollout !== undefined && readHead(rollout.path).meta.kind === 'interactive';
  });
  const wasLoaded = ({ id, lastRowId }: LoggedThread): boolean =>
    loadedIds.includes(id) || lastRowId > current.openRowId;
  const sameWindow = previousThreads.findLast(({ connectionId }) => connectionId === current.connectionId);
  const unknownWindow = previousThreads.filter((thread) => !thread.connectionId && wasLoaded(thread));
  const matches = sameWindow && (wasLoaded(sameWindow) || unknownWindow.length === 0) ? [sameWindow] : unknownWindow;
  const match = candidates.find((candidate) => matches.some(({ id }) => id === candidate.id));
  return match && { id: match.id, isFork: false, isReplaced: matches.length === 1 && isInDirectory(match, meta.cwd) };
}
