// Lenient access to other programs' JSON, for hot paths where zod is too slow: a value of the wrong type is treated as absent.

export type JsonObject = { readonly [key: string]: unknown };

/** An empty object takes three bytes as text, and fifty times that once parsed. */
const MAX_VALUE_COUNT = 2_000_000;

const EMPTY: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : EMPTY;
}

export function asArray(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

/** The fields `keys` of `source`, in that order, for `--json` output: an undefined value is null. */
export function selectJsonFields<Source extends object, Key extends keyof Source>(
  source: Source,
  ...keys: Key[]
): JsonObject {
  return Object.fromEntries(keys.map((key) => [key, source[key] ?? null]));
}

/** Undefined unless the text is one JSON object, of few enough values to fit in memory. */
export function parseObject(text: string): JsonObject | undefined {
  if (text.length > MAX_VALUE_COUNT && countValues(text) > MAX_VALUE_COUNT) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

// An estimate: counts the commas and opening brackets outside strings.
function countValues(json: string): number {
  let valueCount = 0;
  let inString = false;
  for (let index = 0; index < json.length; index += 1) {
    const character = json[index];
    if (character === '\\') index += 1;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === ',' || character === '{' || character === '[')) valueCount += 1;
  }
  return valueCount;
}
