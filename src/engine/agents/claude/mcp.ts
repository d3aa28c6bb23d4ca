import type { Context } from '../../platform/context.ts';
import { asString } from '../../platform/json.ts';
import type { McpClient } from '../mcp.ts';
import { getCallingSessionId, getDefaultHome } from './environment.ts';
import { readProcessRecord } from './live.ts';

export const claudeMcpClient: McpClient = { getParentSessionId };

/** The session of the Claude that started an MCP server. The server's own variable goes stale at `/clear`. */
function getParentSessionId(ctx: Context, parentPid: number): string | undefined {
  const { dir } = getDefaultHome(ctx);
  const atStart = getCallingSessionId(ctx);
  return atStart && (asString(readProcessRecord(dir, parentPid).sessionId) ?? atStart);
}
