import { fstatSync, readSync } from 'node:fs';
import { openFile } from '../../../platform/files.ts';
import { readBytes } from '../../../platform/lines.ts';
import { isCompressed } from '../rollouts.ts';

const HEADER_BYTES = [2048, 256 * 1024];
const TAIL_BYTES = 8192;
const HEADER = /^[^\n]*?"model_provider":\s*("(?:[^"\\]|\\.)*")/;
const SETTING = /^"model_provider_id":("(?:[^"\\]|\\.)*")/;
const readBuffer = Buffer.allocUnsafe(256 * 1024);

/** The provider in a rollout's header, then that of a settings record in its tail. Reads nothing in between. */
export function readProviderTags(file: string): string[] {
  try {
    if (isCompressed(file)) return parseProviderMatch(HEADER.exec(readBytes(file, 0, 64 * 1024).toString()));
    using opened = openFile(file);
    const read = (at: number, length: number): Buffer =>
      readBuffer.subarray(0, readSync(opened.descriptor, readBuffer, 0, length, at));
    let header: RegExpExecArray | null = null;
    for (const length of HEADER_BYTES) header ??= HEADER.exec(read(0, length).toString());
    const tail = read(Math.max(0, fstatSync(opened.descriptor).size - TAIL_BYTES), TAIL_BYTES);
    const at = tail.lastIndexOf('"model_provider_id":');
    return [header, at === -1 ? null : SETTING.exec(tail.toString('utf8', at))].flatMap(parseProviderMatch);
  } catch {
    return [];
  }
}

function parseProviderMatch(match: RegExpExecArray | null): string[] {
  return match?.[1] ? [JSON.parse(match[1])] : [];
}
