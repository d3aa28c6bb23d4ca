import type { PathLike } from 'node:fs';
import { open } from 'node:fs/promises';

const CONCURRENCY = 16;

/** Flushes `files` to the disk. Concurrent calls share a journal commit, which is several times faster. */
export async function flushFiles(files: Iterable<PathLike>): Promise<void> {
  const queue = [...files].values();
  const flushQueue = async (): Promise<void> => {
    for (const file of queue) {
      await using handle = await open(file);
      await handle.sync();
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, flushQueue));
}

/** Makes the renames in `directories` durable. Some network filesystems cannot flush a directory. */
export function flushDirectories(directories: Iterable<PathLike>): Promise<void> {
  return flushFiles(directories).catch(() => {});
}
