import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { addTurnEvent, createTurnSummary } from '../../../../src/engine/features/jobs/turn-summary.ts';
import { hasReference, referenceDir } from '../../../support/reference.ts';

function summarizeLines(agent, lines) {
  const read = loadCapability(agent, 'jobs').createReader({});
  const summary = createTurnSummary();
  for (const event of lines.flatMap((line) => read(line))) addTurnEvent(summary, event);
  return summary;
}

const summarizeRecording = (agent, name) => {
  const text = readFileSync(path.join(referenceDir, 'recordings', agent, 'cli', `${name}.jsonl`), 'utf8');
  return summarizeLines(agent, JSON.parse(`[${text.trim().split('\n')}]`));
};

test.skipIf(!hasReference)('reads recorded runs, counting each call once', () => {
  const { message, tools, finalEvent } = summarizeRecording('codex', 'exec-events');
  expect(message).toBe('Added greet.js. The test is still to do.');
  expect(Object.fromEntries(tools)).toEqual({ shell: 2, apply_patch: 1, update_plan: 1 });
  expect(finalEvent.usage).toEqual({ inputTokens: 6000, cachedInputTokens: 1000, outputTokens: 400 });
  expect(summarizeRecording('claude', 'stream-ok').finalEvent.usage).toEqual({
    inputTokens: 14_762,
    cachedInputTokens: 13_950,
    outputTokens: 40,
  });
  expect(summarizeRecording('codex', 'exec-events-usage-limit').finalEvent).toMatchObject({
    type: 'failed',
    limit: true,
  });
  expect(summarizeRecording('claude', 'stream-limit').finalEvent).toMatchObject({ type: 'failed', limit: true });
});

test.each(['claude', 'codex'])("%s's reader accepts fields of any type", async (agent) => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const buildValueArbitrary = (...words) => fc.oneof(fc.constantFrom(...words), any);
  const buildRecordArbitrary = (type, names, extraFields = {}) =>
    fc.record(
      { type, ...Object.fromEntries(names.split(' ').map((name) => [name, any])), ...extraFields },
      { requiredKeys: ['type'] },
    );
  const part = buildRecordArbitrary(
    buildValueArbitrary(
      'agent_message',
      'command_execution',
      'file_change',
      'todo_list',
      'mcp_tool_call',
      'text',
      'tool_use',
    ),
    'id text command changes items name input content is_error',
  );
  const line = buildRecordArbitrary(
    buildValueArbitrary(
      'item.started',
      'item.completed',
      'turn.completed',
      'turn.failed',
      'assistant',
      'user',
      'result',
      'system',
    ),
    'usage result errors permission_denials',
    {
      item: part,
      subtype: buildValueArbitrary('init', 'success', 'api_retry'),
      message: fc.record({ content: fc.array(part) }),
    },
  );
  await fc.assert(
    fc.property(
      fc.array(line),
      (lines) => typeof summarizeLines(agent, JSON.parse(JSON.stringify(lines))).message === 'string',
    ),
    { seed: 7, numRuns: 60 },
  );
});
