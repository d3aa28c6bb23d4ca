import type { Context } from '../platform/context.ts';

/** How an MCP server identifies the calling session. An id in the request takes precedence over an inherited one. */
export interface McpClient {
  /** From a request's `_meta`. */
  getRequestSessionId?(meta: unknown): string | undefined;
  /** From the agent process that started the server. */
  getParentSessionId?(ctx: Context, parentPid: number): string | undefined;
}
