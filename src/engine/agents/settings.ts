import { type Setting, setting } from '../platform/config.ts';
import type { AgentId } from './agent.ts';
import { AGENT_IDS } from './registry.ts';

/** An optional text setting named `${id}_${suffix}` for each agent and suffix. */
export function defineAgentSettings<Suffix extends string>(
  ...suffixes: Suffix[]
): Record<`${AgentId}_${Suffix}`, Setting<string | undefined>> {
  return Object.fromEntries(
    AGENT_IDS.flatMap((id) => suffixes.map((suffix) => [`${id}_${suffix}`, setting.text()])),
  ) as ReturnType<typeof defineAgentSettings<Suffix>>;
}
