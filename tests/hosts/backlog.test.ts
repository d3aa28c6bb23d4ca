import { expect, test } from 'vitest';
import { createLinkedHosts } from './support/linked-hosts.ts';

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])('from %s to %s, three turns that each fill an update reach the model untruncated, once each', async (from, to) => {
  const hosts = await createLinkedHosts();
  await hosts.sendPrompt(to, 'start');
  const requests = [1, 2, 3].map((number) => `Part ${number}. ${'Round each total. '.repeat(490)}End ${number}.`);
  for (const request of requests) await hosts.sendPrompt(from, request);
  const expectedCounts = [
    [0, 0, 1],
    [0, 1, 1],
    [1, 1, 1],
    [1, 1, 1],
  ];
  for (const counts of expectedCounts) {
    await hosts.sendPrompt(to, 'go on');
    expect(requests.map((request) => hosts.countOccurrences(to, request))).toEqual(counts);
  }
});
