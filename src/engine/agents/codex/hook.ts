import { asString } from '../../platform/json.ts';
import type { HookCall, HookProtocol } from '../hook.ts';

const HANDOFF_SKILL = /^\s*\$(?:ccx:)?to-claude(?:\s+(.*))?$/s;

export const codexHook: HookProtocol = {
  parse(payload): HookCall | undefined {
    const session = asString(payload.session_id);
    const event = asString(payload.hook_event_name) ?? 'UserPromptSubmit';
    // After a compaction, SessionStart comes only together with the next prompt, whose hook injects the recap.
    if (!session || payload.agent_id || event !== 'UserPromptSubmit') return undefined;
    const transcript = asString(payload.transcript_path);
    const skill = HANDOFF_SKILL.exec(asString(payload.prompt) ?? '');
    return {
      session,
      transcript,
      cwd: asString(payload.cwd),
      event,
      command: skill ? { name: 'hand-off', argument: skill[1]?.trim() ?? '' } : undefined,
      mayBeSuccessor: transcript !== undefined,
    };
  },
  parsePermissionRequest: (payload) =>
    payload.hook_event_name === 'PermissionRequest' ? asString(payload.agent_id ?? payload.session_id) : undefined,
  mayRunInDaemon: true,
  limit: 10_000,
  measure: (context) => Buffer.byteLength(context),
};
