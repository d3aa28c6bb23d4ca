import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { fitLine, getLineText, span } from '../../../../src/ui/state/text/line.ts';
import {
  getTopLineIndex,
  isPositionBuffered,
  layOutPage,
  START,
  scrollPage,
} from '../../../../src/ui/state/text/page.ts';
import { wrapText } from '../../../../src/ui/state/text/paragraph.ts';

const createDocument = (sizes) => ({
  length: sizes.length,
  lines: (block) => Array.from({ length: sizes[block] }, (_, line) => [span(`${block}.${line}`)]),
  text: (block) => `block${block}x`,
});

test('scrolling with pagination displays the same lines as a full layout', async () => {
  const height = 5;
  const property = fc.property(
    fc.array(fc.nat(25), { maxLength: 40 }),
    fc.array(fc.integer({ min: -4, max: 4 }), { maxLength: 80 }),
    fc.boolean(),
    (sizes, moves, fromEnd) => {
      const document = createDocument(sizes);
      const allLines = sizes.flatMap((_, block) => document.lines(block)).map(getLineText);
      const last = Math.max(0, allLines.length - height);
      const load = (position) => layOutPage(document, { position, width: 20, height, query: '' });
      let [position, expected] = fromEnd ? ['end', last] : [START, 0];
      let page = load(position);
      for (const by of moves) {
        position = scrollPage(page, position, height, by);
        expected = Math.max(0, Math.min(last, expected + by));
        if (!isPositionBuffered(page, position, height)) page = load(position);
        expect(isPositionBuffered(page, position, height)).toBe(true);
        const top = getTopLineIndex(page, position, height);
        expect(page.lines.slice(top, top + height).map(getLineText)).toEqual(
          allLines.slice(expected, expected + height),
        );
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a page of a large document lays out only adjacent blocks', () => {
  let layoutCache = 0;
  const document = { length: 1_000_000, text: () => '', lines: () => [[span(String(++layoutCache))]] };
  layOutPage(document, { position: { block: 500_000, line: 0 }, width: 80, height: 20, query: '' });
  expect(layoutCache).toBeLessThan(200);
});

test('a seek wraps at the end, and has no match in an empty document', () => {
  const request = { position: { from: 8, step: 1 }, width: 20, height: 5, query: 'block2x' };
  expect(layOutPage(createDocument(Array(10).fill(1)), request).match.block).toBe(2);
  expect(layOutPage(createDocument([]), request).match).toBeUndefined();
});

const unicodeText = fc.string({
  unit: fc.constantFrom('a', 'word', ' ', '汉', '字字字字', '👩‍👩‍👧', '🇨🇳', 'e\u0301', '❤️', '…'),
  maxLength: 40,
});

test('fitLine returns the exact width and truncates at a grapheme boundary', async () => {
  const property = fc.property(
    fc.array(unicodeText, { maxLength: 3 }),
    fc.integer({ min: 1, max: 40 }),
    (texts, width) => {
      const fitted = getLineText(
        fitLine(
          texts.map((text) => span(`${text}|`)),
          width,
        ),
      );
      expect(stringWidth(fitted)).toBe(width);
      expect(fitted.replaceAll('👩‍👩‍👧', '').replaceAll('🇨🇳', '')).not.toMatch(/[\u{1f000}-\u{1ffff}]/u);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('wrapText retains all text within the width', async () => {
  const property = fc.property(unicodeText, fc.integer({ min: 8, max: 40 }), (text, width) => {
    const rows = wrapText(text, width);
    for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(width);
    expect(rows.join('').replaceAll(' ', '').normalize()).toBe(text.replaceAll(' ', '').normalize());
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
