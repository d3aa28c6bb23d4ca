import { asArray, asNumber, asObject, asString, type JsonObject } from '../../platform/json.ts';
import { defineMessages } from '../../platform/language.ts';
import type { TokenUsage, Turn, TurnEvent } from '../delegate.ts';

const t = defineMessages(
  {
    notFast: 'Claude Code did not turn on fast mode; the model or the plan may not have it.',
    noAutoMode: 'Claude Code did not enter auto mode, so no step was reviewed; the model or the plan may not have it.',
    noShellSandbox:
      "Claude Code's shell sandbox could not start (on Linux it needs a working bubblewrap and socat), so the job could run no commands.",
  },
  {
    notFast: 'Claude Code 未开启快速模式；该模型或套餐可能不支持。',
    noAutoMode: 'Claude Code 未进入 auto 模式，因此没有任何步骤经过审查；该模型或套餐可能不支持。',
    noShellSandbox:
      'Claude Code 的 shell 沙箱未能启动（在 Linux 上需要 bubblewrap 和 socat），因此该任务无法运行任何命令。',
  },
);

const DETAIL_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'query', 'url', 'description', 'skill'];
const EDIT_TOOLS = new Set(['Edit', 'Write', 'NotebookEdit']);

interface Call {
  readonly name: string;
  readonly detail: string;
}

/** Reads the lines of one `claude --print --output-format stream-json` run. */
export function readPrintEvents(turn: Turn): (line: JsonObject) => TurnEvent[] {
  const calls = new Map<unknown, Call>();
  let limit = false;

  const readBlock = (block: JsonObject, bySubagent: boolean): TurnEvent[] => {
    if (block.type === 'text' && !bySubagent) return [{ type: 'message', text: asString(block.text) ?? '' }];
    if (block.type === 'thinking') return [{ type: 'reasoning', text: asString(block.thinking) ?? '' }];
    // Claude returns a reply that follows a schema through the StructuredOutput tool.
    if (block.type !== 'tool_use' || block.name === 'StructuredOutput') return [];
    const call = describeCall(block.name, block.input);
    calls.set(block.id, call);
    return [{ type: 'tool', ...call, edits: EDIT_TOOLS.has(call.name) ? [call.detail] : undefined }];
  };
  const buildDeniedEvents = (id: unknown): TurnEvent[] => {
    const call = calls.get(id);
    calls.delete(id);
    return call ? [{ type: 'denied', ...call }] : [];
  };

  return (line) => {
    const blocks = asArray(asObject(line.message).content).map(asObject);
    switch (line.type) {
      case 'system':
        if (line.subtype === 'init') return buildInitEvents(line, turn);
        if (line.subtype !== 'api_retry') return [];
        return [
          { type: 'notice', text: `API ${line.error_status ?? line.error} (${line.attempt}/${line.max_retries})` },
        ];
      case 'rate_limit_event':
        limit = asObject(line.rate_limit_info).status === 'rejected';
        return [];
      case 'assistant':
        // An API error comes as a reply, and again in the result.
        return line.error ? [] : blocks.flatMap((block) => readBlock(block, Boolean(line.parent_tool_use_id)));
      case 'user':
        // With an installed bubblewrap that cannot run, only each command's result says so.
        if (blocks.some((block) => block.is_error && String(block.content).includes("The sandbox couldn't start"))) {
          return [{ type: 'warning', text: t.noShellSandbox }];
        }
        return blocks
          .filter((block) => block.is_error && String(block.content).includes('No such tool available'))
          .flatMap((block) => buildDeniedEvents(block.tool_use_id));
      case 'result':
        return [
          ...asArray(line.permission_denials).flatMap((denial) => buildDeniedEvents(asObject(denial).tool_use_id)),
          buildResultEvent(line, limit),
        ];
      default:
        return [];
    }
  };
}

/** Claude Code continues without an unavailable feature, and reports that only on stderr. */
export function readPrintError(line: string): TurnEvent[] {
  if (line.includes('Sandbox disabled')) return [{ type: 'warning', text: t.noShellSandbox }];
  const text = /^Warning: (.*)/.exec(line)?.[1];
  return text ? [{ type: 'warning', text }] : [];
}

function buildInitEvents(init: JsonObject, { fast, autoReview }: Turn): TurnEvent[] {
  const events: TurnEvent[] = typeof init.session_id === 'string' ? [{ type: 'session', id: init.session_id }] : [];
  if (fast && init.fast_mode_state !== 'on') events.push({ type: 'warning', text: t.notFast });
  if (autoReview && init.permissionMode !== 'auto') events.push({ type: 'warning', text: t.noAutoMode });
  return events;
}

function buildResultEvent(result: JsonObject, limit: boolean): TurnEvent {
  const text = asString(result.result);
  if (result.is_error || result.subtype !== 'success') {
    return { type: 'failed', text: text || asArray(result.errors).join(' ') || String(result.subtype), limit };
  }
  const message = result.structured_output === undefined ? text : JSON.stringify(result.structured_output);
  return { type: 'done', message, usage: readUsage(asObject(result.usage)) };
}

function readUsage(usage: JsonObject): TokenUsage {
  const getTokenCount = (name: string): number => asNumber(usage[`${name}_tokens`]) ?? 0;
  return {
    inputTokens: getTokenCount('input') + getTokenCount('cache_creation_input') + getTokenCount('cache_read_input'),
    cachedInputTokens: getTokenCount('cache_read_input'),
    outputTokens: getTokenCount('output'),
  };
}

function describeCall(name: unknown, input: unknown): Call {
  const detail = DETAIL_FIELDS.map((field) => asString(asObject(input)[field])).find(Boolean);
  return { name: String(name), detail: detail ?? '' };
}
