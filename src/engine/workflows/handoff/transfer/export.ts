import type { Event } from '../../../agents/events.ts';
import { getTextLength } from '../../../agents/memory-limits.ts';
import { iterateEvents } from '../../../agents/paging.ts';
import { isCcxCall } from '../../../core/digest/ccx-calls.ts';
import { getProjectRelativePath } from '../../../core/digest/entry.ts';
import { TRUNCATION_MARKER } from '../../../core/digest/excerpt.ts';
import { expandRelays } from '../../../core/digest/relays.ts';
import type { Session } from '../../../core/sessions/session.ts';
import type { Context } from '../../../platform/context.ts';
import { UserError } from '../../../platform/errors.ts';
import { formatBytes } from '../../../platform/format.ts';
import { runWithoutRegExpOptimizer } from '../../../platform/regexp-compilation.ts';
import { toSafeText } from '../../../platform/safe-text.ts';
import { getPrefix, getSuffix } from '../../../platform/text.ts';
import { type HandoffInput, loadHandoffInput } from '../input.ts';
import { BUNDLE_VERSION, type Bundle, type BundledEvent, MAX_BUNDLE_BYTES } from './bundle.ts';
import { t } from './messages.ts';

const MIN_EVENT_BYTES = 30;
const MAX_OUTPUT_CHARACTERS = 8000;
/** Several times what the largest handoff can show. Older output is exported only for failed commands. */
const MAX_TOTAL_OUTPUT_CHARACTERS = 2_000_000;

/** A session as redacted data, with requests and replies untruncated. */
export async function exportSession(ctx: Context, session: Session): Promise<Bundle> {
  const input = await loadHandoffInput(ctx, session);
  return runWithoutRegExpOptimizer(() => buildBundle(session, input));
}

function buildBundle(session: Session, { handoffSource, workspace, conversation }: HandoffInput): Bundle {
  const tooLarge = new UserError(t.tooLarge(session.shortId, formatBytes(MAX_BUNDLE_BYTES)), t.tooLargeHint);
  if (conversation.shortened) throw tooLarge;
  const events: Event[] = [];
  let minBytes = 0;
  for (const event of iterateEvents(conversation)) {
    minBytes += getTextLength(event) + MIN_EVENT_BYTES;
    if (minBytes >= MAX_BUNDLE_BYTES) throw tooLarge;
    events.push(event);
  }
  let remainingCharacters = MAX_TOTAL_OUTPUT_CHARACTERS;
  const truncateOutput = (read: () => string, ignoresBudget = false): string => {
    const fullText = remainingCharacters > 0 || ignoresBudget ? toSafeText(read()) : '';
    const half = MAX_OUTPUT_CHARACTERS / 2;
    const text =
      fullText.length > MAX_OUTPUT_CHARACTERS
        ? `${getPrefix(fullText, half)}\n${TRUNCATION_MARKER}\n${getSuffix(fullText, half)}`
        : fullText;
    remainingCharacters -= text.length;
    return text;
  };
  const newestFirst = expandRelays(events)
    .filter((event) => !isCcxCall(event))
    .reverse();
  const bundle: Bundle = {
    ccxBundle: BUNDLE_VERSION,
    agent: session.agent,
    id: session.id,
    title: session.title,
    branch: workspace.branch ?? session.branch,
    uncommitted: workspace.listings.status?.length ?? 0,
    model: handoffSource.setting.model,
    permissionMode: handoffSource.setting.permissionMode,
    events: newestFirst.flatMap((event) => toBundledEvent(event, session.cwd, truncateOutput) ?? []).reverse(),
  };
  const json = JSON.stringify(
    bundle,
    (key, value) =>
      typeof value === 'string' && !['type', 'output', 'diff'].includes(key) ? toSafeText(value) : value,
    2,
  );
  if (Buffer.byteLength(json) >= MAX_BUNDLE_BYTES) throw tooLarge;
  return JSON.parse(json);
}

function toBundledEvent(
  event: Event,
  cwd: string,
  truncateOutput: (read: () => string, ignoresBudget?: boolean) => string,
): BundledEvent | undefined {
  const { id: _id, at: _at, inherited: _inherited, relayed: _relayed, ...body } = event;
  switch (body.type) {
    case 'command':
      // `cwd` is a path on this machine.
      return { ...body, ...{ cwd: undefined }, output: truncateOutput(body.output, body.outcome === 'failed') };
    case 'tool':
      return { ...body, detail: getProjectRelativePath(body.detail, cwd), output: truncateOutput(body.output) };
    case 'edit':
      return { ...body, path: getProjectRelativePath(body.path, cwd), diff: truncateOutput(body.diff) };
    case 'image':
      return { type: 'image' };
    case 'relay':
      return undefined;
    default:
      return body as BundledEvent;
  }
}
