import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toSafeText } from '../../../src/engine/platform/safe-text.ts';
import { splitForRedaction } from '../../../src/engine/platform/split-text.ts';

const PRIVATE_KEY = `-----BEGIN PRIVATE KEY-----\n${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n'.repeat(40)}-----END PRIVATE KEY-----\n`;

test('chunks that are redacted separately equal the text redacted at once', async () => {
  const segment = fc.constantFrom(
    PRIVATE_KEY,
    `ghp_${'k3x9'.repeat(9)} `,
    'a plain line\r\n'.repeat(80),
    '😀'.repeat(600),
  );
  const segments = fc.array(segment, { minLength: 80, maxLength: 100 });
  const property = fc.property(segments, fc.integer({ min: 5000, max: 9000 }), (parts, chunkCharacters) => {
    const text = parts.join('');
    const chunks = [...splitForRedaction(text, chunkCharacters)];
    expect(chunks.length).toBeGreaterThan(1);
    expect(chunks.map((chunk) => toSafeText(chunk)).join('')).toBe(toSafeText(text));
  });
  await fc.assert(property, { seed: 2, numRuns: 4 });
});
