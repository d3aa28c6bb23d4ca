import { execFileSync } from 'node:child_process';

export default function buildOnce() {
  if (!process.env.CCX_SKIP_BUILD) execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
