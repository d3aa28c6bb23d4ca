// Deletes the link state that nothing needs any more. docs/sync.md states the rule.

import { rmSync } from 'node:fs';
import path from 'node:path';
import { loadCapability } from '../../agents/registry.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { ignoreErrors, isExistingDirectory, listDirectory, statFile, tryReadObject } from '../../platform/files.ts';
import { getCachePath } from '../../platform/paths.ts';
import { DAY } from '../../platform/time.ts';
import { tryWriteFile } from '../../platform/write.ts';
import { getCacheFilePrefix, getLinkCacheFile } from './cache.ts';
import { getDeliveryLogDirectory, getHandoffEntryName, readDeliveryEntry } from './delivery-log.ts';
import { getDirection, type Link, type LinkedSession, type LocatedSession } from './link.ts';
import { getNotesDirectory } from './notes.ts';
import { readReceivedUpdates } from './received-updates.ts';
import { listLinks, saveLinks } from './store.ts';

const RETENTION_MS = 30 * DAY;

/**
 * The caller holds the operation lock. `restorableLinks` are those that a rollback can still restore.
 * Throws if `links.json` is unreadable, before it deletes anything.
 */
export function pruneLinkState(ctx: Context, restorableLinks: readonly Link[]): void {
  const links = listLinks(ctx);
  const expiredLinks = findExpiredLinks(ctx, links);
  const liveLinks = links.filter((link) => !expiredLinks.includes(link));
  if (expiredLinks.length > 0) saveLinks(ctx, liveLinks);
  pruneDeliveryLog(ctx, liveLinks, restorableLinks);
  pruneCaches(ctx, liveLinks);
  pruneNotes(ctx, [...liveLinks, ...restorableLinks]);
}

/** Records when each link was first found broken, and returns those that have been for the retention period. */
function findExpiredLinks(ctx: Context, links: readonly Link[]): Link[] {
  const file = getCachePath(ctx, 'broken-links.json');
  const previousTimes = tryReadObject(file);
  const brokenTimes: Record<string, number> = {};
  const expiredLinks = links.filter((link) => {
    if (!link.sessions.some((session) => ignoreErrors(() => isTranscriptDeleted(ctx, session)))) return false;
    const key = link.sessions.map(({ id }) => id).join();
    const previousTime = previousTimes[key];
    // A later count shows that the link worked in between.
    const isStillBroken = typeof previousTime === 'number' && readLastCountTime(ctx, link) <= previousTime;
    brokenTimes[key] = isStillBroken ? previousTime : ctx.now();
    return ctx.now() - brokenTimes[key] > RETENTION_MS;
  });
  if (Object.keys(brokenTimes).length > 0) tryWriteFile(file, JSON.stringify(brokenTimes));
  else rmSync(file, { force: true });
  return expiredLinks;
}

/** False while the agent's directory is missing too, as on a disk that is not mounted. */
function isTranscriptDeleted(ctx: Context, session: LinkedSession): boolean {
  if (findSessionEntry(ctx, session)) return false;
  return isExistingDirectory(
    loadCapability(session.agent, 'sessions').findHomeDirectory(session.location) ??
      path.dirname(session.location.path),
  );
}

/** When the undelivered turns were last counted, which requires both transcripts. */
function readLastCountTime(ctx: Context, link: Link): number {
  const times = link.sessions.map((session) => statFile(getLinkCacheFile(ctx, 'count', session))?.mtimeMs ?? 0);
  return Math.max(...times);
}

/** An entry is needed while a linked session, or a predecessor of one, has its update on the live branch. */
function pruneDeliveryLog(ctx: Context, links: readonly Link[], restorableLinks: readonly Link[]): void {
  const expiredFiles = listExpiredFiles(ctx, getDeliveryLogDirectory(ctx));
  if (expiredFiles.length === 0) return;
  const neededNames = new Set<string>();
  // Without a receiver's transcript it is unknown which updates arrived, so all from its partner are retained.
  // That also spares reading the transcripts of links that have ended.
  const neededSourceIds = new Set(restorableLinks.flatMap(listSessions).map(({ id }) => id));
  for (const { source, receiver } of links.flatMap((link) => link.sessions.map((to) => getDirection(link, to)))) {
    for (const session of listLineage(receiver)) {
      const updateIds = ignoreErrors(() => {
        const file = findSessionEntry(ctx, session);
        return file && readReceivedUpdates(ctx, session, file).updates;
      });
      for (const name of [getHandoffEntryName(session.id), ...(updateIds ?? [])]) neededNames.add(name);
      if (!updateIds) for (const { id } of listLineage(source)) neededSourceIds.add(id);
    }
  }
  for (const file of expiredFiles) {
    const name = path.basename(file.name, '.json');
    if (neededNames.has(ignoreErrors(() => decodeURIComponent(name)) ?? name)) continue;
    if (neededSourceIds.size > 0 && neededSourceIds.has(ignoreErrors(() => readDeliveryEntry(ctx, name))?.source ?? ''))
      continue;
    rmSync(file.path, { force: true });
  }
}

function pruneCaches(ctx: Context, links: readonly Link[]): void {
  const prefixes = links.flatMap(listSessions).map(getCacheFilePrefix);
  for (const file of listExpiredFiles(ctx, getCachePath(ctx, 'links'))) {
    if (!prefixes.some((prefix) => file.name.startsWith(prefix))) rmSync(file.path, { force: true });
  }
}

function pruneNotes(ctx: Context, links: readonly Link[]): void {
  const linkedDirectories = links.flatMap((link) => link.sessions.map(({ id }) => getNotesDirectory(ctx, id)));
  const root = getNotesDirectory(ctx, '');
  for (const { name } of listDirectory(root)) {
    const directory = path.join(root, name);
    const isExpired = listExpiredFiles(ctx, directory).length === listDirectory(directory).length;
    if (isExpired && !linkedDirectories.includes(directory)) rmSync(directory, { recursive: true, force: true });
  }
}

/** Both sides of a link, and their predecessors. */
function listSessions(link: Link): LocatedSession[] {
  return link.sessions.flatMap(listLineage);
}

function listLineage(session: LinkedSession): LocatedSession[] {
  return [session, ...session.predecessors];
}

function listExpiredFiles(ctx: Context, directory: string): { name: string; path: string }[] {
  return listDirectory(directory).flatMap(({ name }) => {
    const file = statFile(path.join(directory, name));
    return file && ctx.now() - file.mtimeMs > RETENTION_MS ? { name, path: file.path } : [];
  });
}
