import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { type AgentHome, DEFAULT_ACCOUNT } from '../agent.ts';

export function getDefaultHome(ctx: Context): AgentHome {
  // Setting the variable to ~/.claude selects another login than leaving it unset, so it is passed on as found.
  const configured = ctx.env.CLAUDE_CONFIG_DIR || undefined;
  const dir = configured ? path.resolve(ctx.cwd, configured) : path.join(ctx.home, '.claude');
  return { agent: 'claude', account: DEFAULT_ACCOUNT, dir, env: { CLAUDE_CONFIG_DIR: configured } };
}

export function getCallingSessionId(ctx: Context): string | undefined {
  return ctx.env.CLAUDE_CODE_SESSION_ID || undefined;
}
