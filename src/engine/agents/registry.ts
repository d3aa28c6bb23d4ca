import { existsSync } from 'node:fs';
import type { Context } from '../platform/context.ts';
import { UserError } from '../platform/errors.ts';
import { findProgram } from '../platform/programs.ts';
import type { Capabilities, CapabilityName } from './adapter.ts';
import type { AgentId } from './agent.ts';
import { claude } from './claude/descriptor.ts';
import { codex } from './codex/descriptor.ts';
import type { AgentDescriptor } from './descriptor.ts';
import { t } from './messages.ts';

/** In order of preference. */
export const AGENTS: readonly AgentDescriptor[] = [claude, codex];

export const AGENT_IDS: readonly AgentId[] = AGENTS.map(({ id }) => id);

/** The agent of a command that names none. */
export const DEFAULT_AGENT_ID = AGENT_IDS[0] as AgentId;

/** Looks up an agent by id or alias. */
export function findAgent(name: string): AgentDescriptor | undefined {
  return AGENTS.find(({ id, aliases }) => id === name || aliases.includes(name));
}

export function getAgent(name: string): AgentDescriptor {
  const agent = findAgent(name);
  if (!agent) throw new UserError(t.unknownAgent(name), t.knownAgents(AGENT_IDS.join(', ')));
  return agent;
}

/** Stored files may name an agent that this version does not know; its id is its label. */
export function getAgentLabel(id: string): string {
  return findAgent(id)?.label ?? id;
}

/** For help text: the ids of the agents that have `capability`, joined by `separator`. */
export function formatAgentIds(capability: CapabilityName, separator: string): string {
  return listAgentsWith(capability).join(separator);
}

export function formatAgentLabels(capability: CapabilityName, separator: string): string {
  return listAgentsWith(capability).map(getAgentLabel).join(separator);
}

/** The agents whose default home or executable exists. Loads no capability. */
export function listPresentAgents(ctx: Context): AgentDescriptor[] {
  return AGENTS.filter((agent) => existsSync(agent.getDefaultHome(ctx).dir) || findProgram(ctx, agent.id));
}

/** Does not load the capability. */
export function hasCapability(id: string, name: CapabilityName): boolean {
  return findAgent(id)?.adapter[name] !== undefined;
}

/** The ids of the agents that have all of `names`. Loads no capability. */
export function listAgentsWith(...names: CapabilityName[]): AgentId[] {
  return AGENT_IDS.filter((id) => names.every((name) => hasCapability(id, name)));
}

/** Loads a capability, or returns undefined if the agent lacks it. */
export function findCapability<Name extends CapabilityName>(id: string, name: Name): Capabilities[Name] | undefined {
  return findAgent(id)?.adapter[name]?.() as Capabilities[Name] | undefined;
}

/** `name` must be a string literal at the call site: the build reads it to decide what each bundle contains. */
export function loadCapability<Name extends CapabilityName>(id: string, name: Name): Capabilities[Name] {
  const capability = findCapability(id, name);
  if (capability) return capability;
  const labels = formatAgentLabels(name, ', ');
  throw new UserError(t.notSupported(t.capabilities[name], getAgent(id).label), t.supportedAgents(labels));
}

/** The target of a handoff from an unlinked session: the first other agent with a `writer`, preferring present ones. */
export function getDefaultTarget(ctx: Context, sourceId: string): AgentId {
  const target = [...listPresentAgents(ctx), ...AGENTS].find(({ id, adapter }) => id !== sourceId && adapter.writer);
  if (!target) throw new Error(`No agent other than "${sourceId}" has the writer capability.`);
  return target.id;
}
