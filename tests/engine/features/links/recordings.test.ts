import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { readReceivedEntries } from '../../../../src/engine/features/links/delivery-log.ts';
import { readReceivedUpdates } from '../../../../src/engine/features/links/received-updates.ts';
import { createUpdate } from '../../../../src/engine/features/links/update.ts';
import { statFile } from '../../../../src/engine/platform/files.ts';
import { getCachePath } from '../../../../src/engine/platform/paths.ts';
import { getPairedAgent } from '../../../support/agent-pair.ts';
import { makeHome } from '../../../support/home.ts';
import { hasReference, referenceDir } from '../../../support/reference.ts';

const REWOUND = /6c6fd6b4/;
const RECORDING_DIRECTORIES = { claude: 'recordings/claude/config/projects', codex: 'recordings/codex/home/sessions' };

const recordings = Object.entries(hasReference ? RECORDING_DIRECTORIES : {}).flatMap(([agent, directory]) =>
  readdirSync(path.join(referenceDir, directory), { recursive: true })
    .filter((name) => name.endsWith('.jsonl') && !name.includes('subagents'))
    .map((name) => [path.basename(name), agent, path.join(referenceDir, directory, name)]),
);

describe.skipIf(!hasReference)('recordings of the real CLIs', () => {
  test.each(recordings)('%s, synced after every record, repeats nothing', (name, from, file) => {
    const home = makeHome();
    const { ctx, project: cwd } = home;
    const to = getPairedAgent(from);
    const receiver = loadCapability(
      to,
      'fixtures',
    )({ dir: home[`${to}Dir`], cwd })
      .addRequest('Start')
      .save();
    const copy = home.write(name, '');
    const toLinked = (agent, id, path) => ({ agent, id, location: { path }, cwd, predecessors: [] });
    const link = { sessions: [toLinked(from, 'source', copy), toLinked(to, receiver.id, receiver.path)] };
    for (const line of readFileSync(file, 'utf8').split(/(?<=\n)/)) {
      appendFileSync(copy, line);
      const update = createUpdate(ctx, link, link.sessions[1]);
      if (update) receiver.addHookContext(update.text).save();
    }

    const { updates } = readReceivedUpdates(ctx, { agent: to, id: receiver.id }, statFile(receiver.path));
    const entries = readReceivedEntries(ctx, receiver.id, updates);
    const keys = entries.flatMap(({ sent }) => sent.map(([key]) => key));
    expect(keys).toEqual([...new Set(keys)]);
    expect(entries.some(({ withdrawn }) => withdrawn.length > 0)).toBe(REWOUND.test(name));
    rmSync(getCachePath(ctx), { recursive: true });
    expect(createUpdate(ctx, link, link.sessions[1])).toBeUndefined();
  });
});
