// Claude Code loads one module per plugin.
import { register as registerCodexSubagent } from './codex-subagent.mjs';
import { register as registerLastMessage } from './last-message.mjs';

export function register(on) {
  registerCodexSubagent(on);
  registerLastMessage(on);
}
