import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildResumeLaunch } from '../../../../src/engine/core/launch/launch.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { readNotes } from '../../../../src/engine/features/links/notes.ts';
import { findLink } from '../../../../src/engine/features/links/store.ts';
import { executeHandoff } from '../../../../src/engine/workflows/handoff/execute.ts';
import { planHandoff } from '../../../../src/engine/workflows/handoff/plan.ts';
import { createHomeWithAgents } from './stub-agents.ts';

async function runHandoff(ctx, source, options) {
  return (await executeHandoff(ctx, await planHandoff(ctx, source, options), { open: 'none' })).plan.target;
}

test('the target of a read-only source opens read-only until it has run a turn', async () => {
  const home = createHomeWithAgents();
  const { ctx } = home;
  const { id, path } = home.sample('codex').addRequest('Audit the schema').addReply('Audited').save();
  appendFileSync(
    path,
    `${JSON.stringify({ type: 'turn_context', payload: { sandbox_policy: { type: 'read-only' } } })}\n`,
  );
  const target = await runHandoff(ctx, findSession(ctx, 'codex', id), { to: 'claude' });
  const getCommand = () => buildResumeLaunch(ctx, findSession(ctx, 'claude', target.id)).argv.join(' ');
  expect(getCommand()).toMatch(/--permission-mode.plan/);
  expect((await home.ccx(['run', '--resume', target.id, '--dry-run'])).stdout).toMatch(/--permission-mode.plan/);
  const bypassFlag = '--dangerously-skip-permissions';
  const overridden = await home.ccx(['run', '--resume', target.id, '--dry-run', '--json', '--', bypassFlag]);
  expect(JSON.parse(overridden.stdout).command.filter((word) => word.includes('permission'))).toEqual([bypassFlag]);

  const parentUuid = readFileSync(target.path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .findLast(({ uuid }) => uuid).uuid;
  const message = { role: 'user', content: 'Now fix it' };
  appendFileSync(
    target.path,
    `${JSON.stringify({ type: 'user', uuid: 'u1', parentUuid, permissionMode: 'default', message })}\n`,
  );
  expect(getCommand()).toMatch(new RegExp(`${target.id}$`));
});

test('a rollback removes the note for an existing partner and keeps the link', async () => {
  const home = createHomeWithAgents();
  const { ctx } = home;
  const source = findSession(
    ctx,
    'codex',
    home.sample('codex').addRequest('Add the index').addReply('Added').save().id,
  );
  const target = await runHandoff(ctx, source, { to: 'claude' });
  await runHandoff(ctx, source, { to: 'claude', note: 'Check the migration' });
  expect(readNotes(ctx, target.id)).toMatchObject([{ text: expect.stringContaining('Check the migration') }]);
  await home.ccx(['rollback', '--yes']);
  expect(readNotes(ctx, target.id)).toEqual([]);
  expect(findLink(ctx, source).sessions.map(({ id }) => id)).toContain(target.id);
});
