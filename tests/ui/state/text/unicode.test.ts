import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { GraphemeSegmenter, getTextWidth } from '../../../../src/ui/state/text/unicode.ts';

const segmenter = new Intl.Segmenter();
const toPairs = (segments) => Array.from(segments, ({ segment, index }) => `${index}:${segment}`).join();
const matchesLibraries = (text) =>
  getTextWidth(text) === stringWidth(text) &&
  toPairs(new GraphemeSegmenter().segment(text)) === toPairs(segmenter.segment(text));

test('the fast paths match string-width and Intl.Segmenter for each character of the basic plane', () => {
  const samples = Array.from({ length: 0x10000 }, (_, code) => `a${String.fromCharCode(code).repeat(2)}`);
  expect(samples.filter((text) => !matchesLibraries(text))).toEqual([]);
});

test('the fast paths match them for styled text with emoji and combining characters', async () => {
  const unit = fc.constantFrom('a', '│', '汉', '，', '☁', '\ufe0f', '\u0301', '👩‍👩‍👧', '\r', '\n', '\x1b[38;5;98m');
  await fc.assert(fc.property(fc.string({ unit }), matchesLibraries), { seed: 1, numRuns: 500 });
});
