import { getAgent } from '../../agents/registry.ts';
import type { Session } from '../../core/sessions/session.ts';
import type { Context } from '../../platform/context.ts';

export interface CallerOptions {
  /** How the source itself requested the handoff. Its model sees a `tool` call or shell command, but no `hook` command. */
  readonly caller?: 'tool' | 'hook';
}

/** Undefined if the request came from outside `source`. */
export function findCaller(ctx: Context, source: Session, { caller }: CallerOptions): CallerOptions['caller'] {
  return caller ?? (getAgent(source.agent).getCallingSessionId(ctx) === source.id ? 'tool' : undefined);
}
