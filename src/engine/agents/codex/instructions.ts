import path from 'node:path';
import { ignoreErrors } from '../../platform/files.ts';
import { asArray, asNumber, asString } from '../../platform/json.ts';
import { isInside, listAncestors } from '../../platform/paths.ts';
import { findWorkingTree } from '../../platform/project.ts';
import {
  type InstructionFile,
  type ListInstructions,
  listTouchedDirectories,
  readInstructionText,
} from '../instructions.ts';
import { readCodexConfig } from './config.ts';

const DEFAULT_MAX_BYTES = 32 * 1024;

/** One file per directory from the repository's root to `cwd`, within one size limit. The model looks for deeper ones. */
export const listCodexInstructions: ListInstructions = (scope) => {
  const { cwd, configDirectory } = scope;
  const config = ignoreErrors(() => readCodexConfig(configDirectory)) ?? {};
  const fallbackNames = asArray(config.project_doc_fallback_filenames).flatMap((name) => asString(name) ?? []);
  const findFile = (directory: string): InstructionFile[] => {
    for (const name of ['AGENTS.override.md', 'AGENTS.md', ...fallbackNames]) {
      const text = readInstructionText(path.join(directory, name));
      // Even an empty file hides the names after it.
      if (text !== undefined) return [{ path: path.join(directory, name), text, directory }];
    }
    return [];
  };
  const root = findWorkingTree(cwd)?.root ?? cwd;
  let remainingBytes = asNumber(config.project_doc_max_bytes) ?? DEFAULT_MAX_BYTES;
  const loaded = listAncestors(cwd)
    .filter((directory) => isInside(directory, root))
    .sort()
    .flatMap(findFile)
    .flatMap((file) => {
      const bytes = Buffer.from(file.text).subarray(0, Math.max(0, remainingBytes));
      remainingBytes -= bytes.length;
      return bytes.length > 0 ? { ...file, text: bytes.toString() } : [];
    });
  const nested = listTouchedDirectories(scope)
    .flatMap(findFile)
    .map((file) => ({ ...file, isOptional: true }));
  return [...loaded, ...nested].filter(({ directory }) => directory !== configDirectory);
};
