import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, test, vi } from 'vitest';
import { readOperationLog } from '../../../../src/engine/workflows/history/log.ts';
import { recoverOperations } from '../../../../src/engine/workflows/history/recover.ts';
import { createRepository, createSymlink, formatLines, readTree } from './support.ts';

const ALLOCATING_CALLS = ['writeFileSync', 'symlinkSync', 'linkSync', 'mkdirSync'];
const MUTATING_CALLS = [...ALLOCATING_CALLS, 'renameSync', 'rmSync', 'rmdirSync', 'unlinkSync', 'chmodSync'];

/**
 * Runs `work` with a fault from the first call for which `shouldStart` is true. After a crash every mutation fails,
 * which leaves the disk as SIGKILL does. Returns whether the fault started.
 */
async function runWithFault(fault, shouldStart, work) {
  let hasStarted = false;
  for (const name of MUTATING_CALLS) {
    const original = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (name === 'mkdirSync' && fs.existsSync(args[0])) return original(...args);
      const isFirst = !hasStarted && shouldStart(name, args);
      hasStarted ||= isFirst;
      const isFailing = { crash: hasStarted, 'full disk': hasStarted && ALLOCATING_CALLS.includes(name) }[fault];
      if (isFailing ?? isFirst) throw Object.assign(new Error(fault), { code: 'ENOSPC' });
      return original(...args);
    });
  }
  syncBuiltinESMExports();
  await work().catch((error) => expect(error.message).toBe(fault));
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  return hasStarted;
}

function matchCall(callIndex) {
  let callCount = 0;
  return () => callCount++ === callIndex;
}

const matchRenameTo = (suffix) => (name, args) => name === 'renameSync' && String(args[1]).endsWith(suffix);
const omitTempFiles = (tree) => Object.fromEntries(Object.entries(tree).filter(([file]) => !file.includes('.ccx-')));

async function prepareChange() {
  const repository = createRepository();
  repository.writeFiles({ a: formatLines(), 'b/x': 'old', c: 'old', d: createSymlink('a'), z: formatLines() });
  const merge = await repository.recordChange(
    { a: formatLines({ 1: 'job' }), b: null, c: null, d: null, z: formatLines({ 1: 'job' }) },
    { b: 'old', 'c/x': 'old', d: createSymlink('z') },
  );
  return { repository, merge: await merge(), oldTree: readTree(repository.root), newTree: merge.expected };
}

test.each(['crash', 'full disk', 'single error'])('%s at any call leaves the old or the new tree', async (fault) => {
  const { repository, merge, oldTree, newTree } = await prepareChange();
  let callIndex = 0;
  while (await runWithFault(fault, matchCall(callIndex++), () => repository.applyMerge(merge))) {
    if (fault !== 'crash') expect([oldTree, newTree]).toContainEqual(omitTempFiles(readTree(repository.root)));
    await recoverOperations(repository.ctx);
    if (readOperationLog(repository.ctx).operations[0]?.status === 'done') {
      expect(readTree(repository.root)).toEqual(newTree);
      await repository.rollBack();
      // The next iteration reads the newest operation, which must not be this rollback.
      fs.rmSync(`${repository.dir}/.ccx/ccx-data/operations`, { recursive: true });
    }
    expect(readTree(repository.root), `call ${callIndex}`).toEqual(oldTree);
  }
  expect(callIndex).toBeGreaterThan(30);
  expect(readTree(repository.root)).toEqual(newTree);
});

test('recovery can crash at any call, and then completes on a full disk', async () => {
  const { repository, merge, oldTree } = await prepareChange();
  const recover = () => recoverOperations(repository.ctx);
  for (let callIndex = 0, hasCrashed = true; hasCrashed; callIndex++) {
    expect(await runWithFault('crash', matchRenameTo('/z'), () => repository.applyMerge(merge))).toBe(true);
    hasCrashed = await runWithFault('crash', matchCall(callIndex), recover);
    await runWithFault('full disk', matchCall(0), recover);
    expect(readTree(repository.root), `call ${callIndex}`).toEqual(oldTree);
  }
});

test('recovery preserves edits made after the crash, to replaced and pending files alike', async () => {
  const { repository, merge, oldTree } = await prepareChange();
  await runWithFault('crash', matchRenameTo('/z'), () => repository.applyMerge(merge));
  for (const file of ['a', 'z']) fs.appendFileSync(repository.resolvePath(file), 'user\n');
  await recoverOperations(repository.ctx);
  expect(readTree(repository.root)).toEqual({ ...oldTree, a: `${oldTree.a}user\n`, z: `${oldTree.z}user\n` });
  expect(readOperationLog(repository.ctx).operations[0].status).toBe('abandoned');
});

test('recovery preserves a conflicting edit, reverts the rest and logs the operation as incomplete', async () => {
  const { repository, merge, oldTree } = await prepareChange();
  await runWithFault('crash', matchRenameTo('/z'), () => repository.applyMerge(merge));
  repository.writeFiles({ a: formatLines({ 1: 'job and user' }) });
  await recoverOperations(repository.ctx);
  expect(readTree(repository.root)).toEqual({ ...oldTree, a: `644 ${formatLines({ 1: 'job and user' })}` });
  expect(readOperationLog(repository.ctx).operations[0].incomplete).toBe(true);
  await expect(repository.rollBack('1')).rejects.toThrow('later edits in a;');
});
