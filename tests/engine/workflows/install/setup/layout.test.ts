import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { restoreJsonLayout, restoreLineEndings } from '../../../../../src/engine/workflows/install/setup/layout.ts';

// As Claude Code writes it: its own order and indentation.
const stringifyReversed = (value) => JSON.stringify(Object.fromEntries(Object.entries(value).reverse()), null, 2);

test('adding and removing a plugin leaves any settings file as it was', async () => {
  const settings = fc.dictionary(fc.stringMatching(/^[a-z"é]{1,6}$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
  const style = fc.tuple(fc.constantFrom('', '\ufeff'), fc.constantFrom(0, 2, 4, '\t'), fc.constantFrom('\n', '\r\n'));
  await fc.assert(
    fc.property(settings, fc.boolean(), style, (own, hasOthers, [mark, indent, lineEnd]) => {
      const value = JSON.parse(JSON.stringify({ ...own, ...(hasOthers && { enabledPlugins: { 'a@b': true } }) }));
      const original = mark + JSON.stringify(value, null, indent).replaceAll('\n', lineEnd);
      const installed = { ...value, enabledPlugins: { ...value.enabledPlugins, 'ccx@ccx-local': true } };
      const added = restoreJsonLayout(original, stringifyReversed(installed));
      expect(JSON.parse(added.slice(mark.length))).toEqual(installed);
      expect(restoreJsonLayout(added, stringifyReversed({ enabledPlugins: {}, ...value }))).toBe(original);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('a setting that changed meanwhile is kept', () => {
  const text = restoreJsonLayout('{"b": 1, "model": "opus"}', stringifyReversed({ b: 1, model: 'sonnet' }));
  expect(text).toBe('{"b": 1, "model": "sonnet"}');
});

test.each([
  ['a = 1\r\n', 'a = 1\nb = 2\n', 'a = 1\r\nb = 2\r\n'],
  ['\ufeffa = 1', 'a = 1\nb = 2\n', '\ufeffa = 1\nb = 2'],
  ['', 'b = 2\n', 'b = 2\n'],
])('line endings and the byte order mark of %j are restored', (before, after, expected) => {
  expect(restoreLineEndings(before, after)).toBe(expected);
});
