import { createHash, hash } from 'node:crypto';
import { copyFileSync, existsSync, linkSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import { replaceAtomically } from '../../../platform/atomic-file.ts';
import { listDirectory } from '../../../platform/files.ts';
import { createPrivateDirectory } from '../../../platform/write.ts';
import { isCompressed, listRollouts } from '../rollouts.ts';
import { createEmptyEdit, type RolloutEdit } from './edit.ts';
import { type Write, writeEditedContent } from './write-rollout.ts';

// A frame's size must not be mistaken for the rollout's.
const FRAME_OPTIONS = { params: { [constants.ZSTD_c_contentSizeFlag]: 0 } };

/**
 * Returns a function that writes an edited `.zst` rollout. Compressors differ in their output, so the file as
 * Codex wrote it is hard-linked under `directory`, and reused when an undo restores the same content.
 */
export function createCompressor(codexDir: string, directory: string): (edit: RolloutEdit, write: Write) => void {
  const originals = path.join(directory, hash('sha256', codexDir).slice(0, 16));
  createPrivateDirectory(originals);
  const names = listDirectory(originals).map(({ name }) => name);
  const compressedIds = new Set(
    listRollouts(codexDir).flatMap((item) => (isCompressed(item.path) ? [item.rolloutId] : [])),
  );
  for (const name of names) if (!compressedIds.has(name.split('_')[0] ?? '')) rmSync(path.join(originals, name));

  return (edit, write) => {
    const { rolloutId, path: file } = edit.scan;
    // Retagging preserves the mtime, so a different mtime means that Codex has recompressed the thread.
    const prefix = `${rolloutId}_${edit.time}_`;
    const getOriginalPath = (item: RolloutEdit): string =>
      path.join(originals, `${prefix}${hashEditedContent(item)}.zst`);
    if (!names.some((name) => name.startsWith(prefix) && name.endsWith('.zst'))) {
      for (const name of names) if (name.startsWith(rolloutId)) rmSync(path.join(originals, name), { force: true });
      backUpOriginal(file, getOriginalPath(createEmptyEdit(edit.scan)));
    } else {
      const original = getOriginalPath(edit);
      if (existsSync(original)) return write(readFileSync(original));
    }
    // One frame per chunk bounds the memory; decoders read concatenated frames as one stream.
    writeEditedContent(edit, (bytes) => bytes.length > 0 && write(zstdCompressSync(bytes, FRAME_OPTIONS)));
  };
}

function hashEditedContent(edit: RolloutEdit): string {
  const hasher = createHash('sha256');
  writeEditedContent(edit, (bytes) => hasher.update(bytes));
  return hasher.digest('hex').slice(0, 32);
}

function backUpOriginal(file: string, backupPath: string): void {
  try {
    linkSync(realpathSync(file), backupPath);
  } catch {
    // Hard links fail across file systems. The copy is atomic, so a truncated one is never used as the original.
    replaceAtomically(backupPath, (temporaryPath) => copyFileSync(file, temporaryPath));
  }
}
