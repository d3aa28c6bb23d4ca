// A rewind that an agent has not yet written to its transcript, stored so that the partner is notified immediately.

import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Conversation } from '../../agents/reader.ts';
import { loadCapability } from '../../agents/registry.ts';
import { findSessionEntry } from '../../core/sessions/stores.ts';
import type { Context } from '../../platform/context.ts';
import { tryReadJson } from '../../platform/files.ts';
import { asArray } from '../../platform/json.ts';
import { getCachePath } from '../../platform/paths.ts';
import { tryWriteFile } from '../../platform/write.ts';
import { getCacheFilePrefix } from './cache.ts';
import type { LocatedSession, SessionKey } from './link.ts';

/** Stores which prompts follow `lastMessage` in one side's transcript. Returns whether that has changed. */
export function recordPendingRewind(ctx: Context, session: LocatedSession, lastMessage: string): boolean {
  const transcript = findSessionEntry(ctx, session);
  const promptIds =
    (transcript && loadCapability(session.agent, 'sessions').findLaterPrompts?.(transcript, lastMessage)) ?? [];
  if (isDeepStrictEqual(promptIds, readRewoundIds(ctx, session))) return false;
  if (promptIds.length > 0) tryWriteFile(getRewindFile(ctx, session), JSON.stringify(promptIds));
  else rmSync(getRewindFile(ctx, session), { force: true });
  return true;
}

/** `conversation` without the turns that a pending rewind removes. */
export function applyPendingRewind(ctx: Context, session: SessionKey, conversation: Conversation): Conversation {
  const rewoundIds = new Set(readRewoundIds(ctx, session));
  const index = conversation.events.findIndex(({ id }) => rewoundIds.has(id));
  return index === -1 ? conversation : { ...conversation, events: conversation.events.slice(0, index) };
}

function readRewoundIds(ctx: Context, session: SessionKey): readonly unknown[] {
  return asArray(tryReadJson(getRewindFile(ctx, session)));
}

function getRewindFile(ctx: Context, session: SessionKey): string {
  return getCachePath(ctx, 'links', `${getCacheFilePrefix(session)}rewind.json`);
}
