import path from 'node:path';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod/mini';
import type { Context } from './context.ts';
import { UserError } from './errors.ts';
import { readText } from './files.ts';
import { asObject } from './json.ts';
import { t } from './messages.ts';
import { getCcxHome } from './paths.ts';
import { describeMismatch } from './validation.ts';

/** One key of config.toml. */
export interface Setting<Value> {
  readonly defaultValue: Value;
  /** Called only for a key that is set: building schemas would take a tenth of the status line's time. */
  readonly createSchema: () => z.ZodMiniType<Value>;
  /** Names every valid value, where zod's issue would name only the violated bound. */
  readonly describeExpected: () => string;
}

export type Settings<Table> = {
  readonly [Key in keyof Table]: Table[Key] extends Setting<infer Value> ? Value : never;
};

export const setting = {
  number: (fallback: number, min: number, max: number): Setting<number> => ({
    defaultValue: fallback,
    createSchema: () => z.number().check(z.gte(min), z.lte(max)),
    describeExpected: () => t.expectNumber(min, max),
  }),
  oneOf: <const Choice extends string | boolean>(fallback: Choice, ...others: Choice[]): Setting<Choice> => ({
    defaultValue: fallback,
    createSchema: () => z.literal([fallback, ...others]),
    describeExpected: () => t.expectOneOf(formatChoices([fallback, ...others])),
  }),
  someOf: (...choices: string[]): Setting<readonly string[]> => ({
    defaultValue: [],
    createSchema: () => z.array(z.literal(choices)),
    describeExpected: () => t.expectSomeOf(formatChoices(choices)),
  }),
  flag: (fallback: boolean): Setting<boolean> => setting.oneOf<boolean>(fallback, !fallback),
  text: (): Setting<string | undefined> => ({
    defaultValue: undefined,
    createSchema: () => z.string(),
    describeExpected: () => t.expectString,
  }),
  textList: (): Setting<readonly string[]> => ({
    defaultValue: [],
    createSchema: () => z.array(z.string()),
    describeExpected: () => t.expectStringArray,
  }),
};

function formatChoices(choices: readonly unknown[]): string {
  return choices.map((choice) => JSON.stringify(choice)).join(', ');
}

export function getConfigPath(ctx: Context): string {
  return path.join(getCcxHome(ctx), 'config.toml');
}

/** Reads the table `name` of config.toml and applies the defaults. Throws for an invalid value or an unknown key. */
export function readSettings<Table extends Record<string, Setting<unknown>>>(
  ctx: Context,
  name: string,
  table: Table,
): Settings<Table> {
  const file = getConfigPath(ctx);
  const text = readText(file);
  const input = (text ? parseToml(text, file)[name] : undefined) ?? {};
  const createError = (cause: string): UserError => new UserError(t.invalidConfig(file, cause), t.invalidConfigHint);
  if (asObject(input) !== input || input instanceof Date)
    throw createError(describeMismatch([name], t.expectTable, input));
  for (const [key, value] of Object.entries(input)) {
    const entry = Object.hasOwn(table, key) ? table[key] : undefined;
    if (!entry) throw createError(t.unknownKey(`${name}.${key}`, Object.keys(table).join(', ')));
    if (!entry.createSchema().safeParse(value).success)
      throw createError(describeMismatch([name, key], entry.describeExpected(), value));
  }
  const defaults = Object.fromEntries(
    Object.entries(table).map(([key, { defaultValue: fallback }]) => [key, fallback]),
  );
  return { ...defaults, ...input } as Settings<Table>;
}

/** A syntax error reports the line number but not the line, which may contain a secret. */
export function parseToml(text: string, file: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new UserError(
      t.invalidConfig(`${file}:${error.line}`, error.message.split('\n')[0] ?? ''),
      t.invalidConfigHint,
    );
  }
}
