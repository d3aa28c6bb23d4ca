import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readOperationLog } from '../../../../src/engine/workflows/history/log.ts';
import { createRepository, createSymlink, formatLines, readTree, setMode } from './support.ts';

const UNUSUAL_NAMES = ['-rf', 'a "b"\n\tc', ':(glob)*', 'back\\slash ', '价格/cafe\u0301', '__proto__.txt'];
const mapUnusualNames = (content) => Object.fromEntries(UNUSUAL_NAMES.map((name) => [name, content]));

test.each([
  ['binary content', { a: Buffer.of(0, 255) }, [{ a: Buffer.of(0, 1), b: Buffer.of(233, 13, 10) }]],
  ['an executable bit', { a: 'x' }, [{ a: setMode(0o755) }]],
  [
    'symlinks',
    { a: createSymlink('x'), b: 'x' },
    [
      { a: null, b: null },
      { a: 'y', b: createSymlink('/missing') },
    ],
  ],
  ['a case-only rename', { 'lib/main.c': 'x' }, [{ lib: null, 'Lib/Main.c': 'x' }]],
  ['a file that becomes a directory', { a: 'x' }, [{ a: null, 'a/b/c': 'y' }]],
  ['a directory that becomes a file', { 'a/b/c': 'x', 'a/d': 'y' }, [{ a: null }, { a: 'z' }]],
  ['a directory that becomes a symlink', { 'a/b': 'x' }, [{ a: null }, { a: createSymlink('.') }]],
  ['a symlink that becomes a directory', { 'b/c': 'x', a: createSymlink('b') }, [{ a: null, 'a/c': 'y' }]],
  ['emptied and created directories', { 'a/b/c': 'x' }, [{ a: null, 'd/e/f': '' }]],
  ['unusual file names', mapUnusualNames('old'), [mapUnusualNames('new')]],
])('applies, reverts and reapplies %s exactly, without touching the index', async (_, initial, stages) => {
  const repository = createRepository();
  repository.writeFiles(initial);
  const [tree, index] = [readTree(repository.root), fs.readFileSync(repository.resolvePath('.git/index'))];
  const merge = await repository.recordChange(...stages);

  await repository.applyMerge(await merge());
  expect(readTree(repository.root)).toEqual(merge.expected);
  const { id } = await repository.rollBack();
  expect(readTree(repository.root)).toEqual(tree);
  await repository.rollBack(id);
  expect(readTree(repository.root)).toEqual(merge.expected);
  expect(readOperationLog(repository.ctx).operations.map(({ status }) => status)).toEqual(['done', 'undone', 'done']);
  expect(fs.readFileSync(repository.resolvePath('.git/index'))).toEqual(index);
});

test.runIf(process.platform === 'linux')('applies and reverts a file name that is not UTF-8', async () => {
  const repository = createRepository();
  const writeLatin1Name = (prefix) => fs.writeFileSync(Buffer.concat([Buffer.from(prefix), Buffer.of(0xe9)]), 'x');
  const merge = await repository.recordChange({ caf: writeLatin1Name });
  await repository.applyMerge(await merge());
  expect(Object.keys(readTree(repository.root))).toEqual(['README.md', 'caf\xe9']);
  await repository.rollBack();
  expect(Object.keys(readTree(repository.root))).toEqual(['README.md']);
});

test('merges edits made before the apply and before the rollback, across a rename too', async () => {
  const repository = createRepository();
  repository.writeFiles({ a: formatLines(), old: formatLines({ 5: 'moved' }) });
  const merge = await repository.recordChange({
    a: formatLines({ 1: 'job' }),
    old: null,
    new: formatLines({ 1: 'job', 5: 'moved' }),
  });
  repository.writeFiles({ a: formatLines({ 7: 'first' }), old: formatLines({ 5: 'moved', 9: 'user' }) });
  await repository.applyMerge(await merge());
  expect(repository.readFile('new')).toBe(formatLines({ 1: 'job', 5: 'moved', 9: 'user' }));

  repository.writeFiles({ a: `${repository.readFile('a')}second\n` });
  await repository.rollBack();
  expect(repository.readFile('a')).toBe(`${formatLines({ 7: 'first' })}second\n`);
  expect(repository.readFile('old')).toBe(formatLines({ 5: 'moved', 9: 'user' }));
});

test('preserves private modes, and directories that it did not create or that are not empty', async () => {
  const repository = createRepository();
  repository.writeFiles({ key: 'a', run: 'a', 'private/x': 'a', 'shared/x': 'a', empty: fs.mkdirSync });
  const merge = await repository.recordChange(
    { key: 'b', run: setMode(0o755), private: null, shared: null },
    { 'empty/x': 'b', 'created/x': 'b' },
  );
  repository.writeFiles({ key: setMode(0o600), run: setMode(0o600), private: setMode(0o700), 'shared/y': 'a' });
  const tree = readTree(repository.root);
  await repository.applyMerge(await merge());
  expect(readTree(repository.root)).toMatchObject({ key: '600 b', run: '700 a', 'shared/y': '644 a' });

  repository.writeFiles({ 'created/y': 'user' });
  await repository.rollBack();
  expect(readTree(repository.root)).toEqual({ ...tree, created: '755/', 'created/y': '644 user' });
});

