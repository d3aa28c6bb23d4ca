import { hash } from 'node:crypto';
import { diffLines } from 'diff';
import * as z from 'zod/mini';
import type { StepState } from './plan.ts';

/** The lines of a file that changed, and a digest of each state. A null digest means that there was no file. */
export const textEditSchema = z.object({
  before: z.nullable(z.string()),
  after: z.nullable(z.string()),
  /** The `length` UTF-16 units at offset `at` of the new text replaced `was`. */
  hunks: z.array(z.object({ at: z.number(), length: z.number(), was: z.string() })),
});

export type TextEdit = z.infer<typeof textEditSchema>;

export function describeEdit(before: string | undefined, after: string | undefined): TextEdit {
  const hunks: TextEdit['hunks'] = [];
  let at = 0;
  for (const { added, removed, value } of diffLines(before ?? '', after ?? '')) {
    if (added) hunks.push({ at, length: value.length, was: '' });
    if (removed) hunks.push({ at, length: 0, was: value });
    else at += value.length;
  }
  return { before: hashText(before), after: hashText(after), hunks };
}

/** Whether a file is as it was before the edit, as the edit left it, or has been changed since. */
export function getEditState(edit: TextEdit, current: string | undefined): StepState {
  const digest = hashText(current);
  if (digest === edit.before) return 'reverted';
  return digest === edit.after ? 'applied' : 'modified';
}

/** The exact previous text of a file whose state is `applied`; undefined if there was no file. */
export function revertEdit(edit: TextEdit, current: string | undefined): string | undefined {
  if (edit.before === null) return undefined;
  const revert = (text: string, { at, length, was }: TextEdit['hunks'][number]): string =>
    text.slice(0, at) + was + text.slice(at + length);
  return edit.hunks.reduceRight(revert, current ?? '');
}

function hashText(text: string | undefined): string | null {
  return text === undefined ? null : hash('sha256', text);
}
