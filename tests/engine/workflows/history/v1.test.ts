// These fixtures are the only guard against a rename that changes a stored key. Never edit or regenerate them.
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readFinishedManifests, readRunningManifests } from '../../../../src/engine/core/operations/journal.ts';
import { readJob } from '../../../../src/engine/features/jobs/store.ts';
import { readModelChoices } from '../../../../src/engine/features/providers/models.ts';
import { readOrigin } from '../../../../src/engine/workflows/cloud/copy.ts';
import { bundleSchema } from '../../../../src/engine/workflows/handoff/transfer/bundle.ts';
import { parseRecordedSteps } from '../../../../src/engine/workflows/history/step-kinds.ts';
import { readSetupRecord } from '../../../../src/engine/workflows/install/setup/record.ts';
import { restoreV1Home, V1_DIRECTORY, V1_HOME_NAMES } from '../../../support/v1-home.ts';
import { sql } from '../../features/providers/codex-home.ts';
import { createHomeWithAgents } from '../handoff/stub-agents.ts';

const DATA = '.ccx/ccx-data';
const V1_STEP_KINDS =
  'account-entry account-folder codex-config codex-relabel file final job-patch json-key links session-made ' +
  'session-put-away setup-approval setup-files setup-plugin timer';

function makeV1Home(name) {
  const home = createHomeWithAgents();
  return { ...home, ...restoreV1Home(home, name) };
}

function listValues(data) {
  if (data === undefined) return [];
  return typeof data === 'object' && data !== null ? Object.values(data).flatMap(listValues) : [data];
}

/** A schema drops a key that it does not know, so an optional key that was renamed shows only as a missing value. */
function expectAllValues(parsed, { format: _format, ...stored }) {
  const remaining = listValues(parsed);
  const missing = listValues(stored).filter((value) => {
    const index = remaining.indexOf(value);
    return index === -1 || remaining.splice(index, 1).length === 0;
  });
  expect(missing).toEqual([]);
}

async function rollBack(home, ...ids) {
  for (const id of ids) expect(await home.json(['rollback', id, '--yes'])).toMatchObject({ warnings: [] });
}

/** The agent of each session that is not archived. */
async function listActiveAgents(home) {
  const sessions = (await home.json(['list'])).filter((session) => !session.path.includes('archived_sessions'));
  return sessions.map(({ agent }) => agent).sort();
}

function expectFilesAsBefore(home) {
  for (const [name, { text, base64 }] of Object.entries(home.before)) {
    if (text !== undefined) expect(home.read(name), name).toBe(text);
    if (base64) expect(readFileSync(path.join(home.dir, name), 'base64'), name).toBe(base64);
  }
}

