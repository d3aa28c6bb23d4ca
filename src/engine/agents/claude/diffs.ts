import { asArray, asNumber, asObject, asString, type JsonObject } from '../../platform/json.ts';

/** An edit as diff lines: the patch that Claude recorded with the result, or else one made from the arguments. */
export function buildEditDiff(input: JsonObject, result: JsonObject): string {
  const hunks = asArray(result.structuredPatch).map(asObject);
  if (hunks.length > 0) return hunks.flatMap(formatHunk).join('\n');
  const edits = Array.isArray(input.edits) ? input.edits.map(asObject) : [input];
  return edits
    .flatMap((edit) => {
      const removed = prefixLines('-', edit.old_string);
      const added = prefixLines('+', edit.new_string ?? edit.content ?? edit.new_source);
      return removed.length + added.length === 0 ? [] : ['@@'].concat(removed, added);
    })
    .join('\n');
}

function formatHunk(hunk: JsonObject): string[] {
  const formatRange = (start: unknown, lines: unknown): string => `${asNumber(start) ?? 0},${asNumber(lines) ?? 0}`;
  const lines = asArray(hunk.lines).flatMap((line) => (typeof line === 'string' && /^[-+ ]/.test(line) ? line : []));
  return [`@@ -${formatRange(hunk.oldStart, hunk.oldLines)} +${formatRange(hunk.newStart, hunk.newLines)} @@`].concat(
    lines,
  );
}

function prefixLines(sign: string, value: unknown): string[] {
  const text = asString(value);
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
    : [];
}
