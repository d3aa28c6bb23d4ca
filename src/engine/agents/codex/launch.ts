import type { Launcher } from '../launcher.ts';
import { listBundledPrograms } from './desktop.ts';

export const codexLauncher: Launcher = {
  listBundledPrograms,
  installCommand: 'npm install -g @openai/codex',
  // 170k of 258k tokens, at three bytes each for code, logs and Chinese.
  contextBytes: 510_000,
  cacheMinutes: 60,
  buildResumeArguments: (id, cwd) => ['resume', id, '-C', cwd],
};
