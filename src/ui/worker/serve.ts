import { createSystemContext } from '../../engine/platform/context.ts';
import { describeError } from '../../engine/platform/errors.ts';
import { enableRecovery } from '../../engine/workflows/history/enable-recovery.ts';
import type { WorkerRequest, WorkerResponse } from './client.ts';
import type { SessionList } from './queries.ts';
import type { Service } from './service.ts';

/** Handles the app's requests. The process exits once the app disconnects and pending requests complete. */
export function serveRequests(cwd: string | undefined): void {
  const ctx = enableRecovery(createSystemContext(process.env, cwd));
  let initialList: SessionList | undefined;
  let service: Promise<Service> | undefined;

  const handleRequest = async ({ id, method, input }: WorkerRequest): Promise<unknown> => {
    // The first frame waits for the session list, so it is read before the larger service bundle is loaded.
    if (!service && method === 'load' && (input as Parameters<Service['load']>[0]).queryKey === 'sessions') {
      initialList = (await import('./session-list.ts')).readSessionList(ctx);
      return { version: '', value: initialList };
    }
    service ??= import('./service.ts').then(({ createService }) => createService(ctx, initialList));
    return (await service)[method](input as never, (update?: unknown) => sendResponse({ id, update }));
  };
  process.on('message', async (request: WorkerRequest) => {
    try {
      sendResponse({ id: request.id, result: await handleRequest(request), done: true });
    } catch (error) {
      sendResponse({ id: request.id, error: describeError(error), done: true });
    }
  });
}

function sendResponse(response: WorkerResponse): void {
  process.send?.(response, undefined, undefined, () => {});
}
