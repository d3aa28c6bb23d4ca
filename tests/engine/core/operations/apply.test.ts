import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { buildFileSteps } from '../../../../src/engine/core/operations/file-step.ts';
import { beginManifest } from '../../../../src/engine/core/operations/journal.ts';
import { describeEdit, revertEdit } from '../../../../src/engine/core/operations/text-edit.ts';
import { buildIrreversibleStep } from '../../../../src/engine/workflows/install/setup/irreversible-step.ts';
import { makeHome } from '../../../support/home.ts';

const editPlan = (file, text) => ({ kind: 'edit', summary: 'Edit', steps: buildFileSteps('Write it', file, text) });
const listStatuses = async (home) => JSON.parse((await home.ccx(['log', '--json'])).stdout).map(({ status }) => status);

test('reverting an edit restores the exact text', async () => {
  const text = fc.array(fc.constantFrom('a', 'b', '\n', '\r\n', '\ufeff', '额', '😀')).map((parts) => parts.join(''));
  const maybeText = fc.option(text, { nil: undefined });
  await fc.assert(
    fc.property(maybeText, maybeText, (before, after) => revertEdit(describeEdit(before, after), after) === before),
    { seed: 1, numRuns: 500 },
  );
});

test('a rollback is exact, keeps symlink and mode, and can itself be rolled back', async () => {
  const home = makeHome();
  const real = home.write('dotfiles/settings', 'private line\r\nold\r\n');
  chmodSync(real, 0o640);
  const link = path.join(home.dir, 'settings');
  symlinkSync(real, link);
  await applyPlan(home.ctx, editPlan(link, 'private line\r\nnew\r\n'));
  expect(home.read('.ccx/ccx-data/operations/1.json')).not.toContain('private line');

  expect((await home.ccx(['rollback', '--yes'])).exitCode).toBe(0);
  expect(home.read(real)).toBe('private line\r\nold\r\n');
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o640);
  expect((await home.ccx(['rollback', '--yes'])).stderr).toContain('nothing to roll back');

  await home.ccx(['rollback', '2', '--yes']);
  expect(home.read(real)).toContain('new');
  expect(await listStatuses(home)).toEqual(['done', 'undone', 'done']);
});

test('a rollback requires confirmation, and preserves a file that was modified later', async () => {
  const home = makeHome();
  const file = path.join(home.dir, 'created');
  await applyPlan(home.ctx, editPlan(file, 'ours'));
  expect(await home.ccx(['rollback'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--yes') });
  home.write(file, 'theirs');
  expect((await home.ccx(['rollback', '--yes'])).stdout).toContain('changed since');
  expect(home.read(file)).toBe('theirs');
});

test('a rollback that reverts nothing reports it, and its target stays applied', async () => {
  const home = makeHome();
  const file = path.join(home.dir, 'created');
  await applyPlan(home.ctx, editPlan(file, 'first'));
  await applyPlan(home.ctx, editPlan(file, 'second'));
  await applyPlan(home.ctx, { kind: 'repair', summary: 'Repair', steps: [buildIrreversibleStep('Rebuild', () => {})] });
  const rollBack = async (...id) => (await home.ccx(['rollback', ...id, '--yes'], { all: true })).all;
  expect(await rollBack('1')).toMatch(/Operation 1 is not undone.*changed since/);
  expect(await rollBack()).toMatch(/Operation 3 is not undone.*now skips it/);
  expect(await listStatuses(home)).toEqual(Array(4).fill('done'));
  expect(await rollBack()).toContain('Roll back 2');
  await rollBack();
  expect(existsSync(file)).toBe(false);
});

test('a failed step reverts the previous steps', async () => {
  const home = makeHome();
  const [first, second] = [path.join(home.dir, 'first'), home.write('second', 'a')];
  const steps = [...buildFileSteps('First', first, 'x'), ...buildFileSteps('Second', second, 'b')];
  home.write(second, 'changed meanwhile');
  await expect(applyPlan(home.ctx, { kind: 'edit', summary: 'Edit', steps })).rejects.toThrow('changed while');
  expect(existsSync(first)).toBe(false);
  expect(await listStatuses(home)).toEqual(['abandoned']);
});

test('the next command reverts an operation that was killed', async () => {
  const home = makeHome();
  const file = home.write('file', 'before');
  const plan = editPlan(file, 'after');
  beginManifest(home.ctx, plan);
  await plan.steps[0].apply(home.ctx, () => {});
  expect((await home.ccx(['log'])).stderr).toContain('was interrupted');
  expect(home.read(file)).toBe('before');
});

test('a corrupt manifest is reported and preserved, and the others are listed', async () => {
  const home = makeHome();
  await applyPlan(home.ctx, editPlan(path.join(home.dir, 'a'), 'a'));
  const corruptFile = home.write('.ccx/ccx-data/operations/2.json', '{"format":1,');
  const { stdout, stderr } = await home.ccx(['log']);
  expect(stdout).toContain('Edit');
  expect(stderr).toContain('2.json: the content is not valid JSON');
  expect(home.read(corruptFile)).toBe('{"format":1,');
});

function createQueuedSteps(log) {
  return (name, queue, work = () => {}) => ({
    kind: {
      name: 'test',
      undo() {
        log.push(`undo ${name}`);
        return [];
      },
    },
    summary: name,
    data: {},
    queue,
    async apply() {
      await work();
      log.push(name);
    },
  });
}

test('queues run concurrently and each in order, between the steps that have no queue', async () => {
  const log = [];
  const buildStep = createQueuedSteps(log);
  const { promise, resolve } = Promise.withResolvers();
  const steps = [
    buildStep('first', undefined, () => setImmediate()),
    buildStep('a1', 'a', () => promise),
    buildStep('a2', 'a'),
    buildStep('b1', 'b', () => void setImmediate().then(resolve)),
    buildStep('last'),
  ];
  await applyPlan(makeHome().ctx, { kind: 'setup', summary: 'Set up', steps });
  expect(log).toEqual(['first', 'b1', 'a1', 'a2', 'last']);
});

test('after an error in one queue, a running step ends before the undo and no other step starts', async () => {
  const log = [];
  const buildStep = createQueuedSteps(log);
  const steps = [
    buildStep('a1', 'a', () => setImmediate()),
    buildStep('a2', 'a'),
    buildStep('b1', 'b', () => Promise.reject(new Error('b1 failed'))),
  ];
  await expect(applyPlan(makeHome().ctx, { kind: 'setup', summary: 'Set up', steps })).rejects.toThrow('b1 failed');
  expect(log).toEqual(['a1', 'undo b1', 'undo a1']);
});
