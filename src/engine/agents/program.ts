import path from 'node:path';
import { getConfigPath } from '../platform/config.ts';
import type { Context, Environment } from '../platform/context.ts';
import { UserError } from '../platform/errors.ts';
import { ignoreErrors } from '../platform/files.ts';
import { expandTilde } from '../platform/paths.ts';
import { findProgram, isExecutable } from '../platform/programs.ts';
import type { AgentHome, AgentId, AgentRuntime } from './agent.ts';
import { readLaunchSettings } from './launch-settings.ts';
import { t } from './messages.ts';
import { AGENTS, findCapability, getAgentLabel, loadCapability } from './registry.ts';

export function findAgentProgram(ctx: Context, agent: AgentId): string | undefined {
  // An invalid config.toml is reported when the program is required.
  const configured = ignoreErrors(() => readConfiguredProgram(ctx, agent));
  if (configured?.includes('/')) return [path.resolve(ctx.home, expandTilde(ctx, configured))].find(isExecutable);
  // Timers and menu-bar apps start with a short PATH, and Claude's installer puts its CLI here.
  const installed = findProgram(ctx, configured ?? agent, [path.join(ctx.home, '.local', 'bin')]);
  if (configured) return installed;
  return installed ?? findCapability(agent, 'launcher')?.listBundledPrograms(ctx).find(isExecutable);
}

export function requireAgentProgram(ctx: Context, agent: AgentId): string {
  const configured = readConfiguredProgram(ctx, agent);
  const program = findAgentProgram(ctx, agent);
  if (program) return program;
  if (configured) {
    throw new UserError(t.programNotFound(`launch.${agent}_program`, configured), t.programHint(getConfigPath(ctx)));
  }
  throw new UserError(
    t.notInstalled(getAgentLabel(agent)),
    t.install(loadCapability(agent, 'launcher').installCommand),
  );
}

/** The program name or path that config.toml sets for `agent`. */
export function readConfiguredProgram(ctx: Context, agent: AgentId): string | undefined {
  return readLaunchSettings(ctx)[`${agent}_program`] || undefined;
}

/** The variables to set or unset to start an agent on `home`, detached from the calling session. */
export function getAgentEnvOverrides(home: AgentHome): Environment {
  const sessionVariables = AGENTS.flatMap((agent) => agent.sessionVariables);
  return { ...Object.fromEntries(sessionVariables.map((name) => [name, undefined])), ...home.env };
}

/** The complete environment for starting an agent on `home`. */
export function getAgentEnvironment(ctx: Context, home: AgentHome): Environment {
  const merged = Object.entries({ ...ctx.env, ...getAgentEnvOverrides(home) });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

export function createRuntime(ctx: Context, home: AgentHome): AgentRuntime {
  return {
    ...home,
    getProgram: () => requireAgentProgram(ctx, home.agent),
    processEnv: getAgentEnvironment(ctx, home),
  };
}

/** The variables that a tab or a timer needs to find the same programs and data as this process. None is a secret. */
export function listForwardedVariables(): string[] {
  return ['PATH', 'CCX_HOME', 'CCX_LANG', ...AGENTS.flatMap((agent) => agent.homeVariables)];
}

/** The environment of a program that no shell starts. */
export function getServiceEnvironment(ctx: Context): [name: string, value: string][] {
  return [...listForwardedVariables(), 'LANG'].flatMap((name): [string, string][] =>
    ctx.env[name] ? [[name, ctx.env[name]]] : [],
  );
}
