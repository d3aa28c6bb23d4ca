import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { type AgentHome, DEFAULT_ACCOUNT } from '../agent.ts';

export function getDefaultHome(ctx: Context): AgentHome {
  const configured = ctx.env.CODEX_HOME ? path.resolve(ctx.cwd, ctx.env.CODEX_HOME) : undefined;
  const dir = configured ?? path.join(ctx.home, '.codex');
  return { agent: 'codex', account: DEFAULT_ACCOUNT, dir, env: { CODEX_HOME: configured } };
}

export function getCallingSessionId(ctx: Context): string | undefined {
  return ctx.env.CODEX_THREAD_ID || undefined;
}
