// Random access to a rollout. A compressed one can only be decompressed forwards, so the decompressor stays open briefly.
import { statSync } from 'node:fs';
import { readBytes, readChunksInSteps, type Steps } from '../../platform/lines.ts';
import { isCompressed } from './rollouts.ts';

/** Decompressed bytes retained before the last span read, for reads that go backwards. */
const LOOKBEHIND_BYTES = 16 * 1024 * 1024;
const IDLE_TIMEOUT_MS = 2000;

let current: SpanReader | undefined;

export function readSpan(file: string, offset: number, length: number): Buffer {
  if (!isCompressed(file)) return readBytes(file, offset, length);
  const { ino, size, ctimeMs } = statSync(file);
  const revision = `${ino}:${size}:${ctimeMs}:${file}`;
  if (current?.revision !== revision || offset < current.start) {
    closeReader();
    current = new SpanReader(file, revision);
  }
  return current.read(offset, length);
}

function closeReader(): void {
  current?.close();
  current = undefined;
}

class SpanReader {
  /** The offset of the first retained block. */
  start = 0;
  #end = 0;
  readonly #blocks: Buffer[] = [];
  readonly #steps: Steps;
  readonly #idleTimer = setTimeout(closeReader, IDLE_TIMEOUT_MS).unref();
  readonly revision: string;

  constructor(file: string, revision: string) {
    this.revision = revision;
    this.#steps = readChunksInSteps(file, { start: 0, end: Number.POSITIVE_INFINITY, chunkBytes: 0 }, (block) => {
      this.#blocks.push(Buffer.from(block));
      this.#end += block.length;
      return true;
    });
  }

  read(offset: number, length: number): Buffer {
    this.#idleTimer.refresh();
    while (this.#end < offset + length && !this.#steps.next().done) {
      while (this.start + (this.#blocks[0]?.length ?? Number.POSITIVE_INFINITY) < offset - LOOKBEHIND_BYTES) {
        this.start += this.#blocks.shift()?.length ?? 0;
      }
    }
    const parts: Buffer[] = [];
    let position = this.start;
    for (const block of this.#blocks) {
      if (position >= offset + length) break;
      if (position + block.length > offset) {
        parts.push(block.subarray(Math.max(0, offset - position), offset + length - position));
      }
      position += block.length;
    }
    return Buffer.concat(parts);
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    this.#steps.return();
  }
}
