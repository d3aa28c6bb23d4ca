import { lstatSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { UserError } from '../../platform/errors.ts';
import { asObject, type JsonObject } from '../../platform/json.ts';
import { abbreviateHome } from '../../platform/paths.ts';
import { buildFileStep, readExactText, removeStepTempFiles, replaceText, resolveDanglingSymlink } from './file-step.ts';
import { editJsonc, formatJsonValue, parseJsonc } from './json-edit.ts';
import { t } from './messages.ts';
import type { Step, StepKind, StepState } from './plan.ts';

const jsonSchema = z.object({
  path: z.string(),
  keys: z.array(z.string()),
  /** The value's source text, so that an undo preserves its formatting and comments. Undefined if the key is absent. */
  before: z.optional(z.string()),
  after: z.optional(z.string()),
  /** The number of the key's ancestor objects that existed, counting the root. */
  existing: z.number(),
});

type JsonChange = z.infer<typeof jsonSchema>;

export const jsonKind: StepKind<JsonChange> = {
  name: 'json-key',
  schema: jsonSchema,
  cleanUp: removeStepTempFiles,
  undo(ctx, { path: file, keys, before, after, existing }): Step[] {
    // A value that was modified after the step is not reverted.
    if (!isSameValue(readValueText(file, keys), after)) return [];
    return buildChangeSteps(t.restoreKey(keys.join('.'), abbreviateHome(ctx, file)), file, keys, before, existing);
  },
  readState(_ctx, { path: file, keys, before, after }): StepState {
    const current = readValueText(file, keys);
    if (isSameValue(current, before)) return 'reverted';
    return isSameValue(current, after) ? 'applied' : 'modified';
  },
};

/** Parses `file` as JSONC. Returns an empty object if it is missing. A syntax error throws with its line number. */
export function readJsonc(file: string): JsonObject {
  const text = defaultToEmptyObject(readExactText(file));
  return asObject(parse(text.slice(parseJsonc(text, file).offset), [], { allowTrailingComma: true }));
}

/**
 * Sets one key of a JSON file, or removes it when `value` is undefined. Returns no step if nothing changes.
 * It is applied and undone by key, so other steps and programs may edit the rest of the file.
 */
export function buildJsonSteps(summary: string, file: string, keys: readonly string[], value: unknown): Step[] {
  const after = value === undefined ? undefined : formatJsonValue(readExactText(file) ?? '', value, keys.length);
  return buildChangeSteps(summary, resolveDanglingSymlink(file), keys, after, keys.length);
}

/** Ancestor objects of the key that are deeper than `retainedDepth` are removed if they become empty. */
function buildChangeSteps(
  summary: string,
  file: string,
  keys: readonly string[],
  after: string | undefined,
  retainedDepth: number,
): Step[] {
  const before = readValueText(file, keys);
  if (isSameValue(before, after)) return [];
  const parents = keys.map((_, depth) => keys.slice(0, depth));
  const existing =
    readExactText(file) === undefined ? 0 : parents.filter((parent) => readValueText(file, parent)).length;
  const apply = (): void => {
    const current = readExactText(file);
    const currentValue = readValueText(file, keys);
    if (isSameValue(currentValue, after)) return;
    if (!isSameValue(currentValue, before)) throw new UserError(t.modifiedSincePlan(file), t.tryAgain);
    let text = editJsonc(defaultToEmptyObject(current), file, keys, after);
    for (const parent of parents.slice(Math.max(1, retainedDepth)).reverse()) {
      if (findNodeAtLocation(parseJsonc(text, file), parent)?.children?.length === 0)
        text = editJsonc(text, file, parent, undefined);
    }
    parseJsonc(text, file);
    const isCreatedAndEmpty = retainedDepth === 0 && text.trim() === '{}' && !lstatSync(file).isSymbolicLink();
    replaceText(file, current, isCreatedAndEmpty ? undefined : text);
  };
  return [buildFileStep(jsonKind, summary, { path: file, keys: [...keys], before, after, existing }, apply)];
}

function readValueText(file: string, keys: readonly string[]): string | undefined {
  const text = defaultToEmptyObject(readExactText(file));
  const node = findNodeAtLocation(parseJsonc(text, file), [...keys]);
  return node && text.slice(node.offset, node.offset + node.length);
}

function defaultToEmptyObject(text: string | undefined): string {
  return text?.trim() ? text : '{}\n';
}

function isSameValue(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined ? a === b : isDeepStrictEqual(parse(a), parse(b));
}