test.each([
  ['core.autocrlf=true and CRLF', 'true', '\r\n'],
  ['core.autocrlf=true and LF', 'true', '\n'],
  ['core.autocrlf=input and CRLF', 'input', '\r\n'],
])('preserves the line endings on disk with %s', async (_, autocrlf, lineEnding) => {
  const repository = createRepository();
  repository.git(repository.root, 'config', 'core.autocrlf', autocrlf);
  const mixedText = formatLines({ 3: 'mixed\r' });
  repository.writeFiles({ a: formatLines({}, lineEnding), mixed: mixedText });
  const merge = await repository.recordChange({ a: formatLines({ 1: 'job' }), mixed: formatLines({ 3: 'job' }) });
  repository.writeFiles({ a: formatLines({ 9: 'user' }, lineEnding) });
  await repository.applyMerge(await merge());
  expect(repository.readFile('a')).toBe(formatLines({ 1: 'job', 9: 'user' }, lineEnding));
  await repository.rollBack();
  expect(['a', 'mixed'].map(repository.readFile)).toEqual([formatLines({ 9: 'user' }, lineEnding), mixedText]);
});

test('runs smudge filters, and preserves content that a clean filter removes', async () => {
  const repository = createRepository();
  repository.git(repository.root, 'config', 'filter.local.clean', 'sed -e /LOCAL/d -e s/line/stored/');
  repository.git(repository.root, 'config', 'filter.local.smudge', 'sed s/stored/line/');
  repository.writeFiles({ '.gitattributes': 'a filter=local\n', a: `${formatLines()}LOCAL\n` });
  const overlapping = await repository.recordChange({ a: `${formatLines()}job\n` });
  expect((await overlapping()).conflicts).toEqual(['a']);
  const merge = await repository.recordChange({ a: formatLines({ 1: 'job line' }) });
  await repository.applyMerge(await merge());
  expect(repository.readFile('a')).toBe(`${formatLines({ 1: 'job line' })}LOCAL\n`);
});

test('reports every kind of conflict by path', async () => {
  const repository = createRepository();
  const initial = { text: 'a\n', binary: '\0a', deleted: 'a', removed: 'a', 'swap/x': 'a', 'linked/x': 'a' };
  repository.writeFiles(initial);
  const merge = await repository.recordChange(
    { text: 'job\n', binary: '\0job', deleted: null, removed: 'job', added: 'job', swap: null },
    { swap: 'job', 'parent/x': 'job', 'linked/x': null, 'linked/y': 'job' },
  );
  repository.writeFiles({ text: 'user\n', binary: '\0user', deleted: 'user', removed: null, added: 'user' });
  repository.writeFiles({ 'swap/y': 'user', parent: 'user', '../outside/x': 'a', linked: null });
  repository.writeFiles({ linked: createSymlink('../outside') });
  expect((await merge()).conflicts.join(' ')).toBe('added binary deleted linked/x linked/y parent/x removed swap text');
});

test.each([
  ['a file is edited', { 'lib/a': 'new' }, 'lib/a'],
  ['a new path is taken', { b: 'user' }, 'b'],
  ['a parent becomes a symlink', { '../outside/a': 'old', lib: null, './lib': createSymlink('../outside') }, 'lib/a'],
  ['a directory to remove gains a file', { 'unused/y': 'user' }, 'unused'],
])('changes nothing if %s after planning', async (_, userEdits, file) => {
  const repository = createRepository();
  repository.writeFiles({ 'lib/a': 'old', 'unused/x': 'old' });
  const merge = await (await repository.recordChange({ 'lib/a': 'new', b: 'new', unused: null }))();
  repository.writeFiles(userEdits);
  const tree = readTree(repository.root);
  await expect(repository.applyMerge(merge)).rejects.toThrow(`planned: ${file}.`);
  expect(readTree(repository.root)).toEqual(tree);
});

test('rejects a rollback whose pre-image is corrupt', async () => {
  const repository = createRepository();
  const merge = await repository.recordChange({ 'README.md': 'new' });
  const [{ data }] = (await repository.applyMerge(await merge())).steps;
  fs.writeFileSync(`${data.attachmentDirectory}/${data.changes[0].before.hash}`, 'corrupt');
  await expect(repository.rollBack()).rejects.toThrow('missing or corrupt');
  expect(readTree(repository.root)).toEqual(merge.expected);
});
