import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getRequestExcerpt } from '../../../../src/engine/agents/request-excerpt.ts';
import { deriveTitle } from '../../../../src/engine/core/sessions/title.ts';

test.each([
  ['Fix the <Button> padding', 'Fix the <Button> padding'],
  ['[Image #1] why is it blank?', 'why is it blank?'],
  ['# Plan: split the importer into stages\n\n## Context', 'Plan: split the importer into stages'],
  ['```\nat run (a.js:1)\n```\nWhy does this throw?', 'Why does this throw?'],
  ['<context>\nport=81\n</context>\nRestart the proxy', 'Restart the proxy'],
  ['review [it](https://example.com/a) and https://example.com/acme/shop/pull/12/files', 'review it and shop#12'],
  ['/review /home/dev/shop/packages/cart/src/total.ts', '/review …/total.ts'],
  [`$ make\n${'cc: a.c:1: undefined_symbol\n'.repeat(90)}what is missing here?`, 'what is missing here?'],
  ['Traceback (most recent call last):\n  File "a.py"\nKeyError: 1\n为什么会报错', '为什么会报错'],
  [`Move the invoices to the new queue. ${'Then check it again '.repeat(9)}`, 'Move the invoices to the new queue.'],
])('the title of %j is the sentence that the user typed', (request, expected) => {
  expect(deriveTitle(getRequestExcerpt(request))).toBe(expected);
});

test('any request gives one well-formed line of at most 80 characters', async () => {
  const fragment = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\n', '```', '<a>', '</a>', '. ', '$ '));
  const property = fc.property(fc.array(fragment, { maxLength: 200, size: 'max' }), (fragments) => {
    const title = deriveTitle(getRequestExcerpt(fragments.join('')));
    expect(title).toMatch(/^.{0,80}$/);
    expect(title.isWellFormed()).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
