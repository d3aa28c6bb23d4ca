import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { V1_DIRECTORY } from '../../support/v1-home.ts';
import { createHomeWithAgents } from '../workflows/handoff/stub-agents.ts';

const DATA = '.ccx/ccx-data';

test('a link to an unknown agent is hidden, and retained until its other session is relinked', async () => {
  const home = createHomeWithAgents();
  const [first, second, codex] = ['claude', 'claude', 'codex'].map((agent) =>
    home.sample(agent).addRequest('Start').addReply('Done').save(),
  );
  const toStored = (agent, id) => ({ agent, id, location: { path: '/db', key: id }, cwd: '/', predecessors: [] });
  const unknownLink = { sessions: [toStored('claude', first.id), toStored('future', 'ses_1')] };
  const file = home.write(`${DATA}/links/links.json`, JSON.stringify({ format: 2, links: [unknownLink] }));
  const readLinks = () => JSON.parse(home.read(file)).links;

  await home.json(['link', second.id, codex.id]);
  expect(await home.json(['links'])).toMatchObject([{ claude: second.id }]);
  expect(readLinks()).toEqual([unknownLink, expect.anything()]);
  await home.json(['link', first.id, codex.id]);
  expect(readLinks()).toMatchObject([{ sessions: [{ id: first.id }, { id: codex.id }] }]);
});

test("an unknown agent's accounts are retained, and a missing agent has none", async () => {
  const home = createHomeWithAgents();
  const future = { accounts: { work: '/future-work' }, folders: {}, choices: { active: 'work' } };
  const codex = { accounts: { work: `${home.dir}/.codex-work` } };
  home.write('.codex-work/config.toml', '');
  const file = home.write(`${DATA}/accounts.json`, JSON.stringify({ format: 2, agents: { future, codex } }));
  await home.json(['account', 'use', 'work', '--agent', 'codex', '--yes']);
  expect(JSON.parse(home.read(file)).agents).toMatchObject({ future, codex: { choices: { active: 'work' } } });
  expect(await home.json(['account', 'list'])).toContainEqual(expect.objectContaining({ agent: 'claude' }));
});

test("an unknown agent's job is listed, and its bundle is imported", async () => {
  const home = createHomeWithAgents();
  const readAsFuture = (name) => ({ ...JSON.parse(readFileSync(`${V1_DIRECTORY}/${name}`, 'utf8')), agent: 'future' });
  const job = readAsFuture('job-patch/job.json');
  home.write(`${DATA}/jobs/${job.id}/job.json`, JSON.stringify(job));
  expect((await home.ccx(['jobs'])).stdout).toMatch(new RegExp(`${job.id}.*future`));
  const bundle = home.write('bundle.json', JSON.stringify(readAsFuture('bundle.json.txt')));
  const { target } = await home.json(['import', bundle, '--to', 'codex', '--no-open']);
  expect(home.read(target.path)).toMatch(/Validate them[\s\S]*from future/);
  expect(home.read(target.path)).not.toContain('undefined');
});
