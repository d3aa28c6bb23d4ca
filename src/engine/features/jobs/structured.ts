import path from 'node:path';
import type { Context } from '../../platform/context.ts';
import { describeError, UserError } from '../../platform/errors.ts';
import { isExistingDirectory, readText } from '../../platform/files.ts';
import { type JsonObject, parseObject } from '../../platform/json.ts';
import { redact } from '../../platform/redact.ts';
import { t } from './messages.ts';
import { BUNDLED_SCHEMAS } from './schemas.ts';
import type { Validate } from './validate.ts';

// Claude takes a schema as one argument, which Linux limits to 128 KB.
const MAX_SCHEMA_BYTES = 100_000;

/** A bundled schema by name, or the one in a file, checked before any tokens are spent on it. */
export async function loadSchema(ctx: Context, nameOrFile: string): Promise<JsonObject> {
  const bundled = Object.hasOwn(BUNDLED_SCHEMAS, nameOrFile) ? BUNDLED_SCHEMAS[nameOrFile] : undefined;
  if (bundled) return bundled;
  const file = path.resolve(ctx.cwd, nameOrFile);
  const text = isExistingDirectory(file) ? undefined : readText(file);
  if (text === undefined) {
    throw new UserError(t.noSchema(nameOrFile), t.bundledSchemas(Object.keys(BUNDLED_SCHEMAS).join(', ')));
  }
  const createSchemaError = (cause: string): UserError => new UserError(t.invalidSchema(file, cause));
  const schema = parseObject(text);
  if (!schema) throw createSchemaError(t.notJsonObject);
  if (schema.type !== 'object') throw createSchemaError(t.schemaRoot);
  if (Buffer.byteLength(JSON.stringify(schema)) > MAX_SCHEMA_BYTES) throw createSchemaError(t.schemaTooLarge);
  await loadValidator(schema).catch((error) => Promise.reject(createSchemaError(describeError(error).cause)));
  return schema;
}

export async function loadValidator(schema: JsonObject): Promise<Validate> {
  return (await import('./validate.ts')).compileSchema(schema);
}

/** The parsed `reply` with secrets redacted, or the validation error. */
export function parseStructuredReply(reply: string, validate: Validate): { output: JsonObject } | { problem: string } {
  // Local models often wrap JSON in a code fence.
  const json = reply.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
  const value = parseObject(json);
  const problem = value ? validate(value) : t.notJsonObject;
  if (problem) return { problem };
  return { output: JSON.parse(json, (_, part) => (typeof part === 'string' ? redact(part) : part)) };
}
