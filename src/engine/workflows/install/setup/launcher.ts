import type { Context } from '../../../platform/context.ts';
import { getDataPath } from '../../../platform/paths.ts';

/** The script that hooks, timers and menus run to start ccx. Its path is stable across upgrades of ccx and Node. */
export function getLauncherPath(ctx: Context): string {
  return getDataPath(ctx, 'bin', 'ccx');
}
