import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { getSessionRevision, readLinkCache } from './cache.ts';
import { getPartner, type Link, type SessionKey } from './link.ts';

/**
 * The cached undelivered turn count of `receiver`, without loading a reader. `changed` means that the cache is stale.
 */
export function readCachedUndeliveredCount(
  ctx: Context,
  link: Link,
  receiver: SessionKey,
): number | 'changed' | 'broken' {
  const source = getPartner(link, receiver);
  const file = findSessionEntry(ctx, source);
  if (!file) return 'broken';
  const cachedCount = readLinkCache(ctx, 'count', receiver);
  return cachedCount?.source === source.id && cachedCount.revision === getSessionRevision(file)
    ? cachedCount.undelivered
    : 'changed';
}
