import { statSync } from 'node:fs';
import path from 'node:path';
import { ignoreErrors } from '../platform/files.ts';
import { readBytes } from '../platform/lines.ts';
import { isInside, listAncestors } from '../platform/paths.ts';

export interface InstructionScope {
  /** The canonical directory in which the agent starts. */
  readonly cwd: string;
  /** The agent's config directory. */
  readonly configDirectory: string;
  readonly userHome: string;
  /** The absolute paths of the files that the session read or edited. Instructions beside them apply too. */
  readonly touchedFiles: readonly string[];
}

export interface InstructionFile {
  readonly path: string;
  /** The part that the agent loads. */
  readonly text: string;
  /** The directory to which it belongs. A link to a file outside this directory may lead to anything. */
  readonly directory: string;
  /** It applies, but the agent does not always load it by itself. */
  readonly isOptional?: boolean;
}

/** Lists the project's instructions that an agent obeys, outermost first, and never the user's global ones. */
export type ListInstructions = (scope: InstructionScope) => InstructionFile[];

const MAX_FILE_BYTES = 1024 * 1024;

/** Undefined unless `file` is a readable regular file. Has no BOM and no CRLF. */
export function readInstructionText(file: string): string | undefined {
  return ignoreErrors(() => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    return new TextDecoder().decode(readBytes(file, 0, Math.min(stats.size, MAX_FILE_BYTES))).replaceAll('\r\n', '\n');
  });
}

/** The directories below `cwd` that contain a touched file, at any depth, outermost first. */
export function listTouchedDirectories({ cwd, touchedFiles }: InstructionScope): string[] {
  const directories = new Set(touchedFiles.flatMap((file) => listAncestors(path.dirname(file))));
  return [...directories].filter((directory) => directory !== cwd && isInside(directory, cwd)).sort();
}
