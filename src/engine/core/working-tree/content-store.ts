import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../platform/errors.ts';
import { ignoreMissing } from '../../platform/files.ts';
import { writePrivateFile } from '../../platform/write.ts';
import { flushFiles } from './flush.ts';
import { t } from './messages.ts';

/** File contents by SHA-256: those added in memory, and those that a previous step saved in `sourceDirectory`. */
export class ContentStore {
  readonly #contents = new Map<string, Buffer>();
  readonly #sourceDirectory: string | undefined;

  constructor(sourceDirectory?: string) {
    this.#sourceDirectory = sourceDirectory;
  }

  add(content: Buffer): string {
    const contentHash = hashContent(content);
    this.#contents.getOrInsert(contentHash, content);
    return contentHash;
  }

  read(contentHash: string): Buffer {
    return this.#contents.getOrInsertComputed(contentHash, () => {
      const file = path.join(this.#sourceDirectory ?? '', contentHash);
      const content = ignoreMissing(() => readFileSync(file));
      if (!content || hashContent(content) !== contentHash) throw new UserError(t.invalidAttachment(file));
      return content;
    });
  }

  /** Writes the contents with `contentHashes` to `directory`, and flushes them to the disk. */
  async save(directory: string, contentHashes: readonly string[]): Promise<void> {
    const files = new Set(contentHashes.map((contentHash) => path.join(directory, contentHash)));
    for (const file of files) if (!existsSync(file)) writePrivateFile(file, this.read(path.basename(file)));
    await flushFiles(files);
  }
}

export function hashContent(content: Buffer | string): string {
  return hash('sha256', content);
}
