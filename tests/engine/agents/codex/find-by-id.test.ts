import { mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadCapability } from '../../../../src/engine/agents/registry.ts';
import { findSession } from '../../../../src/engine/core/sessions/find.ts';
import { makeHome } from '../../../support/home.ts';

test.each(['sessions/2001/01/01', 'sessions/2099/12/31', 'sessions/moved', 'archived_sessions'])(
  'a complete id finds the current rollout of a rewound thread that was moved to %s',
  (directory) => {
    const home = makeHome();
    const sample = loadCapability('codex', 'fixtures')({ dir: home.codexDir, cwd: home.project });
    const firstPath = sample.addRequest('One').addReply('Done').addRequest('Two').addReply('Done').save().path;
    const currentPath = sample.rewindTurns(1).addRequest('Three').addReply('Done').save().path;
    const getTargetPath = (file) => path.join(home.codexDir, directory, path.basename(file));
    mkdirSync(path.join(home.codexDir, directory), { recursive: true });
    for (const file of [firstPath, currentPath]) renameSync(file, getTargetPath(file));
    expect(findSession(home.ctx, 'codex', sample.id)?.path).toBe(getTargetPath(currentPath));
  },
);
