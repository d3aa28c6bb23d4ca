import type { SessionJson } from '../../engine/core/sessions/session.ts';
import { buildHandoffContext, type HandoffSource, resolveBudget } from '../../engine/workflows/handoff/context.ts';
import type { HandoffOptions } from '../../engine/workflows/handoff/plan.ts';
import type { Workspace } from '../../engine/workflows/handoff/workspace.ts';
import { printResult } from '../output.ts';
import type { HandoffFlags } from './options.ts';

export function printHandoffContext(
  source: SessionJson | null,
  { handoffSource, workspace }: { readonly handoffSource: HandoffSource; readonly workspace: Workspace },
  options: HandoffOptions,
  flags: HandoffFlags,
): void {
  const { text, redacted, digest } = buildHandoffContext(handoffSource, workspace, resolveBudget(options));
  const status = { task: digest.status.task, failures: digest.status.failures };
  printResult(
    flags,
    { source, target: null, command: null, bytes: Buffer.byteLength(text), redacted, status, text },
    () => text,
  );
}
