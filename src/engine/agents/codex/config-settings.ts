// Reads and sets any value of config.toml by key path, as a text edit that keeps comments and layout.

import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../platform/errors.ts';
import { ignoreErrors } from '../../platform/files.ts';
import { asObject, isObject, type JsonObject } from '../../platform/json.ts';
import { detectNewline, parseConfigText } from './config-edit.ts';
import { t } from './provider-tags/messages.ts';

/** Values as TOML literals, by dotted key path. An undefined value is an absent key. */
export type SettingValues = ReadonlyMap<string, string | undefined>;

/** A table header, an assignment, or a line with neither. `path` is the full dotted key path. */
interface Statement {
  readonly type: 'header' | 'assignment' | 'blank';
  readonly text: string;
  readonly path: string;
}

const KEY = String.raw`(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=\]])+`;
const HEADER = new RegExp(String.raw`^\s*\[+(${KEY})\]`);
const ASSIGNMENT = new RegExp(String.raw`^(${KEY})=[ \t]*`);

/** Every value of `table` that is not itself a table. */
export function flattenSettings(table: JsonObject, prefix = ''): Map<string, string> {
  return new Map(
    Object.entries(table).flatMap(([key, value]) =>
      isObject(value)
        ? [...flattenSettings(value, `${prefix}${formatKey(key)}.`)]
        : [[prefix + formatKey(key), formatValue(value)] as const],
    ),
  );
}

export function withSettings(text: string, file: string, values: SettingValues): string {
  // Removals go first, since a key may change from a table to a value or back.
  const entries = [...values].sort(([, a], [, b]) => Number(a !== undefined) - Number(b !== undefined));
  return entries.reduce((current, [path, value]) => withSetting(current, file, path, value), text);
}

/** Sets top-level keys to strings, or removes those that are undefined. */
export function withTopLevel(text: string, file: string, values: Record<string, string | undefined>): string {
  return withSettings(text, file, new Map(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)])));
}

function withSetting(text: string, file: string, path: string, value: string | undefined): string {
  const expected = flattenSettings(parseConfigText(text, file));
  if (expected.get(path) === value) return text;
  if (value === undefined) expected.delete(path);
  else expected.set(path, value);
  const [prefix = ''] = /^\ufeff?(?:#:schema[^\n]*\n)?/.exec(text) ?? [];
  const edited = listCandidates(splitStatements(text.slice(prefix.length)), path, expected, detectNewline(text))
    .map((candidate) => prefix + candidate)
    .find((candidate) =>
      isDeepStrictEqual(
        ignoreErrors(() => flattenSettings(parseFragment(candidate))),
        expected,
      ),
    );
  if (edited === undefined) throw new UserError(t.cannotEdit(file, path), t.editByHand);
  return edited;
}

function listCandidates(statements: Statement[], path: string, expected: SettingValues, newline: string): string[] {
  const texts = statements.map(({ text }) => text);
  const listChildren = (table: string): string[] =>
    [...expected].flatMap(([key, value]) =>
      key.startsWith(`${table}.`) ? `${key.slice(table.length + 1)} = ${value}` : [],
    );
  const index = statements.findIndex((it) => it.type === 'assignment' && `${path}.`.startsWith(`${it.path}.`));
  const existing = statements[index];
  if (existing) {
    const children = listChildren(existing.path);
    const value = children.length > 0 ? `{ ${children.join(', ')} }` : expected.get(existing.path);
    const [left, trailer] = splitAroundValue(existing.text);
    if (value) return [texts.with(index, left + value + trailer).join('')];
    texts[index] = trailer.includes('#') ? trailer.trimStart() : '';
    // Codex rejects some empty tables, such as an MCP server's, so an emptied table loses its header.
    const isEmptied = (it: Statement): boolean =>
      it.type === 'header' && path.startsWith(`${it.path}.`) && listChildren(it.path).length === 0;
    return [texts.filter((_, at) => !isEmptied(statements[at] as Statement)).join('')];
  }

  const endLine = (text: string): string => (text === '' || text.endsWith('\n') ? text : text + newline);
  const formatLine = (table: string): string =>
    `${table ? path.slice(table.length + 1) : path} = ${expected.get(path)}${newline}`;
  const parentPath = parseKeys(path).slice(0, -1).map(formatKey).join('.');
  const headers = [...statements.entries()].filter(([, it]) => it.type === 'header' && path.startsWith(`${it.path}.`));
  const insert = ([at, header]: [number, Statement]): string =>
    texts.with(at, endLine(header.text) + formatLine(header.path)).join('');
  return [
    ...headers.filter(([, header]) => header.path === parentPath).map(insert),
    ...(parentPath ? [`${endLine(texts.join(''))}[${parentPath}]${newline}${formatLine(parentPath)}`] : []),
    ...headers.map(insert),
    formatLine('') + texts.join(''),
  ];
}

function splitAroundValue(assignment: string): [left: string, trailer: string] {
  const [left = ''] = ASSIGNMENT.exec(assignment) ?? [];
  // The comment starts at the first `#` before which the assignment is complete.
  const end = [...assignment.matchAll(/[ \t]*(?:#|\r?\n|$)/g)].find(
    ({ index }) => canParse(assignment.slice(0, index)) && index > left.length,
  );
  return [left, assignment.slice(end?.index)];
}

// An assignment ends at the first line end where it parses, which covers multi-line strings and arrays.
function splitStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let [pending, table] = ['', ''];
  for (const line of text.split(/(?<=\n)/)) {
    pending += line;
    if (!canParse(pending)) continue;
    const header = HEADER.exec(pending)?.[1];
    const key = header ?? (/^\s*(?:#|$)/.test(pending) ? undefined : ASSIGNMENT.exec(pending)?.[1]);
    const path = key ? parseKeys(key).map(formatKey).join('.') : '';
    if (header) table = `${path}.`;
    statements.push({
      type: header ? 'header' : key ? 'assignment' : 'blank',
      text: pending,
      path: header ? path : table + path,
    });
    pending = '';
  }
  return statements;
}

function parseKeys(dottedKey: string): string[] {
  const listKeys = (node: unknown): string[] =>
    Object.entries(asObject(node)).flatMap(([key, child]) => [key, ...listKeys(child)]);
  return listKeys(parseFragment(`${dottedKey} = 0`));
}

function parseFragment(text: string): JsonObject {
  return parseConfigText(text, '');
}

function canParse(text: string): boolean {
  return ignoreErrors(() => parseFragment(text)) !== undefined;
}

function formatKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
}

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(', ')}]`;
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).map(([key, child]) => `${formatKey(key)} = ${formatValue(child)}`);
  return `{ ${entries.join(', ')} }`;
}
