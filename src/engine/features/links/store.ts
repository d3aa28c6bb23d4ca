import * as z from 'zod/mini';
import { AGENT_IDS } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { defineStore } from '../../platform/json-store.ts';
import { getPartner, hasCommonSession, hasSession, type Link, type SessionKey } from './link.ts';
import { getLinksFile } from './links-file.ts';
import { createLinksSchema, createV1LinksSchema } from './schema.ts';

const store = defineStore({
  version: 2,
  hasChecksum: true,
  get schema() {
    return z.object({ links: createLinksSchema() });
  },
  get migrations() {
    return { 1: z.object({ links: createV1LinksSchema() }) };
  },
});

/** Oldest first, without the links to agents that this version does not know. One small file is read. */
export function listLinks(ctx: Context): Link[] {
  return readAllLinks(ctx).filter(isSupported);
}

export function findLink(ctx: Context, session: SessionKey): Link | undefined {
  return listLinks(ctx).find((link) => hasSession(link, session));
}

export function findPartnerId(ctx: Context, session: SessionKey): string | undefined {
  const link = findLink(ctx, session);
  return link && getPartner(link, session).id;
}

/**
 * Replaces what `listLinks` returns. A link to an unknown agent stays, unless `links` has one of its sessions.
 * The caller holds the operation lock.
 */
export function saveLinks(ctx: Context, links: readonly Link[]): void {
  const unsupportedLinks = readAllLinks(ctx).filter(
    (stored) => !isSupported(stored) && !links.some((link) => hasCommonSession(link, stored)),
  );
  store.write(getLinksFile(ctx), { links: [...unsupportedLinks, ...links] });
}

function readAllLinks(ctx: Context): readonly Link[] {
  return store.read(getLinksFile(ctx))?.links ?? [];
}

function isSupported({ sessions }: Link): boolean {
  return sessions
    .flatMap((session) => [session, ...session.predecessors])
    .every(({ agent }) => AGENT_IDS.includes(agent));
}
