import path from 'node:path';
import { describeAbtopFile, type ToolFile, type UsageTools } from '../usage-tools.ts';

export const codexUsageTools: UsageTools = {
  commands: [],
  listFiles({ platform, env, home }): ToolFile[] {
    const cacheDirectory =
      platform === 'darwin' ? path.join(home, 'Library/Caches') : env.XDG_CACHE_HOME || path.join(home, '.cache');
    return [describeAbtopFile('codex', path.join(cacheDirectory, 'abtop/codex-rate-limits.json'))];
  },
};
