import path from 'node:path';
import { ignoreMissing } from '../../platform/files.ts';
import { asString, parseObject } from '../../platform/json.ts';
import { scanRecords } from './lineage.ts';

/** The names that Codex shows for its threads, by id. */
export function readThreadNames(codexDir: string): Map<string, string> {
  const names = new Map<string, string>();
  const readIndexLine = (bytes: Buffer): void => {
    const { id, thread_name: name } = parseObject(bytes.toString()) ?? {};
    if (typeof id !== 'string') return;
    if (asString(name)?.trim()) names.set(id, String(name));
    else names.delete(id);
  };
  ignoreMissing(() =>
    scanRecords(path.join(codexDir, 'session_index.jsonl'), readIndexLine, { chunkBytes: 128 * 1024 }),
  );
  return names;
}
