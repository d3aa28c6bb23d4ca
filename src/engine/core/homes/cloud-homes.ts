import type { AgentHome, AgentId } from '../../agents/agent.ts';
import { AGENT_IDS } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { getDataPath, isInside } from '../../platform/paths.ts';

/** Copies of cloud sessions use the agent's layout, in a directory that the agent does not read. */
export function getCloudCopyHome(ctx: Context, agent: AgentId): AgentHome {
  return { agent, account: 'cloud', dir: getDataPath(ctx, 'cloud', agent), env: {} };
}

export function listCloudCopyHomes(ctx: Context): AgentHome[] {
  return AGENT_IDS.map((agent) => getCloudCopyHome(ctx, agent));
}

export function isCloudCopy(ctx: Context, transcript: string): boolean {
  return isInside(transcript, getDataPath(ctx, 'cloud'));
}

/** The file that records a copy's origin. Its mtime is the time of the last refresh attempt. */
export function getOriginPath(ctx: Context, copyId: string): string {
  return getDataPath(ctx, 'cloud', `${copyId}.json`);
}
