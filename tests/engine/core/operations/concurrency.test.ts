import { expect, test } from 'vitest';
import { runOperation } from '../../../../src/engine/core/operations/apply.ts';
import { prepareOperation } from '../../../../src/engine/core/operations/prepare.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { planLink } from '../../../../src/engine/features/links/plan.ts';
import { planAddProvider } from '../../../../src/engine/features/providers/add.ts';
import { readOperationLog } from '../../../../src/engine/workflows/history/log.ts';
import { createChanges } from '../../../../src/ui/worker/changes.ts';
import { createHomeWithAgents } from '../../workflows/handoff/stub-agents.ts';

const URL = 'http://127.0.0.1:9/v1';
const ignoreProgress = () => {};
const createSession = (home, agent) =>
  findSession(home.ctx, agent, home.sample(agent).addRequest('Rename the column').addReply('Renamed').save().id);
const listStatuses = (home) => readOperationLog(home.ctx).operations.map(({ status }) => status);

test('concurrent handoffs create one partner, and every process reports it', async () => {
  const home = createHomeWithAgents();
  const { id } = createSession(home, 'claude');
  const results = await Promise.all(Array.from({ length: 4 }, () => home.json(['to', 'codex', id, '--no-open'])));
  const partners = (await home.json(['list'])).filter(({ agent }) => agent === 'codex');
  expect(partners).toHaveLength(1);
  expect(results.map(({ target }) => target.id)).toEqual(Array(4).fill(partners[0].id));
  expect(results.flatMap(({ operation }) => operation ?? [])).toEqual(['1']);
});

test('a handoff that is confirmed in the app after another process created the partner opens that partner', async () => {
  const home = createHomeWithAgents();
  const session = createSession(home, 'codex');
  const changes = createChanges(home.ctx);
  const { token } = await changes.prepareHandoff({ session, to: 'claude', full: false });
  const { target } = await home.json(['to', 'claude', session.id, '--no-open']);
  expect((await changes.apply(token, ignoreProgress)).target.session.id).toBe(target.id);
  expect(listStatuses(home)).toEqual(['done']);
});

test('two rollbacks that were planned together undo one operation', async () => {
  const home = createHomeWithAgents();
  for (const name of ['one', 'two']) await runOperation(home.ctx, () => planAddProvider(home.ctx, name, { url: URL }));
  const changes = createChanges(home.ctx);
  const { token } = await changes.plan({ kind: 'rollback' });
  await home.json(['rollback', '--yes']);
  await expect(changes.apply(token, ignoreProgress)).rejects.toThrow('Operation 2 is already undone');
  expect(listStatuses(home)).toEqual(['done', 'undone', 'done']);
});

test('a confirmed link is a no-op if it exists by then, and is rejected if it would end an unconfirmed link', async () => {
  const home = createHomeWithAgents();
  const [source, first, second] = ['claude', 'codex', 'codex'].map((agent) => createSession(home, agent));
  const prepareLink = (partner) => prepareOperation(home.ctx, () => planLink(home.ctx, source, partner));
  const [original, duplicate, conflicting] = await Promise.all([first, first, second].map(prepareLink));
  await original.apply();
  expect(await duplicate.apply()).toBeUndefined();
  await expect(conflicting.apply()).rejects.toThrow('out of date');
  expect(await home.json(['links'])).toMatchObject([{ codex: first.id }]);
});

test('a plan that is confirmed later is applied to the file as another program has left it', async () => {
  const home = createHomeWithAgents();
  let now = Date.now();
  const ctx = { ...home.ctx, now: () => now };
  const operation = await prepareOperation(ctx, () => planAddProvider(ctx, 'relay', { url: URL }));
  const config = home.write('.codex/config.toml', 'model = "later"\n');
  now += 300_000;
  await operation.apply();
  expect(home.read(config)).toMatch(/^model = "later"\n\n\[model_providers\.relay\]/);
});

test('concurrent edits of one file all take effect', async () => {
  const home = createHomeWithAgents();
  const names = ['one', 'two', 'three'];
  await Promise.all(names.map((name) => home.json(['provider', 'add', name, '--url', URL, '--model', name, '--yes'])));
  for (const name of names) expect(home.read('.codex/config.toml')).toContain(`[model_providers.${name}]`);
});
