// Finds entries of config.toml that were intended for ccx but have no effect. Other tools share the file.
import { diffChars } from 'diff';
import { asObject, isObject, type JsonObject } from './json.ts';

export interface MisplacedEntry {
  /** As written: `key`, `table.key` or `[table]`. */
  readonly name: string;
  readonly suggestion: string;
}

/** The keys of each of ccx's tables. */
export type ConfigSchema = Readonly<Record<string, readonly string[]>>;

const MAX_DISTANCE = 2;
/** Another tool could use these names too, so alone they do not show that an entry is intended for ccx. */
const GENERIC_KEYS = ['accounts', 'color', 'follow', 'go', 'tee', 'terminal', 'timeout', 'trace', 'wrap'];

export function findMisplacedEntries(config: JsonObject, schema: ConfigSchema): MisplacedEntry[] {
  const hasForeignKey = Object.entries(config).some(([key, value]) => !isObject(value) && !suggestKey(key, schema));
  return Object.entries(config).flatMap(([name, value]): MisplacedEntry[] => {
    if (Object.hasOwn(schema, name)) {
      const unknownKeys = Object.keys(asObject(value)).filter((key) => !schema[name]?.includes(key));
      return unknownKeys.flatMap((key) => checkEntry(`${name}.`, key, asObject(value)[key], schema, name));
    }
    if (name === 'ccx') return Object.entries(asObject(value)).flatMap((entry) => checkEntry('ccx.', ...entry, schema));
    if (!isObject(value) && hasForeignKey && !isSpecificKey(name, schema)) return [];
    return checkEntry('', name, value, schema);
  });
}

function checkEntry(prefix: string, key: string, value: unknown, schema: ConfigSchema, table = ''): MisplacedEntry[] {
  if (!isObject(value)) {
    const suggestion = suggestKey(key, { [table]: schema[table] ?? [] }) ?? suggestKey(key, schema);
    return suggestion ? [{ name: prefix + key, suggestion }] : [];
  }
  const intendedTable = suggestTable(key, Object.keys(value), schema);
  return intendedTable ? [{ name: `[${prefix}${key}]`, suggestion: `[${intendedTable}]` }] : [];
}

function suggestKey(key: string, schema: ConfigSchema): string | undefined {
  return Object.entries(schema)
    .flatMap(([table, keys]) => keys.map((candidate) => ({ table, candidate, distance: getDistance(key, candidate) })))
    .filter(({ candidate, distance }) => distance <= Math.min(MAX_DISTANCE, (candidate.length - 1) / 3))
    .sort((a, b) => a.distance - b.distance)
    .map(({ table, candidate }) => `${table}.${candidate}`)[0];
}

function suggestTable(name: string, keys: readonly string[], schema: ConfigSchema): string | undefined {
  return Object.entries(schema).find(([table, tableKeys]) => {
    const distance = getDistance(name, table);
    const matches = keys.filter((key) => suggestKey(key, { [table]: tableKeys }));
    if (distance <= 1 || (distance <= MAX_DISTANCE && matches.length > 0)) return true;
    if (keys.length === 0 || matches.length < keys.length) return false;
    return normalize(name).startsWith(table.slice(0, 5)) || matches.some((key) => isSpecificKey(key, schema));
  })?.[0];
}

function isSpecificKey(key: string, schema: ConfigSchema): boolean {
  const intendedKey = suggestKey(key, schema)?.split('.')[1];
  return intendedKey !== undefined && !GENERIC_KEYS.includes(intendedKey);
}

/** The number of characters to insert or delete, ignoring case and separators. */
function getDistance(a: string, b: string): number {
  const changes = diffChars(normalize(a), normalize(b), { maxEditLength: MAX_DISTANCE });
  if (!changes) return Number.POSITIVE_INFINITY;
  return changes.reduce((total, { added, removed, count }) => total + (added || removed ? count : 0), 0);
}

function normalize(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}
