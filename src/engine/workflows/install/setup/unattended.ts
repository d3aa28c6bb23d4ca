import { runOperation } from '../../../core/operations/apply.ts';
import type { Context } from '../../../platform/context.ts';
import { HomeFailures } from './home-failures.ts';
import { t } from './messages.ts';
import { planSetup } from './plan.ts';

export async function setUpUnattended(ctx: Context): Promise<string[]> {
  const failures = new HomeFailures();
  const notices = await failures.retryWithoutFailed(ctx, async () => {
    const manifest = await runOperation(ctx, () => planSetup(ctx, { unattended: true }, failures));
    return manifest ? [t.finished(manifest.summary, manifest.id)] : [];
  });
  return [...notices, ...failures.messages.map((message) => `ccx setup: ${message}`)];
}
