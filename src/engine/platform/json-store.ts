import * as z from 'zod/mini';
import { UserError } from './errors.ts';
import { readText } from './files.ts';
import { hashFnv1a } from './hash.ts';
import { asObject } from './json.ts';
import { t } from './messages.ts';
import { describeIssues } from './validation.ts';
import { writePrivateFile } from './write.ts';

/** How stored data is validated and migrated. Every key in `schema` is a released format. */
export interface StoreFormat<Value> {
  /** Defaults to 1. */
  readonly version?: number;
  readonly schema: z.ZodMiniType<Value>;
  /** By the version that each reads: a schema that validates that version and outputs the next one. */
  readonly migrations?: Readonly<Record<number, z.ZodMiniType>>;
}

/** One kind of JSON file: an object whose `format` field holds the version, beside the schema's fields. */
export interface JsonStore<Value> {
  /** Undefined if `file` does not exist. Throws if it is invalid or newer, and never modifies it. */
  read(file: string): Value | undefined;
  write(file: string, value: Value): void;
  /** The text that `write` stores. */
  serialize(value: Value): string;
}

export interface StoreOptions {
  /**
   * For a file that hooks or the status line read, since building zod schemas would exceed their time budget.
   * A `checksum` field marks the text as ccx wrote it, which is then not validated again. Any edit invalidates it.
   * Define `schema` and `migrations` as getters, so that they are built only when needed.
   */
  readonly hasChecksum?: boolean;
}

export function defineStore<Value extends object>(definition: StoreFormat<Value> & StoreOptions): JsonStore<Value> {
  const { version = 1, hasChecksum } = definition;
  const appendChecksum = (body: string): string => `${body},"checksum":${hashFnv1a(body)}}\n`;
  const serialize = (value: Value): string => {
    const json = JSON.stringify({ format: version, ...value });
    return hasChecksum ? appendChecksum(json.slice(0, -1)) : `${json}\n`;
  };
  // Memoized, since one command may read thousands of files.
  let formats: { header: StoreFormat<{ format: number }>; body: StoreFormat<Value> } | undefined;
  return {
    serialize,
    read(file): Value | undefined {
      const text = readText(file);
      if (text === undefined) return undefined;
      const data = parseJson(text, file);
      if (hasChecksum && text === appendChecksum(text.slice(0, text.lastIndexOf(',"checksum":')))) {
        const { format, checksum: _checksum, ...value } = asObject(data);
        if (format === version) return value as Value;
      }
      formats ??= { header: { schema: z.object({ format: z.int().check(z.minimum(1)) }) }, body: { ...definition } };
      return parseStored(formats.body, data, parseStored(formats.header, data, 1, file).format, file);
    },
    write(file, value): void {
      writePrivateFile(file, serialize(value), { durable: true });
    },
  };
}

/** Migrates `data` from `storedVersion` and validates it. `file` and `path` locate it in an error. */
export function parseStored<Value>(
  format: StoreFormat<Value>,
  data: unknown,
  storedVersion: number,
  file: string,
  path: readonly PropertyKey[] = [],
): Value {
  const { version = 1 } = format;
  if (storedVersion > version) throw new UserError(t.newerFormat(file), t.newerFormatHint);
  const migration = storedVersion < version ? format.migrations?.[storedVersion] : undefined;
  const result = (migration ?? format.schema).safeParse(data);
  if (!result.success) throw createInvalidFileError(file, describeIssues(result.error.issues, data, path));
  if (!migration) return result.data as Value;
  return parseStored(format, result.data, storedVersion + 1, file, path);
}

function createInvalidFileError(file: string, cause: string): UserError {
  return new UserError(t.invalidFile(file, cause), t.invalidFileHint);
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may hold a secret.
    throw createInvalidFileError(file, t.notJson);
  }
}
