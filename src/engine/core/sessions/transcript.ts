import { existsSync } from 'node:fs';
import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { loadCapability } from '../../agents/registry.ts';
import { getRequestExcerpt } from '../../agents/request-excerpt.ts';
import { getLocationKey, type SessionEntry, type SessionSummary } from '../../agents/session-store.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { canonicalizePath } from '../../platform/paths.ts';
import { findRepositoryRoot } from '../../platform/project.ts';
import { toSafeLine } from '../../platform/safe-text.ts';
import { deriveTitle } from './title.ts';

/** One session's row in the index. Its titles are redacted and safe to print. */
export interface Transcript extends Omit<SessionEntry, 'changedAt'> {
  readonly agent: AgentId;
  readonly summary: SessionSummary;
  /** A title stored outside the session. */
  readonly name: string | undefined;
  readonly project: string;
  /** The time of the last activity, in epoch milliseconds. */
  readonly activeAt: number;
  /** `summary.resumeCwd` does not exist. */
  readonly isCwdMissing?: boolean;
}

interface CwdInfo {
  readonly directory: string;
  readonly repository: string | undefined;
  readonly isMissing: boolean;
}

const TITLE_LENGTH = 120;
/** Some file systems round their times to two seconds. */
const CLOCK_TOLERANCE_MS = 2000;

/**
 * The transcripts of the readable `entries` of `home`. `cache` holds previous results by location key; only the
 * entries with another revision are read, and an unchanged transcript is returned as the same object.
 */
export function readTranscripts(
  ctx: Context,
  home: AgentHome,
  entries: readonly SessionEntry[],
  cache?: ReadonlyMap<string, Transcript>,
): Transcript[] {
  if (entries.length === 0) return [];
  const { agent } = home;
  const store = loadCapability(agent, 'sessions');
  const titles = ignoreErrors(() => store.readTitles?.(home, ctx.home));
  const cwdCache = new Map<string, CwdInfo>();
  const transcripts: Transcript[] = [];

  const addTranscript = (entry: SessionEntry, summary: SessionSummary, previous: Transcript | undefined): void => {
    const title = titles?.get(summary.id);
    const name = title === undefined || title === previous?.name ? title : formatTitle(title);
    // The project is the repository of `resumeCwd`, else that of `cwd`, else the cached one of a deleted worktree.
    const start = cwdCache.getOrInsertComputed(summary.resumeCwd, inspectCwd);
    const project =
      start.repository ??
      cwdCache.getOrInsertComputed(summary.cwd, inspectCwd).repository ??
      (start.isMissing ? previous?.project : undefined) ??
      start.directory;
    const isCwdMissing = start.isMissing || undefined;
    const isSameProject = project === previous?.project && isCwdMissing === previous.isCwdMissing;
    if (isSameProject && summary === previous.summary && name === previous.name) {
      transcripts.push(previous);
      return;
    }
    const hasNoNewTurn = summary.lastTurnAt !== undefined && summary.lastTurnAt === previous?.summary.lastTurnAt;
    const activeAt = hasNoNewTurn ? previous.activeAt : getActivityTime(entry, summary);
    const { path, key, revision, updatedAt, byteCount } = entry;
    transcripts.push({
      agent,
      path,
      key,
      revision,
      updatedAt,
      byteCount,
      summary,
      name,
      project,
      activeAt,
      isCwdMissing,
    });
  };

  const requests: { entry: SessionEntry; previous: Transcript | undefined }[] = [];
  for (const entry of entries) {
    const previous = cache?.get(getLocationKey(entry));
    if (previous?.revision === entry.revision) addTranscript(entry, previous.summary, previous);
    else requests.push({ entry, previous });
  }
  const summaries = requests.length > 0 ? store.readSummaries(requests) : [];
  for (const [index, { entry, previous }] of requests.entries()) {
    const summary = summaries[index];
    if (summary) addTranscript(entry, redactSummary(summary), previous);
  }
  return transcripts;
}

function getActivityTime(
  { updatedAt, changedAt = updatedAt }: SessionEntry,
  { lastTurnAt = updatedAt }: SessionSummary,
): number {
  return Math.round(lastTurnAt > changedAt + CLOCK_TOLERANCE_MS ? Math.min(updatedAt, changedAt) : lastTurnAt);
}

function redactSummary(summary: SessionSummary): SessionSummary {
  const title = summary.title && formatTitle(summary.title);
  // The request is stored only as a fallback title.
  return { ...summary, title, firstRequest: summary.firstRequest && (title ? '' : deriveTitle(summary.firstRequest)) };
}

function formatTitle(text: string): string {
  // Some clients store the whole first prompt as the title.
  return text.length > TITLE_LENGTH || text.trim().includes('\n')
    ? deriveTitle(getRequestExcerpt(text))
    : toSafeLine(text, TITLE_LENGTH);
}

function inspectCwd(cwd: string): CwdInfo {
  // A transcript from another system may hold a path that is not absolute here.
  if (!cwd.startsWith('/')) return { directory: cwd, repository: undefined, isMissing: false };
  const directory = canonicalizePath(cwd);
  return { directory, repository: findRepositoryRoot(directory), isMissing: !existsSync(cwd) };
}
