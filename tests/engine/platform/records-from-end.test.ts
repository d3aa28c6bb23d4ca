import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRecordsFromEnd } from '../../../src/engine/platform/records-from-end.ts';
import { makeHome } from '../../support/home.ts';

test('yields every record with the marker in reverse order, whatever the line lengths', async () => {
  const home = makeHome();
  const lengths = fc.oneof(fc.nat(200), fc.integer({ min: 16_300, max: 16_400 }), fc.nat(600_000));
  const lines = fc.array(fc.record({ isMarked: fc.boolean(), length: lengths }), { maxLength: 8 });
  const property = fc.property(lines, fc.constantFrom('', '\n', '\r\n'), (specs, ending) => {
    const records = specs.map(({ isMarked, length }, index) => ({ index, text: 'x'.repeat(length), isMarked }));
    const file = home.write('records.jsonl', records.map((record) => JSON.stringify(record)).join('\n') + ending);
    const indexes = [...readRecordsFromEnd(file, '"isMarked":true', Infinity)].map(({ index }) => index);
    expect(indexes).toEqual(records.flatMap(({ index, isMarked }) => (isMarked ? index : [])).toReversed());
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});
