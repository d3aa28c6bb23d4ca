import { existsSync } from 'node:fs';
import path from 'node:path';
import { getPackageRoot } from '../../src/engine/platform/install.ts';

/** Recordings of the real CLIs are stored next to the checkout, not in it; tests of them are skipped without it. */
export const referenceDir = process.env.CCX_TEST_REFERENCE ?? path.join(getPackageRoot(), '..', 'shared');
export const hasReference = existsSync(path.join(referenceDir, 'recordings'));
