import type { AgentDescriptor } from '../descriptor.ts';
import { codexAdapter } from './adapter.ts';
import { getCallingSessionId, getDefaultHome } from './environment.ts';
import { codexHook } from './hook.ts';

declare module '../agent.ts' {
  interface RegisteredAgents {
    readonly codex: true;
  }
}

export const codex: AgentDescriptor = {
  id: 'codex',
  label: 'Codex',
  shortLabel: 'Codex',
  color: 32,
  aliases: [],
  homeVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
  sessionVariables: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID', 'CODEX_CI', 'PLUGIN_ROOT', 'PLUGIN_DATA'],
  historyDirectory: 'sessions',
  getDefaultHome,
  getCallingSessionId,
  hook: codexHook,
  adapter: codexAdapter,
};
