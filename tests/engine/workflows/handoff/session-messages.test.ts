import path from 'node:path';
import { expect, test } from 'vitest';
import { readSession } from '../../../../src/engine/core/sessions/read.ts';
import { V1_DIRECTORY } from '../../../support/v1-home.ts';
import { createHomeWithAgents } from './stub-agents.ts';

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('a session from %s shows the dialogue, ends on a summary, and is read back with its status', async (from, to) => {
  const home = createHomeWithAgents();
  const source = home
    .sample(from)
    .addRequest('Rename the cart module')
    .addReply('Renamed.')
    .addRequest('Validate coupon codes')
    .addEdit('src/coupon.ts', 'a', 'b')
    .addCommand('npm test', '1 failed', 1)
    .addReply('One test fails.')
    .save();
  const { target } = await home.json(['to', to]);

  const { events } = readSession({ agent: to, path: target.path });
  const shownTexts = events.filter(({ type }) => type !== 'relay').map(({ text }) => text);
  expect(shownTexts.slice(0, -1)).toEqual([
    'Rename the cart module',
    'Renamed.',
    'Validate coupon codes',
    'One test fails.',
  ]);
  expect(shownTexts.at(-1)).toMatch(
    new RegExp(
      `Task:\\S* Validate coupon codes\\n.*State:.*\\n.*Open:\\S* \`npm test\` failed in turn 2\\n.*ccx show ${source.id}`,
    ),
  );
  const { status, text } = await home.json(['to', from, target.id, '--print']);
  expect(status).toEqual({
    task: { text: 'Validate coupon codes', turn: 2 },
    failures: [{ command: 'npm test', turn: 2 }],
  });
  expect(text).toContain('✎ `src/coupon.ts`');
});

test('a handoff that version 0.1.0 wrote is read back with its requests, steps and status', async () => {
  const transcript = path.join(V1_DIRECTORY, 'handoff-with-steps.jsonl');
  const { status, text } = await createHomeWithAgents().json(['to', 'codex', transcript, '--print']);
  expect(status).toEqual({
    task: { text: 'Validate coupon codes', turn: 2 },
    failures: [{ command: 'npm test', turn: 2 }],
  });
  expect(text).toMatch(
    /User:\*\*\n> Sort the catalog. Never rename a product.[\s\S]*✎ `src\/coupon.ts`[\s\S]*One test fails/,
  );
});
