import type { Context } from '../engine/platform/context.ts';
import { createWorkerPool } from './worker/client.ts';

/** Runs the app in this terminal, and exits the process when the user quits. */
export async function runApp(ctx: Context, { demo = false } = {}): Promise<void> {
  // A worker lists the sessions while Ink loads, so this file imports as little as possible.
  const workers = createWorkerPool(ctx);
  const prefetch = workers.call('lists', 'load', { queryKey: 'sessions', cached: undefined });
  // The first refresh reports a failure.
  prefetch.catch(() => {});
  // Stops the workers before the demo's exit listener removes the home that they write to.
  process.prependListener('exit', workers.close);
  // Keys typed before the first frame must not be echoed.
  process.stdin.setRawMode(true);
  const { renderApp } = await import('./render.tsx');
  await renderApp(ctx, workers, { demo, prefetch });
  process.exit();
}
