import type { Launcher } from '../launcher.ts';
import { listBundledPrograms } from './desktop.ts';

export const claudeLauncher: Launcher = {
  listBundledPrograms,
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  // 130k of 200k tokens, at three bytes each for code, logs and Chinese.
  contextBytes: 390_000,
  cacheMinutes: 60,
  buildResumeArguments: (id) => ['--resume', id],
};
