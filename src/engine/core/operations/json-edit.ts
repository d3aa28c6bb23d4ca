// jsonc-parser's own `modify` reformats the neighbouring property, so an edit and its undo would not cancel out.
import { createScanner, findNodeAtLocation, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { UserError } from '../../platform/errors.ts';
import { t } from './messages.ts';

/** The tree of a JSON object that may have comments, trailing commas or a byte order mark. */
export function parseJsonc(text: string, file: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const line = text.slice(0, errors[0]?.offset).split('\n').length;
  if (!root || errors.length > 0) throw new UserError(t.invalidJson(file, line), t.invalidJsonHint);
  if (root.type !== 'object') throw new UserError(t.notAnObject(file), t.invalidJsonHint);
  return root;
}

/** `text` with `keys` set to the JSON text `json`, or removed, and no other byte changed. */
export function editJsonc(text: string, file: string, keys: readonly string[], json: string | undefined): string {
  const root = parseJsonc(text, file);
  const node = findNodeAtLocation(root, [...keys]);
  if (node)
    return json === undefined
      ? removeProperty(text, node.parent ?? node)
      : replaceRange(text, node.offset, getEndOffset(node), json);
  if (json === undefined) return text;
  const parentKeys = keys.slice(0, -1);
  const parent = findNodeAtLocation(root, parentKeys);
  if (!parent) return editJsonc(editJsonc(text, file, parentKeys, '{}'), file, keys, json);
  if (parent.type !== 'object') throw new UserError(t.notAnObject(file), t.invalidJsonHint);
  return addProperty(text, parent, `${JSON.stringify(keys.at(-1))}: ${json}`, keys.length);
}

/** Serializes `value` with the indentation and line endings of `text`, for a key at nesting level `depth`. */
export function formatJsonValue(text: string, value: unknown, depth: number): string {
  return JSON.stringify(value, null, getIndent(text, 1)).replaceAll('\n', formatLineBreak(text, depth));
}

function addProperty(text: string, object: Node, property: string, depth: number): string {
  const last = object.children?.at(-1);
  const closeOffset = getEndOffset(object) - 1;
  const insertOffset = text.slice(0, closeOffset).trimEnd().length;
  const added = formatLineBreak(text, depth) + property;
  if (!last)
    return replaceRange(
      text,
      insertOffset,
      insertOffset,
      added + (insertOffset === closeOffset ? formatLineBreak(text, depth - 1) : ''),
    );
  if (findCommaAfter(text, last) !== undefined) return replaceRange(text, insertOffset, insertOffset, `${added},`);
  return replaceRange(
    replaceRange(text, insertOffset, insertOffset, added),
    getEndOffset(last),
    getEndOffset(last),
    ',',
  );
}

function removeProperty(text: string, property: Node): string {
  const object = property.parent ?? property;
  const siblings = object.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = findCommaAfter(text, property) ?? (previous && findCommaAfter(text, previous));
  const whitespaceStart = text.slice(0, property.offset).trimEnd().length;
  const inside =
    text.slice(object.offset + 1, property.offset) + text.slice(getEndOffset(property), getEndOffset(object) - 1);
  if (inside.trim() === '') return replaceRange(text, object.offset, getEndOffset(object), '{}');
  // The line break before the property may be all that ends a comment.
  const endsComment = /\/\/.*$/.test(text.slice(previous ? getEndOffset(previous) : object.offset, whitespaceStart));
  const isLineEnd = /^,?[ \t]*\r?\n/.test(text.slice(getEndOffset(property)));
  const removedRanges = [
    [endsComment && !isLineEnd ? property.offset : whitespaceStart, getEndOffset(property)] as const,
  ];
  if (comma !== undefined) removedRanges.push([comma, comma + 1]);
  return removedRanges.sort(([a], [b]) => b - a).reduce((rest, [from, to]) => replaceRange(rest, from, to, ''), text);
}

function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function formatLineBreak(text: string, depth: number): string {
  return (text.includes('\r\n') ? '\r\n' : '\n') + getIndent(text, depth);
}

function getIndent(text: string, depth: number): string {
  return (/^([ \t]+)"/m.exec(text)?.[1] ?? '  ').repeat(depth);
}

function getEndOffset(node: Node): number {
  return node.offset + node.length;
}

function replaceRange(text: string, from: number, to: number, inserted: string): string {
  return text.slice(0, from) + inserted + text.slice(to);
}
