/** Aborts on SIGINT, SIGTERM or SIGHUP, so that a job can shut down gracefully. */
export function createStopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  return controller.signal;
}
