import type { Session } from './session.ts';
import type { Transcript } from './transcript.ts';

export const SHORT_ID_LENGTH = 8;

/** One session per id, newest first. A stub with no turns is omitted unless `withStubs`. */
export function describeSessions(transcripts: readonly Transcript[], withStubs = false): Session[] {
  // Copies of one session, and ids that need a longer short id, share a stem.
  const byStem = new Map<string, Transcript[]>();
  for (const transcript of transcripts) {
    if (!withStubs && !hasTurns(transcript)) continue;
    const stem = getIdStem(transcript.summary.id);
    if (!byStem.get(stem)?.push(transcript)) byStem.set(stem, [transcript]);
  }
  const sessions: Session[] = [];
  byStem.forEach((group, stem) => {
    if (group.length === 1 && group[0]) sessions.push(buildSession(group[0], stem));
    else for (const session of disambiguateSessions(group)) sessions.push(session);
  });
  return sessions.sort((a, b) => b.updatedAt - a.updatedAt);
}

/** The default short id. Ids that share a stem get longer short ids. */
export function getIdStem(id: string): string {
  return id.slice(0, SHORT_ID_LENGTH);
}

function disambiguateSessions(group: readonly Transcript[]): Session[] {
  const compareById = (a: Transcript, b: Transcript): number =>
    Number(a.summary.id > b.summary.id) - Number(a.summary.id < b.summary.id);
  const compareByPreference = (a: Transcript, b: Transcript): number =>
    Number(hasTurns(b)) - Number(hasTurns(a)) ||
    b.activeAt - a.activeAt ||
    b.byteCount - a.byteCount ||
    b.updatedAt - a.updatedAt;
  const distinct = group
    .toSorted((a, b) => compareById(a, b) || compareByPreference(a, b))
    .filter((candidate, index, sorted) => candidate.summary.id !== sorted[index - 1]?.summary.id);
  return distinct.map((transcript, index) => {
    const { id } = transcript.summary;
    const neighbours = [distinct[index - 1], distinct[index + 1]].map((candidate) => candidate?.summary.id);
    let length = SHORT_ID_LENGTH;
    while (length < id.length && neighbours.some((other) => other?.startsWith(id.slice(0, length)))) length += 1;
    return buildSession(transcript, id.slice(0, length));
  });
}

function hasTurns({ summary }: Transcript): boolean {
  return summary.firstRequest !== undefined;
}

function buildSession(transcript: Transcript, shortId: string): Session {
  const { agent, path, key, revision, byteCount, activeAt, summary, name, project } = transcript;
  return {
    agent,
    id: summary.id,
    shortId,
    title: name || summary.title || summary.firstRequest || summary.id,
    cwd: summary.cwd,
    resumeCwd: summary.resumeCwd,
    project,
    branch: summary.branch,
    updatedAt: activeAt,
    endsWithUser: summary.endsWithUser,
    kind: summary.kind,
    path,
    key,
    revision,
    size: byteCount,
    parentId: summary.parentId,
    archived: summary.archived,
    desktop: summary.desktop,
    limitResetsAt: summary.limitResetsAt,
  };
}
