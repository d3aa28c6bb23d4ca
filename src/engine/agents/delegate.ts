import type { Context, Environment } from '../platform/context.ts';
import type { JsonObject } from '../platform/json.ts';
import type { AgentHome } from './agent.ts';

/** From the most restrictive to the least. */
export const SANDBOXES = ['ro', 'write', 'full'] as const;
export type Sandbox = (typeof SANDBOXES)[number];

export const LOCAL_SERVERS = ['ollama', 'lmstudio'] as const;

/** The MCP tool through which a working agent sends notes. */
export const NOTE_TOOL = 'message_claude';

export type ReviewTarget =
  { readonly kind: 'uncommitted' } | { readonly kind: 'base' | 'commit'; readonly ref: string };

/** One headless turn, independent of the agent. Plain JSON. */
export interface Turn {
  readonly prompt: string;
  readonly sandbox: Sandbox;
  readonly model?: string;
  readonly effort?: string;
  readonly profile?: string;
  /** The program that serves a local model. */
  readonly local?: string;
  readonly search?: boolean;
  readonly fast?: boolean;
  readonly lean?: boolean;
  readonly autoReview?: boolean;
  /** Absolute paths. */
  readonly images: readonly string[];
  readonly addDirs: readonly string[];
  readonly schema?: JsonObject;
  readonly continues?: { readonly session: string; readonly fork: boolean };
  /** Runs the agent's built-in reviewer instead of the prompt. */
  readonly nativeReview?: ReviewTarget;
}

/** The resources that are allocated when the job is created. */
export interface TurnContext {
  readonly home: AgentHome;
  readonly cwd: string;
  /** Set when the job runs in `worktree`, a copy of `checkout`. */
  readonly copy?: CheckoutCopy;
  /** A private directory for files that are passed to the agent by path. */
  readonly jobDirectory: string;
  /** Starts the MCP server through which the agent can send notes. */
  readonly notesServer?: readonly string[];
}

export interface CheckoutCopy {
  readonly checkout: string;
  readonly worktree: string;
}

export interface Invocation {
  readonly args: readonly string[];
  /** The complete stdin. */
  readonly input: string;
  readonly env?: Environment;
}

export interface TokenUsage {
  /** Cached tokens included. */
  readonly inputTokens: number;
  readonly cachedInputTokens: number;
  readonly outputTokens: number;
}

export type TurnEvent =
  | { readonly type: 'session'; readonly id: string }
  /** A `notice` is a recoverable error, such as a reconnection. */
  | { readonly type: 'message' | 'reasoning' | 'notice'; readonly text: string }
  /** Included in the result, such as an option that the agent ignored. */
  | { readonly type: 'warning'; readonly text: string }
  /** A call that was reported as a `tool` and never ran. */
  | { readonly type: 'denied'; readonly name: string; readonly detail: string }
  | { readonly type: 'tool'; readonly name: string; readonly detail: string; readonly edits?: readonly string[] }
  | { readonly type: 'done'; readonly message?: string; readonly usage: TokenUsage }
  | { readonly type: 'failed'; readonly text: string; readonly limit: boolean };

/** How one agent runs a turn with no terminal. */
export interface Delegate {
  /** Whether a turn may set `nativeReview`. */
  readonly hasNativeReview: boolean;
  /** Set if another agent may run this one as a subagent: tells that agent's model when to. */
  readonly subagentSummary?: string;
  /** Throws if the agent rejects an option of `turn`, or would silently ignore it. */
  check(turn: Turn, home: AgentHome): void;
  buildInvocation(ctx: Context, turn: Turn, turnContext: TurnContext): Invocation;
  /** Creates a parser for one run's stdout lines. Call it before the run starts. */
  createReader(turn: Turn, home: AgentHome): (line: JsonObject) => TurnEvent[];
  /** Parses one line of stderr. */
  readError(line: string): TurnEvent[];
}
