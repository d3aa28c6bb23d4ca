import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MAX_TEXT_CHARACTERS, truncateOversizedText } from '../../src/engine/agents/memory-limits.ts';
import { getTurnStarts } from '../../src/engine/agents/paging.ts';
import { readSession } from '../../src/engine/core/sessions/read.ts';
import { createPopulatedHome, KEY } from './populated-home.ts';

test.each(['claude', 'codex'])(
  'a %s conversation over the memory limit is paged and searched in full',
  async (agent) => {
    const home = createPopulatedHome();
    const sample = home[agent];
    for (let turn = 0; turn < 28; turn += 1) sample.addRequest(`Turn ${turn}`).addReply('x'.repeat(1_900_000)).save();
    sample.addRequest('Last').addCommand('npm test', 'broken', 1).save();

    const conversation = readSession({ agent, path: sample.path });
    const { events, shortened, gaps, cursor } = conversation;
    const requests = events.flatMap((event) => (event.type === 'request' ? event.text : []));
    expect({ shortened, gaps }).toEqual({ shortened: true, gaps: 0 });
    expect(requests).toEqual(expect.arrayContaining([`Fix the ${agent} invoice, plain`, 'Turn 0', 'Turn 27', 'Last']));
    expect(events.at(-1).output()).toContain('broken');

    sample.addReply('Fixed.').save();
    const next = readSession({ agent, path: sample.path }, { after: cursor });
    expect(next).toMatchObject({ continued: true, gaps: 0, events: [{ text: 'Fixed.' }] });
    const offset = getTurnStarts(conversation).at(-24);
    expect((await home.ccx(['show', sample.id, '--offset', String(offset)])).stdout).toContain('> Turn 5\n');
    expect((await home.ccx(['search', '--all', '"Turn 5"'])).stdout).toContain('Turn 5');
    expect((await home.ccx(['export', sample.id])).stderr).toContain('32 MB limit');
  },
);

test.each(['claude', 'codex'])('show, search and export reach the middle of an overlong %s message', async (agent) => {
  const home = createPopulatedHome();
  const sample = home[agent];
  const padding = 'lorem ipsum '.repeat(MAX_TEXT_CHARACTERS / 20);
  sample
    .addRequest('Dump')
    .addCommand('cat log', `${padding}walrus ${padding}`)
    .addReply(`${padding}narwhal ${padding}`)
    .save();

  const { stdout } = await home.ccx(['show', sample.id, '--full']);
  expect(stdout.match(/walrus|narwhal/g)).toEqual(['walrus', 'narwhal']);
  expect((await home.ccx(['search', '--all', 'narwhal'])).stdout).toContain('narwhal');
  expect((await home.ccx(['export', sample.id])).stdout.match(/narwhal/g)).toEqual(['narwhal']);
});

test.each([
  [250_001, 'events > 250000'],
  [200_000, 'events.0'],
])('a bundle of %i invalid events is rejected with the cause', async (count, cause) => {
  const input = JSON.stringify({
    ccxBundle: 1,
    agent: 'claude',
    id: 'a',
    title: '',
    uncommitted: 0,
    events: Array(count).fill({}),
  });
  expect((await createPopulatedHome().ccx(['import', '-', '--to', 'codex'], { input })).stderr).toContain(cause);
});

test('truncating an overlong message keeps both ends and leaves no partial key', () => {
  for (let shift = 0; shift < KEY.length; shift += 7) {
    const padding = '.'.repeat(shift);
    const text = truncateOversizedText(`first${padding} ${`${KEY} `.repeat(MAX_TEXT_CHARACTERS / 40)}${padding}last`);
    expect(text.length).toBeLessThanOrEqual(MAX_TEXT_CHARACTERS);
    expect([text.slice(0, 5), text.slice(-4), text.includes('madeUp')]).toEqual(['first', 'last', false]);
  }
});

test('a record of millions of values is skipped, and as many brackets in a message are not', () => {
  const { claude } = createPopulatedHome();
  appendFileSync(claude.path, `{"type":"attachment","attachment":[${'{},'.repeat(1_100_000)}{}]}\n`);
  claude.addRequest(`"${'[{,'.repeat(1_100_000)} end`).save();
  const { events, skipped } = readSession({ agent: 'claude', path: claude.path });
  expect([skipped, events.at(-1).text.slice(-4)]).toEqual([1, ' end']);
});
