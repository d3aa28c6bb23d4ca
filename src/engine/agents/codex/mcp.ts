import { asObject, asString } from '../../platform/json.ts';
import type { McpClient } from '../mcp.ts';

export const codexMcpClient: McpClient = { getRequestSessionId: (meta) => asString(asObject(meta).threadId) };
