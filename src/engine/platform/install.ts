import path from 'node:path';
import { fileURLToPath } from 'node:url';

// The build defines both; they are absent when tests and scripts run the source directly.
declare const CCX_VERSION: string | undefined;
declare const CCX_DIST: string | undefined;

export const version: string = typeof CCX_VERSION === 'string' ? CCX_VERSION : '0.0.0';

/** The directory that contains this installation's `bin/`, `dist/` and `plugin/`. */
export function getPackageRoot(): string {
  return typeof CCX_DIST === 'string' ? path.dirname(CCX_DIST) : fileURLToPath(new URL('../../..', import.meta.url));
}

/** The argv that starts this copy of ccx under this Node. Not stable across upgrades, so never store it. */
export function getSelfCommand(): string[] {
  return [process.execPath, path.join(getPackageRoot(), 'bin', 'ccx.cjs')];
}
