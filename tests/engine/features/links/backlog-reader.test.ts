import { expect, test } from 'vitest';
import { createBacklogReader } from '../../../../src/engine/features/links/backlog-reader.ts';
import { createLinkedPair, readBacklogs } from './pair.ts';

test('the backlog equals a full read after each change, and appended turns reuse the previous events', async () => {
  const { ctx, claude, link, runTurn } = await createLinkedPair();
  const readBacklog = createBacklogReader(ctx);
  const expectTurnCount = (turnCount) => {
    const backlogs = readBacklogs(ctx, link(), readBacklog);
    expect(JSON.stringify(backlogs)).toBe(JSON.stringify(readBacklogs(ctx, link())));
    expect(backlogs.toCodex.turns).toBe(turnCount);
    return backlogs.toCodex.events[0];
  };

  const firstEvent = expectTurnCount(1);
  claude.addRequest('second').addReply('Done').save();
  expect(expectTurnCount(2)).toBe(firstEvent);
  claude.rewindTurns(1).addRequest('second, retyped').addCommand('make').save();
  expectTurnCount(2);
  runTurn('codex', 'go on');
  expectTurnCount(0);
  claude.rewindTurns(1).addRequest('third').addReply('Done').save();
  expectTurnCount(1);
  expect(readBacklogs(ctx, link(), readBacklog).toCodex.rewound).toEqual(['second, retyped']);
});
