import { constants } from 'node:os';
import { render } from 'ink';
import type { Context } from '../engine/platform/context.ts';
import { showError } from './actions/app.ts';
import { type ConnectOptions, connectStore } from './actions/connect.ts';
import { runStartupTasks } from './actions/startup-tasks.ts';
import { App } from './components/app.tsx';
import type { WorkerPool } from './worker/client.ts';

/** Mounts the app on the process's terminal. Resolves when it unmounts. */
export async function renderApp(
  ctx: Context,
  workers: WorkerPool,
  options: Omit<ConnectOptions, 'size'>,
): Promise<void> {
  const { stdin, stdout } = process;
  const size = { columns: stdout.columns || 80, rows: stdout.rows || 24 };
  const { services, ready, close } = connectStore(ctx, workers, { ...options, size });
  process.prependListener('exit', close).on('uncaughtException', (error) => showError(services, error));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const) {
    const isKeyboardSignal = signal === 'SIGINT' || signal === 'SIGQUIT';
    process.on(signal, () => {
      const { isSuspended } = services.store.get();
      if (isKeyboardSignal && isSuspended) return;
      process.exitCode = 128 + constants.signals[signal];
      if (isSuspended || signal === 'SIGHUP') process.exit();
      // The signal may have interrupted a write. Exiting at once would drop the output that restores the terminal.
      ink.unmount();
    });
  }
  // Both streams fail once the terminal is closed.
  for (const stream of [stdin, stdout]) stream.on('error', () => process.exit(1));

  const ink = render(<App services={services} />, {
    alternateScreen: true,
    incrementalRendering: true,
    interactive: true,
    exitOnCtrlC: false,
    patchConsole: false,
    maxFps: 120,
  });
  if (!options.demo) void ready.then(ink.waitUntilRenderFlush).then(() => runStartupTasks(services));
  await ink.waitUntilExit().catch((error: Error) => {
    process.stderr.write(`${error.stack}\n`);
    process.exit(1);
  });
}
