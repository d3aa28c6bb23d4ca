import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { defineStore } from '../../../src/engine/platform/json-store.ts';
import { makeHome } from '../../support/home.ts';

const row = z.object({ id: z.string(), state: z.optional(z.enum(['on', 'off'])), size: z.optional(z.int()) });
const store = defineStore({
  version: 3,
  schema: z.object({ rows: z.array(row), paths: z.optional(z.record(z.string(), z.string())) }),
  migrations: {
    1: z.pipe(
      z.object({ name: z.string() }),
      z.transform(({ name }) => ({ names: [name] })),
    ),
    2: z.pipe(
      z.object({ names: z.array(z.string()) }),
      z.transform(({ names }) => ({ rows: names.map((id) => ({ id })) })),
    ),
  },
});

test('a file is migrated through every version when read, and stored in the current one when written', () => {
  const home = makeHome();
  const text = '{"format":1,"name":"a"}';
  const file = home.write('data.json', text);
  expect([store.read(file), home.read(file)]).toEqual([{ rows: [{ id: 'a' }] }, text]);
  store.write(file, store.read(file));
  expect(home.read(file)).toBe('{"format":3,"rows":[{"id":"a"}]}\n');
  expect(store.read(`${file}.missing`)).toBeUndefined();
});

test.each([
  ['{"format":3,"rows":[{"id":"a"},{"id":null}]}', 'rows[1].id must be a string, got null'],
  ['{"format":3,"rows":[{}]}', 'rows[0].id must be a string, got nothing'],
  ['{"format":3,"rows":{}}', 'rows must be an array, got an object'],
  ['{"format":3,"rows":[{"id":"a","state":"up"}]}', 'rows[0].state must be one of "on", "off", got "up"'],
  ['{"format":3,"rows":[{"id":"a","size":1.5}]}', 'rows[0].size must be an integer, got 1.5'],
  ['{"format":3,"rows":[],"paths":{"/a b":1}}', 'paths["/a b"] must be a string, got 1'],
  [`{"format":3,"rows":"sk-ant-api03-${'Ab3'.repeat(9)}"}`, 'got a string of length 40'],
  ['{"format":1,"name":7}', 'name must be a string, got 7'],
  ['{"format":0}', 'format must be at least 1, got 0'],
  ['{"rows":[]}', 'format must be a number, got nothing'],
  ['[]', 'the content must be an object, got an array of length 0'],
  ['{"format":', 'not valid JSON'],
  ['{"format":4}', 'newer ccx'],
])('%s is rejected by its cause and not modified', (text, cause) => {
  const home = makeHome();
  const file = home.write('data.json', text);
  expect(() => store.read(file)).toThrow(cause);
  expect(home.read(file)).toBe(text);
});

test('a checksum skips validation only for unmodified text in the current version', () => {
  let buildCount = 0;
  const define = (version) =>
    defineStore({
      version,
      hasChecksum: true,
      get schema() {
        buildCount++;
        return row;
      },
    });
  const home = makeHome();
  const [file, checked] = [`${home.dir}/data.json`, define(1)];
  checked.write(file, { id: 'a' });
  expect([checked.read(file), buildCount]).toEqual([{ id: 'a' }, 0]);
  home.write(file, home.read(file).replace('"a"', '"b"'));
  expect([checked.read(file), buildCount]).toEqual([{ id: 'b' }, 1]);
  home.write(file, home.read(file).replace('"b"', '1'));
  expect(() => checked.read(file)).toThrow('id must be a string, got 1');
  define(2).write(file, { id: 'a' });
  expect(() => checked.read(file)).toThrow('newer ccx');
});
