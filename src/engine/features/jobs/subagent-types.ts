import { type AgentId, DELEGATED_VARIABLE } from '../../agents/agent.ts';
import { findAgentProgram } from '../../agents/program.ts';
import { listAgentsWith, loadCapability } from '../../agents/registry.ts';
import type { Context } from '../../platform/context.ts';
import { readDelegateSettings } from './settings.ts';

const MAX_NAME_LENGTH = 64;

const USAGE = `It sees only your prompt. It is read-only unless the prompt's first line is a header of flags, such as "--sandbox write --effort high"; others are --worktree, --search, --context (adds this conversation's digest), --schema NAME, --image FILE, --fast, --lean and --timeout SECONDS. A follow-up message continues the same thread.`;

export interface SubagentType {
  readonly name: string;
  readonly description: string;
  readonly model?: string;
}

/** The agent that runs subagents' turns. */
export function getSubagentRunner(): AgentId {
  const agent = listAgentsWith('jobs').find((id) => loadCapability(id, 'jobs').subagentSummary);
  if (!agent) throw new Error('No agent sets jobs.subagentSummary.');
  return agent;
}

/** The agent types that the mod offers: the runner as configured, and one for each of `subagent_models`. */
export function listSubagentTypes(ctx: Context): SubagentType[] {
  const agent = getSubagentRunner();
  if (ctx.env[DELEGATED_VARIABLE] || !findAgentProgram(ctx, agent)) return [];
  const modelTypes = readDelegateSettings(ctx).subagent_models.map((model) => ({
    name: `${agent}-${model.replace(/[^\w-]+/g, '-')}`.slice(0, MAX_NAME_LENGTH),
    description: `Like ccx:${agent}, on the model ${model}.`,
    model,
  }));
  return [{ name: agent, description: `${loadCapability(agent, 'jobs').subagentSummary} ${USAGE}` }, ...modelTypes];
}
