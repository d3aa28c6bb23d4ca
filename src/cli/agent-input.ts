import { fstatSync, readSync } from 'node:fs';
import { getErrorCode } from '../engine/platform/errors.ts';
import { parseObject } from '../engine/platform/json.ts';

const RETRY_DELAY_MS = 5;
const MAX_RETRIES = 200;

/**
 * The JSON that an agent pipes to a status line or hook; empty on a terminal. It stops at the end of the object
 * rather than of the pipe, and does without `process.stdin`, which takes longer to load than either takes to run.
 */
export function readAgentInput(maxBytes: number = 1024 * 1024): string {
  if (fstatSync(0).isCharacterDevice()) return '';
  const buffer = Buffer.allocUnsafe(maxBytes);
  let length = 0;
  for (let retryCount = 0; retryCount < MAX_RETRIES && length < maxBytes;) {
    try {
      const bytesRead = readSync(0, buffer, length, maxBytes - length, null);
      length += bytesRead;
      const isPossiblyComplete = /\}\s*$/.test(buffer.toString('latin1', Math.max(0, length - 8), length));
      if (bytesRead === 0 || (isPossiblyComplete && parseObject(buffer.toString('utf8', 0, length)))) break;
    } catch (error) {
      if (getErrorCode(error) !== 'EAGAIN') break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_DELAY_MS);
      retryCount += 1;
    }
  }
  return buffer.toString('utf8', 0, length);
}
