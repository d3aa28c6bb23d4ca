import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { removeTemporaryFiles, replaceAtomically } from '../../platform/atomic-file.ts';
import { UserError } from '../../platform/errors.ts';
import { ignoreMissing } from '../../platform/files.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { createPrivateDirectory } from '../../platform/write.ts';
import { listMissingDirectories } from './directories.ts';
import { decodeLossless, encodeLossless } from './lossless-text.ts';
import { t } from './messages.ts';
import { buildStep, type Step, type StepKind } from './plan.ts';
import { describeEdit, getEditState, revertEdit, textEditSchema } from './text-edit.ts';

const fileSchema = z.object({
  path: z.string(),
  mode: z.number(),
  edit: textEditSchema,
  /** Set when the step removes or restores a symlink at `path`, without modifying its target. */
  symlinkTarget: z.optional(z.string()),
});

type FileChange = z.infer<typeof fileSchema>;

export const fileKind: StepKind<FileChange> = {
  name: 'file',
  schema: fileSchema,
  cleanUp: removeStepTempFiles,
  undo(ctx, change): Step[] {
    const { path: file, mode, edit, symlinkTarget } = change;
    const current = readExactText(file);
    // A file that was modified after the step is not reverted.
    if (getEditState(edit, current) !== 'applied') return [];
    const previousText = revertEdit(edit, current);
    const summary = (previousText === undefined ? t.removeFile : t.restoreFile)(abbreviateHome(ctx, file));
    if (symlinkTarget === undefined || previousText === undefined)
      return buildFileSteps(summary, file, previousText, mode);
    const data = { ...change, edit: describeEdit(undefined, previousText) };
    return [buildStep(fileKind, summary, data, () => symlinkSync(symlinkTarget, file))];
  },
  readState: (_ctx, { path: file, edit }) => getEditState(edit, readExactText(file)),
};

/** Writes a small text file, or removes it when `text` is undefined. Returns no step if nothing changes. */
export function buildFileSteps(
  summary: string,
  requestedPath: string,
  text: string | undefined,
  newFileMode = 0o600,
): Step[] {
  const file = resolveDanglingSymlink(requestedPath);
  const before = readExactText(file);
  if (before === text) return [];
  const mode = before === undefined ? newFileMode : statSync(file).mode & 0o7777;
  const symlinkTarget = text === undefined ? findSymlinkTarget(file) : undefined;
  const data = { path: file, mode, edit: describeEdit(before, text), symlinkTarget };
  return [buildFileStep(fileKind, summary, data, () => replaceText(file, before, text, mode))];
}

/** A step that writes `data.path`, and records the directories that it must create for that. */
export function buildFileStep<Data extends { readonly path: string }>(
  kind: StepKind<Data>,
  summary: string,
  data: Data,
  apply: Step['apply'],
): Step {
  return {
    ...buildStep(kind, summary, data, apply),
    createdDirectories: listMissingDirectories(path.dirname(data.path)),
  };
}

/** The path that a write creates if `file` is a dangling symlink, so that an undo removes that and keeps the symlink. */
export function resolveDanglingSymlink(file: string): string {
  // statSync reports a symlink loop.
  const target = ignoreMissing(() => statSync(file)) ? undefined : findSymlinkTarget(file);
  return target === undefined ? file : resolveDanglingSymlink(path.resolve(realpathSync(path.dirname(file)), target));
}

/** A file's text with its byte order mark and any invalid UTF-8, so that writing it back changes no other byte. */
export function readExactText(file: string): string | undefined {
  return ignoreMissing(() => decodeLossless(readFileSync(file)));
}

/** Atomically replaces `file`, following symlinks and preserving its mode. Throws if its content is not `before`. */
export function replaceText(
  file: string,
  before: string | undefined,
  text: string | undefined,
  newFileMode = 0o600,
): void {
  if (readExactText(file) !== before) throw new UserError(t.modifiedSincePlan(file), t.tryAgain);
  if (text === undefined) {
    rmSync(file, { force: true });
    return;
  }
  createPrivateDirectory(path.dirname(file));
  const previous = before === undefined ? undefined : statSync(file);
  replaceAtomically(resolveTarget(file), (temporaryFile) => {
    writeFileSync(temporaryFile, encodeLossless(text), { mode: 0o600, flush: true });
    if (previous && process.getuid?.() === 0) chownSync(temporaryFile, previous.uid, previous.gid);
    chmodSync(temporaryFile, previous?.mode ?? newFileMode);
  });
}

/** Removes the temporary files of an interrupted `replaceText`, since a copy of a config may contain API keys. */
export function removeStepTempFiles({ path: file }: { readonly path: string }): void {
  removeTemporaryFiles(resolveTarget(file));
}

function resolveTarget(file: string): string {
  return existsSync(file) ? realpathSync(file) : resolveDanglingSymlink(file);
}

function findSymlinkTarget(file: string): string | undefined {
  return ignoreMissing(() => lstatSync(file))?.isSymbolicLink() ? readlinkSync(file) : undefined;
}
