// A transcript records its permission mode only with a turn. Until the target of a read-only handoff has run one,
// a file of ccx's holds the restriction.
import { rmSync } from 'node:fs';
import { findCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { readText } from '../../platform/files.ts';
import { getDataPath } from '../../platform/paths.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { readSession } from '../sessions/read.ts';
import type { Session } from '../sessions/session.ts';

type StoredSession = Pick<Session, 'agent' | 'id' | 'path' | 'key' | 'opensReadOnly'>;

/** Makes every launch of `session` read-only until its next turn. With `isNew`, its transcript need not exist. */
export function recordReadOnly(ctx: Context, session: StoredSession, isNew: boolean): void {
  writePrivateFile(getRestrictionFile(ctx, session), isNew ? '' : readLastRequestId(session), { durable: true });
}

/** Whether `session` has a restriction from a handoff that its transcript does not record yet. */
export function hasPendingReadOnly(ctx: Context, session: StoredSession): boolean {
  if (session.opensReadOnly) return true;
  const file = getRestrictionFile(ctx, session);
  const lastRequestId = readText(file);
  if (lastRequestId === undefined) return false;
  if (lastRequestId === readLastRequestId(session)) return true;
  rmSync(file, { force: true });
  return false;
}

export function isReadOnlySession(ctx: Context, session: StoredSession): boolean {
  return (
    hasPendingReadOnly(ctx, session) || (findCapability(session.agent, 'permissions')?.endsReadOnly(session) ?? false)
  );
}

function readLastRequestId(session: StoredSession): string {
  const { events } = readSession(session);
  return events.findLast((event) => event.type === 'request' && !event.relayed && event.via !== 'local')?.id ?? '';
}

function getRestrictionFile(ctx: Context, { agent, id }: StoredSession): string {
  return getDataPath(ctx, 'read-only', `${agent}-${encodeURIComponent(id)}`);
}
