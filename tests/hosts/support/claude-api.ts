import { randomUUID } from 'node:crypto';

const WEEK_LATER_S = 4 * 86_400;

/** Anthropic's Messages API, as far as Claude Code needs it. */
export const claudeApi = {
  agent: 'claude',
  route: '/v1/messages',
  conversation: (body) => body.messages,
  isFromModel: (message) => message.role === 'assistant',
  asksForTitle: (body) => Boolean(body.output_config?.format?.schema?.properties?.title) && !body.tools?.length,
  limitError: () => ({ type: 'error', error: { type: 'rate_limit_error', message: 'Usage limit reached.' } }),

  usageHeaders({ fiveHour, week, resetsAt }, isExhausted) {
    const reset = Math.floor(resetsAt / 1000);
    const status = isExhausted ? 'rejected' : 'allowed';
    const fields = {
      status,
      reset,
      'representative-claim': 'five_hour',
      '5h-status': status,
      '5h-utilization': fiveHour / 100,
      '5h-reset': reset,
      '7d-status': 'allowed',
      '7d-utilization': week / 100,
      '7d-reset': reset + WEEK_LATER_S,
    };
    return Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
    );
  },

  events({ text, shell, tool, inputTokens = 100 }, body) {
    const call = shell === undefined ? tool : { name: 'Bash', input: { command: shell } };
    const blocks = [
      text !== undefined && [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ],
      call && [
        { type: 'tool_use', id: createId('toolu'), name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ],
    ].filter(Boolean);
    const usage = { input_tokens: inputTokens, output_tokens: 10 };
    const message = { id: createId('msg'), type: 'message', role: 'assistant', model: body.model, content: [], usage };
    return [
      { type: 'message_start', message },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

function createId(prefix) {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}
