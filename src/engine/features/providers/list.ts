import { BUILT_IN_PROVIDERS, getConfiguredProvider, readCodexConfig, readProfiles } from '../../agents/codex/config.ts';
import { getActiveHome } from '../../core/homes/homes.ts';
import type { Context } from '../../platform/context.ts';
import { asObject, asString, type JsonObject } from '../../platform/json.ts';
import { redact } from '../../platform/redact.ts';
import { readModelChoices } from './models.ts';

/** A provider or profile that `ccx provider switch` accepts. */
export interface Provider {
  readonly name: string;
  readonly label: string;
  readonly kind: 'built-in' | 'configured' | 'profile' | 'old-profile';
  /** The id that it selects: its own name, unless it is a profile. */
  readonly provider: string;
  readonly current: boolean;
  readonly baseUrl?: string;
  readonly keyVariable?: string;
  /** The model that a switch would set, if known. */
  readonly model?: string;
}

/** Providers first, then profiles. Reads only the config. */
export function listProviders(ctx: Context): Provider[] {
  const { dir } = getActiveHome(ctx, 'codex');
  const config = readCodexConfig(dir);
  const current = getConfiguredProvider(config);
  const tables = asObject(config.model_providers);
  const choices = readModelChoices(ctx);
  const describe = (name: string, overrides: JsonObject = {}): Provider => {
    const table = { ...asObject(tables[name]), ...asObject(asObject(overrides.model_providers)[name]) };
    const builtIn = Object.hasOwn(BUILT_IN_PROVIDERS, name);
    const url = asString(name === 'openai' ? (overrides.openai_base_url ?? config.openai_base_url) : table.base_url);
    const storedChoice = choices.find(({ provider, implicit }) => provider === name && !implicit);
    return {
      name,
      label: (builtIn ? BUILT_IN_PROVIDERS[name] : asString(table.name)) ?? name,
      kind: builtIn ? 'built-in' : 'configured',
      provider: name,
      current: name === current,
      baseUrl: url && redact(url.replace(/\?.*/s, '')),
      keyVariable: asString(table.env_key) && redact(String(table.env_key)),
      model: name === current ? asString(config.model) : storedChoice?.model,
    };
  };
  const profiles = readProfiles(dir, config).map(({ name, old, settings }): Provider => {
    const selected = describe(asString(settings.model_provider) ?? current, settings);
    const model = asString(settings.model) ?? selected.model;
    return { ...selected, name, kind: old ? 'old-profile' : 'profile', current: false, model };
  });
  return [
    ...[...new Set([...Object.keys(BUILT_IN_PROVIDERS), ...Object.keys(tables)])].map((name) => describe(name)),
    ...profiles,
  ];
}
