// Edits to config.toml as text. A TOML patcher drops the comments above a key that it removes.

import { isDeepStrictEqual } from 'node:util';
import { parseToml } from '../../platform/config.ts';
import { UserError } from '../../platform/errors.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { asObject, type JsonObject } from '../../platform/json.ts';
import { t } from './provider-tags/messages.ts';

export function parseConfigText(text: string, file: string): JsonObject {
  return parseToml(text.replace(/^\ufeff/, ''), file);
}

/** Adds a `[model_providers.ID]` table at the end. */
export function withProviderTable(text: string, file: string, id: string, table: Record<string, string>): string {
  const config = parseConfigText(text, file);
  const lines = Object.entries(table).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const gap = text === '' ? [] : text.endsWith('\n') ? [''] : ['', ''];
  const added = text + [...gap, `[model_providers.${id}]`, ...lines, ''].join(detectNewline(text));
  const expected = { ...config, model_providers: { ...asObject(config.model_providers), [id]: table } };
  return selectMatchingEdit(expected, [added], file);
}

/** Removes the `[model_providers.ID]` table and the blank line above it. Comment lines in it stay. */
export function withoutProviderTable(text: string, file: string, id: string): string {
  const { model_providers: providers, ...rest } = parseConfigText(text, file);
  const { [id]: _removed, ...otherProviders } = asObject(providers);
  const header = String.raw`[ \t]*\[[ \t]*["']?model_providers["']?[ \t]*\.[ \t]*["']?${RegExp.escape(id)}["']?[ \t]*\]`;
  const table = String.raw`(?<=^\ufeff?|\n)(?:\r?\n)?${header}[^\n]*\n((?:(?![ \t]*\[)[^\n]*(?:\n|$))*)`;
  const edits = [...text.matchAll(new RegExp(table, 'g'))].map(({ 0: match, 1: body = '', index }) => {
    const retainedLines = body.split(/(?<=\n)/).filter((line) => /^\s*(?:#|$)/.test(line));
    return text.slice(0, index) + retainedLines.join('') + text.slice(index + match.length);
  });
  const expected = { ...rest, model_providers: otherProviders };
  return selectMatchingEdit(expected, edits, file);
}

function selectMatchingEdit(expected: JsonObject, edits: readonly string[], file: string): string {
  const isMatch = (text: string): boolean =>
    isDeepStrictEqual(normalizeConfig(parseConfigText(text, file)), normalizeConfig(expected));
  const edit = edits.find((text) => ignoreErrors(() => isMatch(text)));
  if (edit === undefined) throw new UserError(t.cannotEdit(file, 'model_providers'), t.editByHand);
  return edit;
}

// An empty `model_providers` table means the same as none.
function normalizeConfig(config: JsonObject): JsonObject {
  return structuredClone({ model_providers: {}, ...config });
}

export function detectNewline(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
