import type { Event } from '../../../agents/events.ts';
import { truncateOversizedText, truncateTextFields } from '../../../agents/memory-limits.ts';
import { findCapability, getAgentLabel } from '../../../agents/registry.ts';
import { cleanLine } from '../../../core/digest/markup.ts';
import type { Context } from '../../../platform/context.ts';
import { getErrorCode, UserError } from '../../../platform/errors.ts';
import { formatBytes } from '../../../platform/format.ts';
import { asArray, parseObject } from '../../../platform/json.ts';
import { limitHeapGrowth } from '../../../platform/memory.ts';
import type { HandoffSource } from '../context.ts';
import { planSession, type TargetOptions } from '../new-session.ts';
import type { CreatePlan } from '../plan.ts';
import { readWorkspace, type Workspace } from '../workspace.ts';
import {
  BUNDLE_VERSION,
  type Bundle,
  type BundledEvent,
  bundleSchema,
  eventSchema,
  MAX_BUNDLE_BYTES,
  MAX_BUNDLE_EVENTS,
} from './bundle.ts';
import { t } from './messages.ts';

export interface ImportInput {
  readonly handoffSource: HandoffSource;
  readonly workspace: Workspace;
  readonly warnings: readonly string[];
}

/** Reads and checks a bundle, stopping as soon as it exceeds the size limit. `name` appears in error messages. */
export async function readBundle(input: AsyncIterable<Buffer>, name: string): Promise<Bundle> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of input) {
      bytes += chunk.length;
      if (bytes > MAX_BUNDLE_BYTES)
        throw new UserError(t.tooLarge(name, formatBytes(MAX_BUNDLE_BYTES)), t.tooLargeHint);
      if (bytes > MAX_BUNDLE_BYTES / 8) limitHeapGrowth();
      chunks.push(chunk);
    }
  } catch (error) {
    const isMissing = ['ENOENT', 'EISDIR', 'ENOTDIR'].includes(getErrorCode(error) ?? '');
    throw isMissing ? new UserError(t.missing(name), t.notBundleHint) : error;
  }
  const createInvalidError = (cause: string): UserError => new UserError(t.notBundle(name, cause), t.notBundleHint);
  const json = parseObject(new TextDecoder().decode(Buffer.concat(chunks)));
  if (!json) throw createInvalidError(bytes ? 'JSON' : t.empty);
  if (Number(json.ccxBundle) > BUNDLE_VERSION) throw new UserError(t.newer(name), t.newerHint);
  if (asArray(json.events).length > MAX_BUNDLE_EVENTS) throw createInvalidError(`events > ${MAX_BUNDLE_EVENTS}`);
  // Validate events individually first, because zod would collect every issue of every event.
  const invalidIndex = asArray(json.events).findIndex((event) => !eventSchema.safeParse(event).success);
  const parsed = bundleSchema.safeParse(
    invalidIndex === -1 ? json : { ...json, events: asArray(json.events).slice(0, invalidIndex + 1) },
  );
  if (!parsed.success) throw createInvalidError(parsed.error.issues[0]?.path.join('.') ?? '');
  if (parsed.data.events.length === 0) throw createInvalidError(t.empty);
  return parsed.data;
}

/** Converts `bundle` to a handoff source for the local directory `cwd`. */
export async function unpackBundle(ctx: Context, bundle: Bundle, cwd: string, note?: string): Promise<ImportInput> {
  const workspace = await readWorkspace(ctx, cwd);
  const { agent, id, title, branch, uncommitted, model, permissionMode } = bundle;
  const warnings = [
    branch && workspace.branch && branch !== workspace.branch
      ? t.otherBranch(cleanLine(branch, 100), workspace.branch)
      : '',
    uncommitted > 0 ? t.uncommitted(uncommitted) : '',
  ].filter(Boolean);
  const handoffSource: HandoffSource = {
    from: agent,
    title: cleanLine(title, 100) || id,
    cwd,
    events: bundle.events.map(parseBundledEvent),
    setting: { model, permissionMode },
    pointer: t.pointer(id),
    note: [note, ...warnings].filter(Boolean).join('\n'),
  };
  return { handoffSource, workspace, warnings };
}

/** The source is on another machine, so the new session is linked to nothing. */
export function planImport(
  ctx: Context,
  { handoffSource, workspace, warnings }: ImportInput,
  options: TargetOptions,
): CreatePlan {
  const { step, ...planned } = planSession(ctx, handoffSource, workspace, options);
  const summary = t.imported(handoffSource.title, getAgentLabel(options.to));
  const opensReadOnly =
    findCapability(handoffSource.from, 'permissions')?.isReadOnlyMode(handoffSource.setting.permissionMode) ?? false;
  const target = { ...planned.target, opensReadOnly };
  return {
    ...planned,
    kind: 'create',
    target,
    questions: [],
    operation: { kind: 'import', summary, steps: [step], warnings },
  };
}

function parseBundledEvent(event: BundledEvent, index: number): Event {
  const id = String(index);
  truncateTextFields(event);
  if ('output' in event) return { ...event, id, output: () => truncateOversizedText(event.output) };
  return 'diff' in event ? { ...event, id, diff: () => truncateOversizedText(event.diff) } : { ...event, id };
}
