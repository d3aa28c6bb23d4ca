// Prompts that a session passed to its partner in a command or tool call. Its model has their text already.
import { appendFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Event } from '../../agents/events.ts';
import type { Context } from '../../platform/context.ts';
import { readText } from '../../platform/files.ts';
import { hashFnv1a } from '../../platform/hash.ts';
import { defineMessages } from '../../platform/language.ts';
import { getCachePath } from '../../platform/paths.ts';
import { MINUTE } from '../../platform/time.ts';
import { createPrivateDirectory } from '../../platform/write.ts';

const t = defineMessages(
  { reference: '(the prompt that this session passed to ccx)' },
  { reference: '（本会话传给 ccx 的提示词）' },
);

/** The same text after this interval is another prompt. */
const MAX_DELAY_MS = 10 * MINUTE;

export function recordForwardedPrompt(ctx: Context, senderId: string, text: string): void {
  const file = getFile(ctx, senderId);
  createPrivateDirectory(path.dirname(file));
  appendFileSync(file, `${hashFnv1a(text)} ${ctx.now()}\n`, { mode: 0o600 });
}

/** After a compaction, the model of `senderId` may no longer have the text. */
export function clearForwardedPrompts(ctx: Context, senderId: string): void {
  rmSync(getFile(ctx, senderId), { force: true });
}

/** The partner's `events`, with a reference in place of the text of each prompt that came from `senderId`. */
export function omitForwardedPrompts(ctx: Context, senderId: string, events: readonly Event[]): Event[] {
  const prompts = (readText(getFile(ctx, senderId)) ?? '').split('\n').map((line) => line.split(' ').map(Number));
  return events.map((event) => {
    if (event.type !== 'request') return event;
    const { at = 0, text } = event;
    const index = prompts.findIndex(
      ([hash, sentAt]) => sentAt && at >= sentAt && at - sentAt < MAX_DELAY_MS && hash === hashFnv1a(text),
    );
    if (index === -1) return event;
    prompts.splice(index, 1);
    return { ...event, text: t.reference };
  });
}

function getFile(ctx: Context, senderId: string): string {
  return getCachePath(ctx, 'forwarded-prompts', encodeURIComponent(senderId));
}