async function submitPrompt(home, { agent, id, path: transcript }) {
  const call = { hook_event_name: 'UserPromptSubmit', session_id: id, transcript_path: transcript, prompt: 'next' };
  const { stdout } = await home.ccx(['hook', agent], { input: JSON.stringify({ ...call, cwd: home.project }) });
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

test('every manifest is read with all of its values, for every step kind of version 1', () => {
  const kindNames = new Set();
  for (const name of V1_HOME_NAMES) {
    const home = makeV1Home(name);
    if (name === 'final') home.write(`${DATA}/operations/2.json`, readFileSync(`${V1_DIRECTORY}/job-patch/1.json`));
    const directory = path.join(home.dir, DATA, 'operations');
    const storedManifests = readdirSync(directory, { recursive: true })
      .filter((file) => file.endsWith('.json'))
      .map((file) => JSON.parse(home.read(path.join(directory, file))));
    const manifests = [...readFinishedManifests(home.ctx).manifests, ...readRunningManifests(home.ctx)];
    expect(manifests, name).toHaveLength(storedManifests.length);
    for (const manifest of manifests) {
      const stored = storedManifests.find(({ at }) => at === manifest.at);
      expectAllValues(manifest, stored);
      for (const [index, { kind, data }] of parseRecordedSteps(manifest).entries()) {
        expectAllValues(data, { data: stored.steps[index].data });
        kindNames.add(kind.name);
      }
    }
  }
  expect([...kindNames].sort().join(' ')).toBe(V1_STEP_KINDS);
});

test('setup.json, models.json, job.json and a cloud origin are read with all of their values', () => {
  const setup = makeV1Home('setup');
  expectAllValues(readSetupRecord(setup.ctx), JSON.parse(setup.read(`${DATA}/setup.json`)));
  const provider = makeV1Home('provider');
  expectAllValues(readModelChoices(provider.ctx), JSON.parse(provider.read(`${DATA}/providers/models.json`)));
  const cloud = makeV1Home('cloud');
  const originFile = Object.keys(cloud.after).find((name) => /cloud\/[^/]+\.json$/.test(name));
  expectAllValues(readOrigin(cloud.ctx, path.basename(originFile, '.json')), JSON.parse(cloud.read(originFile)));
  const job = JSON.parse(readFileSync(`${V1_DIRECTORY}/job-patch/job.json`, 'utf8'));
  cloud.write(`${DATA}/jobs/${job.id}/job.json`, JSON.stringify(job));
  expectAllValues(readJob(cloud.ctx, job.id), job);
});

test('a bundle is read with all of its values, and imported', async () => {
  const file = `${V1_DIRECTORY}/bundle.json.txt`;
  const bundle = JSON.parse(readFileSync(file, 'utf8'));
  // Version 1 exported a limit's reset time and window, which its own import ignored.
  const events = bundle.events.map((event) => (event.type === 'stop' ? [event.type, event.reason, event.text] : event));
  expectAllValues(bundleSchema.parse(bundle), { ...bundle, events });
  const home = createHomeWithAgents();
  const { target } = await home.json(['import', file, '--to', 'codex', '--no-open']);
  expect(home.read(target.path)).toMatch(/Validate them[\s\S]*npm test/);
});

test('a handoff is rolled back, and a rolled back one is restored with its link', async () => {
  const home = makeV1Home('handoff');
  expect(await home.json(['links'])).toMatchObject([{ status: 'in-step' }]);
  await rollBack(home, '3');
  expect(await home.json(['links'])).toMatchObject([{ status: 'in-step' }, { status: 'in-step' }]);
  await rollBack(home, '4', '1');
  expect([await home.json(['links']), await listActiveAgents(home)]).toEqual([[], ['claude', 'codex']]);
  expectFilesAsBefore(home);
});

test("a predecessor's undelivered turn arrives exactly once, before and after the links are rewritten", async () => {
  const home = makeV1Home('predecessor');
  const [link] = await home.json(['links']);
  const codex = (await home.json(['list'])).find(({ id }) => id === link.codex);
  const listRequests = async () => (await submitPrompt(home, codex)).match(/\w+ (a|the) wishlist(?=\n)/g);
  expect(await listRequests()).toEqual(['Share the wishlist']);
  await home.json(['unlink', link.codex]);
  await rollBack(home, '3');
  expect(JSON.parse(home.read(`${DATA}/links/links.json`)).format).toBe(2);
  expect(await listRequests()).toEqual(['Share the wishlist']);

  await rollBack(home, '2');
  const [restored] = await home.json(['links']);
  expect(restored).toMatchObject({ codex: link.codex, undelivered: { toClaude: 2, toCodex: 1 } });
  expect(restored.claude).not.toBe(link.claude);
  await rollBack(home, '1');
  expect(await home.json(['links'])).toEqual([]);
});

test('a handoff that was killed is recovered, and an abandoned one is listed', async () => {
  const home = makeV1Home('interrupted');
  await home.ccx(['rollback', '--yes']);
  expect((await home.json(['log'])).map(({ status }) => status)).toEqual(['abandoned', 'abandoned']);
  expect(await listActiveAgents(home)).toEqual(['claude']);
});

test('a handoff that was killed after it had moved a link is recovered to the previous link', async () => {
  const home = makeV1Home('predecessor');
  const operations = path.join(home.dir, DATA, 'operations');
  renameSync(`${operations}/2.json`, `${operations}/running/2.json`);
  const [previous] = JSON.parse(home.read(`${operations}/1.json`)).steps[0].data.add;
  await home.json(['link', previous.claude, previous.codex]);
  expect(await home.json(['log'])).toMatchObject([{ status: 'abandoned' }, { status: 'done' }]);
  expect(await home.json(['links'])).toMatchObject([{ claude: previous.claude, codex: previous.codex }]);
});

test('accounts, their mappings and the active one are read and rolled back', async () => {
  const home = makeV1Home('accounts');
  const listAdded = async () => (await home.json(['account', 'list'])).filter(({ account }) => account === 'work');
  expect(await listAdded()).toMatchObject([
    { agent: 'claude', dir: `${home.dir}/.claude-work`, folders: [home.project] },
    { agent: 'codex', dir: `${home.dir}/.codex-work`, active: true },
  ]);
  await rollBack(home, '4', '3');
  expect(await listAdded()).toMatchObject([{ folders: [] }, { active: false }]);
  await rollBack(home, '2', '1');
  expect([await listAdded(), existsSync(`${home.dir}/.codex-work`)]).toEqual([[], false]);
  expectFilesAsBefore(home);
});

test('provider switches are rolled back to the same bytes and rows', async () => {
  const home = makeV1Home('provider');
  await rollBack(home, '4');
  expect(await home.json(['provider', 'status'])).toMatchObject({ provider: 'b', model: 'b-1' });
  await rollBack(home, '5', '2', '1');
  expectFilesAsBefore(home);
  for (const [name, entry] of Object.entries(home.before).filter(([, { sql }]) => sql)) {
    const expectedFile = home.write(`expected/${name}`, '');
    for (const statement of entry.sql) sql(expectedFile, statement);
    for (const { name: table } of sql(expectedFile, "SELECT name FROM sqlite_master WHERE type = 'table'")) {
      const query = `SELECT * FROM ${table} ORDER BY 1, 2`;
      expect(sql(path.join(home.dir, name), query)).toEqual(sql(expectedFile, query));
    }
  }
});

test.runIf(process.platform === 'linux')('a timer is stopped and its files are removed', async () => {
  const home = makeV1Home('timer');
  home.installStub('systemctl', `require('fs').appendFileSync(process.env.HOME + '/calls', process.argv.join(' '))`);
  await rollBack(home, '1');
  expect(home.read('calls')).toMatch(/disable.*ccx-watch\.timer/);
  expect(existsSync(`${home.dir}/.config/systemd/user/ccx-watch.timer`)).toBe(false);
});

test('an irreversible step is listed, and a rollback names it', async () => {
  const home = makeV1Home('final');
  expect(await home.json(['log'])).toMatchObject([{ kind: 'uninstall', status: 'done' }]);
  const { stdout, stderr } = await home.ccx(['rollback', '1', '--yes']);
  expect(stdout + stderr).toMatch(/Delete ~\/\.ccx|Uninstall ccx/);
});
