import type { AgentDescriptor } from '../descriptor.ts';
import { claudeAdapter } from './adapter.ts';
import { getCallingSessionId, getDefaultHome } from './environment.ts';
import { claudeHook } from './hook.ts';

declare module '../agent.ts' {
  interface RegisteredAgents {
    readonly claude: true;
  }
}

export const claude: AgentDescriptor = {
  id: 'claude',
  label: 'Claude Code',
  shortLabel: 'Claude',
  color: 166,
  aliases: ['cc'],
  homeVariables: ['CLAUDE_CONFIG_DIR'],
  sessionVariables: [
    'CLAUDECODE',
    'CLAUDE_CODE_CHILD_SESSION',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'CLAUDE_CODE_MESSAGING_SOCKET',
    'CLAUDE_CODE_SSE_PORT',
    'CLAUDE_PID',
    'CLAUDE_PROJECT_DIR',
    'CLAUDE_PLUGIN_ROOT',
    'CLAUDE_PLUGIN_DATA',
  ],
  historyDirectory: 'projects',
  getDefaultHome,
  getCallingSessionId,
  hook: claudeHook,
  adapter: claudeAdapter,
};
