import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { JsonObject } from '../../platform/json.ts';

/** Returns the validation error, or undefined if `value` is valid. */
export type Validate = (value: unknown) => string | undefined;

/** Throws if the schema is invalid. */
export function compileSchema({ $schema, ...schema }: JsonObject): Validate {
  // Compiling checks each keyword already, at a fraction of the cost of the meta-schema.
  const options = { strict: false, meta: false, validateSchema: false, validateFormats: false };
  const ajv = /draft-0\d/.test(String($schema)) ? new Ajv(options) : new Ajv2020(options);
  const validate = ajv.compile(schema);
  return (value) => (validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'reply' }));
}
