import { existsSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPlan } from '../../../../src/engine/core/operations/apply.ts';
import { editJsonc } from '../../../../src/engine/core/operations/json-edit.ts';
import { buildJsonSteps, readJsonc } from '../../../../src/engine/core/operations/json-step.ts';
import { planRollback } from '../../../../src/engine/workflows/history/rollback.ts';
import { makeHome } from '../../../support/home.ts';

const apply = (ctx, steps) => applyPlan(ctx, { kind: 'test', summary: 'Test', steps });
const undo = async (ctx) => applyPlan(ctx, await planRollback(ctx, undefined));

test.each([
  '{}',
  '{"a":1}',
  '\uFEFF{\r\n\t"a": [1,2]\r\n}\r\n',
  '// top\n{\n    "a": 1 // why\n}\n',
  '{\n  "a": 1, /* so */\n  // end\n}',
  '{\n  // nothing yet\n}\n',
  '{ "b": { "c":0 } }',
])('a change to %j is undone byte for byte', async (text) => {
  const home = makeHome();
  const file = home.write('settings.json', text);
  await apply(home.ctx, [
    ...buildJsonSteps('', file, ['b', 'c'], { d: '"' }),
    ...buildJsonSteps('', file, ['e'], true),
  ]);
  expect(readJsonc(file)).toMatchObject({ b: { c: { d: '"' } }, e: true });
  expect(buildJsonSteps('', file, ['e'], true)).toEqual([]);
  await undo(home.ctx);
  expect(home.read(file)).toBe(text);
});

test('a file that does not parse is rejected with the line number', () => {
  const file = makeHome().write('settings.json', '{\n  "a": 1\n  "b": 2\n}');
  expect(() => buildJsonSteps('', file, ['c'], 1)).toThrow(`${file}:3 is not valid JSON`);
});

test('a symlink and its mode are preserved, and so are later user edits', async () => {
  const home = makeHome();
  const real = home.write('dotfiles/settings.json', '{"a": 1}', 0o640);
  const link = `${home.dir}/settings.json`;
  symlinkSync(real, link);
  await apply(home.ctx, [...buildJsonSteps('', link, ['a'], 2), ...buildJsonSteps('', link, ['b'], 2)]);
  home.write(real, '{"z": 0, "a": 2, "b": "mine"}');
  await undo(home.ctx);
  expect(home.read(real)).toBe('{"z": 0, "a": 1, "b": "mine"}');
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
});

test('a file that ccx created is deleted with its last key', async () => {
  const home = makeHome();
  const file = `${home.dir}/new/settings.json`;
  await apply(home.ctx, [...buildJsonSteps('', file, ['a', 'b'], 1), ...buildJsonSteps('', file, ['a', 'c'], 2)]);
  expect(home.read(file)).toBe('{\n  "a": {\n    "b": 1,\n    "c": 2\n  }\n}\n');
  await undo(home.ctx);
  expect(existsSync(file)).toBe(false);
});

test('removing any key leaves the others', async () => {
  const objects = fc.dictionary(fc.constantFrom('a', 'b', '//', '}'), fc.oneof(fc.string(), fc.array(fc.nat())), {
    minKeys: 1,
  });
  const checkRemoval = (value, index, indent) => {
    const key = Object.keys(value)[index % Object.keys(value).length];
    const { [key]: _, ...rest } = value;
    expect(JSON.parse(editJsonc(JSON.stringify(value, null, indent), 'f', [key], undefined))).toEqual(rest);
  };
  await fc.assert(fc.property(objects, fc.nat(), fc.constantFrom(0, 2, '\t'), checkRemoval), { seed: 1 });
});
