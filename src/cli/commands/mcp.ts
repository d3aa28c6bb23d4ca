import { defineMessages } from '../../engine/platform/language.ts';
import type { Register } from '../main.ts';

const t = defineMessages(
  { description: 'serve the tools that find, read, link and hand off sessions' },
  { description: '提供查找、读取、关联和移交会话的 MCP 工具' },
);

export const register: Register = (program, ctx) => {
  program
    .command('mcp')
    .description(t.description)
    .action(async () => (await import('../mcp/server.ts')).serveMcp(ctx));
};
