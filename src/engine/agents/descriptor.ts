import type { Context } from '../platform/context.ts';
import type { AgentAdapter } from './adapter.ts';
import type { AgentHome, AgentId } from './agent.ts';
import type { HookProtocol } from './hook.ts';

/** Every hook and status line loads this, so it holds only constants and small functions. */
export interface AgentDescriptor {
  /** Also the name of the agent's executable. */
  readonly id: AgentId;
  readonly label: string;
  /** For narrow columns, and before an account name. */
  readonly shortLabel: string;
  /** An index in the 256-color palette, legible on light and dark backgrounds. */
  readonly color: number;
  /** Accepted on the command line in place of `id`. */
  readonly aliases: readonly string[];
  /** Variables that locate the agent's data, forwarded to tabs and timers. The first selects the home directory. */
  readonly homeVariables: readonly [string, ...string[]];
  /** Variables that a running session sets for its children. They are unset when ccx starts an agent. */
  readonly sessionVariables: readonly string[];
  /** Where a home stores its sessions, relative to it. */
  readonly historyDirectory: string;
  /** The home that the agent would use in `ctx.env`. */
  getDefaultHome(ctx: Context): AgentHome;
  /** The session whose shell started this process. */
  getCallingSessionId(ctx: Context): string | undefined;
  /** Absent if the agent cannot receive updates. */
  readonly hook?: HookProtocol;
  readonly adapter: AgentAdapter;
}
