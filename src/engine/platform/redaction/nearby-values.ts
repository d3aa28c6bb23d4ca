import { findAssignedName, getSensitivity, hasPublicLabel, type Sensitivity } from './names.ts';
import { getLinePrefix, type SecretRange } from './pattern-rule.ts';
import {
  isExpression,
  isPasswordShaped,
  isPlaceholder,
  isPlainData,
  isPublicHex,
  isRandom,
  readBareValue,
} from './values.ts';

const WINDOW_LENGTH = 200;
const WINDOW_LINES = /^.*(?:(?:\r?\n){1,2}.*){0,3}/;
/** A whole word with a digit or irregular capitals, which no URL, path or call continues. */
const CANDIDATE =
  /(?<![\w+/.~@$%-])(?=[\w+/.~!@#$%^&*-]{0,24}(?:\d|[a-z][A-Z][a-z]?[A-Z]))[\w+/$][\w+/.~!@#$%^&*-]{7,}=*(?![\w+/.~!@#$%^&*([-]|:\/)/g;
/** A URL, percent-encoded text, a constant's name, a path, or a product's name. */
const NOT_GENERATED = /^\/\/|%[\dA-F]{2}.*%[\dA-F]{2}|^[A-Z]+_[A-Z]+_|^[a-z.-]{6,}\/|^\d[A-Z][a-z]+$/;
/** Names under which a format puts the value of an entry that was named before. */
const VALUE_NAME = /^(?:values?|default|val|v|string|text|content|result|output|plaintext)$/i;

/**
 * Finds generated values and passwords shortly after a sensitive name that ends at `nameEnd`: in the same sentence or
 * command, alone on a line below it, or as the value of a name-value pair.
 */
export function findNearbyValues(
  text: string,
  nameEnd: number,
  sensitivity: Sensitivity,
  namePrefix: string,
): SecretRange[] {
  const [window = ''] = WINDOW_LINES.exec(text.slice(nameEnd, nameEnd + WINDOW_LENGTH)) ?? [];
  const ranges: SecretRange[] = [];
  for (let match = CANDIDATE.exec(window); match; match = CANDIDATE.exec(window)) {
    const value = match[0].replace(/\.$/, '');
    if (isPlaceholder(match[0]) || isPlainData(value) || isExpression(value) || NOT_GENERATED.test(value)) continue;
    const isGenerated = value.length >= 16 && isRandom(value);
    const canBePassword =
      sensitivity === 'password' || (sensitivity === 'secret' && /[!@#%&]/.test(value) && !value.includes('/'));
    if (!isGenerated && !(canBePassword && isPasswordShaped(value))) continue;
    const linePrefix = getLinePrefix(window, match.index, WINDOW_LENGTH);
    const isSameLine = linePrefix.length === match.index;
    const name = findAssignedName(linePrefix) ?? /<(\w+)>$/.exec(linePrefix)?.[1];
    const isEntryValue = VALUE_NAME.test(name ?? '');
    const end = nameEnd + CANDIDATE.lastIndex;
    const isAlone = /^.*\W*$/.test(window.slice(0, match.index)) && /^\W*?(?:$|\n)/.test(text.slice(end, end + 8));
    const isAfterUserName = !isGenerated && /\s\w+:$/.test(linePrefix) && sensitivity === 'password';
    if (isSameLine ? name && !isEntryValue && /[="']$/.test(linePrefix) : !isAlone && !isEntryValue && !isAfterUserName)
      continue;
    if (getSensitivity(name ?? '') === 'public' || isRecordId(value, sensitivity, isSameLine, linePrefix, namePrefix))
      continue;
    const start = nameEnd + match.index;
    const isTruncated = CANDIDATE.lastIndex === WINDOW_LENGTH;
    const length = isTruncated || !isGenerated ? readBareValue(text, start).length : 0;
    ranges.push({ kind: isGenerated ? 'secret' : 'password', start, end: start + Math.max(length, value.length) });
  }
  return ranges;
}

function isRecordId(
  value: string,
  sensitivity: Sensitivity,
  isSameLine: boolean,
  linePrefix: string,
  namePrefix: string,
): boolean {
  if (
    hasPublicLabel(linePrefix.replace(/.*[,;}]|commit (?:it|this)/g, '')) ||
    /^[a-z]{2,8}_[\dA-Za-z]+$/.test(value) ||
    isPublicHex(value)
  )
    return true;
  if (sensitivity !== 'possible' || !isSameLine) return false;
  // A commit's hash, or a UUID.
  return (
    /cache/i.test(namePrefix) ||
    hasPublicLabel(/\w*\W?$/.exec(namePrefix)?.[0] ?? '') ||
    (!/[`'"]$/.test(linePrefix) && /^[\da-f]{40}$/.test(value)) ||
    /[\da-f]{8}-[\da-f]{4}-/.test(value)
  );
}
