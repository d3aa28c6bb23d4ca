import { existsSync, readdirSync, truncateSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tryLock } from '../../../../src/engine/platform/lock.ts';
import { DAY } from '../../../../src/engine/platform/time.ts';
import { readOperationLog } from '../../../../src/engine/workflows/history/log.ts';
import { pruneOperations } from '../../../../src/engine/workflows/history/prune.ts';
import { makeHome } from '../../../support/home.ts';

const DATA = '.ccx/ccx-data';
const buildRange = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

function createHistory() {
  const home = makeHome();
  const setAge = (file, days) => utimesSync(file, new Date(), new Date(Date.now() - days * DAY));
  return {
    ...home,
    setAge,
    writeManifest(id, { ageDays = 0, undoes = undefined, data = null } = {}) {
      const at = new Date(Date.now() - ageDays * DAY).toISOString();
      const steps = [{ kind: 'final', summary: 'Step', data }];
      const manifest = { format: 1, id: `${id}`, kind: 'link', summary: 'Link', at, undoes, steps };
      home.write(`${DATA}/operations/${id}.json`, JSON.stringify(manifest));
    },
    writeAgedFile(name, ageDays) {
      const file = home.write(name, 'content');
      setAge(file, ageDays);
      return file;
    },
    listIds: () =>
      readOperationLog(home.ctx)
        .operations.map(({ id }) => Number(id))
        .toReversed(),
  };
}

test('a command prunes to the newest 500 operations, and the next id follows the newest', async () => {
  const home = createHistory();
  for (const id of buildRange(1, 520)) home.writeManifest(id);
  await home.ccx(['list']);
  expect(home.listIds()).toEqual(buildRange(21, 520));
  await home.ccx(['provider', 'add', 'relay', '--url', 'http://127.0.0.1:9/v1', '--yes']);
  expect(home.listIds()).toEqual(buildRange(22, 521));
});

test('a hook, a dry run and a held lock postpone pruning', async () => {
  const home = createHistory();
  for (const id of buildRange(1, 12)) home.writeManifest(id, { ageDays: 200 });
  await home.ccx(['hook', 'claude'], { input: '{}' });
  await home.ccx(['repair', '--dry-run']);
  const lock = tryLock(home.ctx, 'operations');
  await home.ccx(['list']);
  lock[Symbol.dispose]();
  expect(home.listIds()).toEqual(buildRange(1, 12));
  await home.ccx(['list']);
  expect(home.listIds()).toEqual(buildRange(3, 12));
});

test('operations older than 90 days are pruned, and the remaining statuses do not change', () => {
  const home = createHistory();
  const targets = { 3: '1', 4: '3', 6: '5', 7: '2' };
  for (const id of buildRange(1, 20)) home.writeManifest(id, { ageDays: id < 3 ? 91 : 89, undoes: targets[id] });
  const before = readOperationLog(home.ctx).operations;
  pruneOperations(home.ctx);
  expect(readOperationLog(home.ctx).operations).toEqual(before.slice(0, 18));
});

test('the target of a recent rollback is retained at any age', () => {
  const home = createHistory();
  for (const id of buildRange(1, 30)) home.writeManifest(id, { ageDays: 400, undoes: id === 29 ? '7' : undefined });
  pruneOperations(home.ctx);
  expect(home.listIds()).toEqual(buildRange(7, 30));
});

test('attachments count toward the byte limit, and go with the last manifest that names them', () => {
  const home = createHistory();
  const attachments = path.join(home.dir, DATA, 'operations/attachments');
  const names = { 1: 'shared', 2: 'large', 4: 'medium', 14: 'shared' };
  for (const id of buildRange(1, 14)) home.writeManifest(id, { data: { attachmentDirectory: names[id] } });
  for (const [name, megabytes] of Object.entries({ shared: 1, large: 60, medium: 50, pending: 1, orphan: 1 })) {
    truncateSync(home.write(path.join(attachments, name, 'pre-image'), ''), megabytes * 2 ** 20);
  }
  home.setAge(path.join(attachments, 'orphan'), 1);
  pruneOperations(home.ctx);
  expect(home.listIds()).toEqual(buildRange(3, 14));
  expect(readdirSync(attachments).sort()).toEqual(['medium', 'pending', 'shared']);
});

test('files that no retained operation needs are removed, and the others stay', () => {
  const home = createHistory();
  const [expiredId, retainedId] = [crypto.randomUUID(), crypto.randomUUID()];
  for (const id of buildRange(1, 11)) home.writeManifest(id, { ageDays: 100, data: id === 1 ? expiredId : retainedId });
  const writeCopies = (id) => [
    home.writeAgedFile(`${DATA}/put-away/${id}.jsonl`, 100),
    home.writeAgedFile(`${DATA}/providers/originals/home/${id}_1_digest.zst`, 100),
  ];
  const deadPid = 2 ** 22 + 1;
  home.write(`${DATA}/jobs/1/worktree/.git`, '');
  const retained = [
    ...writeCopies(retainedId),
    home.writeAgedFile(`${DATA}/handoffs/new.md`, 29),
    home.writeAgedFile('.ccx/ccx-cache/tabs/new.sh', 0),
    home.writeAgedFile(`${DATA}/links/links.json.${process.ppid}.tmp`, 0),
    home.writeAgedFile(`${DATA}/jobs/1/worktree/source.${deadPid}.tmp`, 100),
  ];
  const expired = [
    ...writeCopies(expiredId),
    home.writeAgedFile(`${DATA}/handoffs/old.md`, 31),
    home.writeAgedFile('.ccx/ccx-cache/tabs/old.sh', 2),
    home.writeAgedFile(`${DATA}/links/links.json.${deadPid}.tmp`, 0),
  ];
  pruneOperations(home.ctx);
  expect([...retained, ...expired].filter((file) => existsSync(file))).toEqual(retained);
});
