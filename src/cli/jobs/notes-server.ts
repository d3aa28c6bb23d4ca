import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { NOTE_TOOL } from '../../engine/agents/delegate.ts';
import { appendLog, MAX_ENTRY_LENGTH } from '../../engine/features/jobs/log.ts';
import type { Context } from '../../engine/platform/context.ts';
import { version } from '../../engine/platform/install.ts';

const MAX_NOTES = 20;

/** The MCP server through which Codex, as a subagent, writes to Claude. Notes are delivered through the job's log. */
export async function serveNotes(ctx: Context, id: string): Promise<void> {
  const server = new McpServer({ name: 'ccx-notes', version });
  let remainingCount = MAX_NOTES;
  server.registerTool(
    NOTE_TOOL,
    {
      description: `Send Claude, who gave you this task, a note while you keep working: an early finding, a blocker or a change of plan. No reply comes. At most ${MAX_NOTES} notes; your final message reaches Claude anyway.`,
      inputSchema: z.object({ message: z.string().trim().min(1).max(MAX_ENTRY_LENGTH) }),
    },
    ({ message }) => {
      if (remainingCount === 0) {
        return {
          isError: true,
          content: [{ type: 'text', text: 'No notes are left. Put this in your final message.' }],
        };
      }
      appendLog(ctx, id, 'note', message);
      remainingCount -= 1;
      return { content: [{ type: 'text', text: `Sent. ${remainingCount} left.` }] };
    },
  );
  await server.connect(new StdioServerTransport());
}
