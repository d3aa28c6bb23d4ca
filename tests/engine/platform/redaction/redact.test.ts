import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findSecrets, redact } from '../../../../src/engine/platform/redact.ts';
import { hasLeak, readSamples } from './samples.ts';

const SEEDS = Array.from({ length: 10 }, (_, index) => 104_729 * (index + 1));
const body = 'Zq7madeUp'.repeat(5);
const formatArmor = (boundary) => `-----${boundary} RSA PRIVATE KEY-----`;

/** The templates whose result `isWrong` for more than one seed: a random value reads as words now and then. */
function findFailingTemplates(name, isWrong) {
  const failures = SEEDS.flatMap((seed) => readSamples(name, seed).filter(isWrong));
  return [...Map.groupBy(failures, ({ template }) => template)].flatMap(([template, group]) =>
    group.length > 1 ? template : [],
  );
}

test('removes the secret from every sample', () => {
  expect(readSamples('secrets', 1).length).toBeGreaterThan(200);
  expect(findFailingTemplates('secrets', ({ text, values }) => hasLeak(redact(text), values))).toEqual([]);
});

test('leaves every harmless sample unchanged', () => {
  expect(readSamples('harmless', 1).length).toBeGreaterThan(180);
  expect(findFailingTemplates('harmless', ({ text }) => redact(text) !== text)).toEqual([]);
});

test('redacting twice gives the same text', () => {
  for (const { text } of readSamples('secrets', 1)) expect(redact(redact(text))).toBe(redact(text));
});

test.each([
  [`Use ghp_${body} for now`, 'Use [redacted github-token] for now'],
  [`\x1b[1msk-ant\x1b[0m-api03-${body}`, '[redacted api-key]'],
  ['postgres://app:ab/cdefgh@db.example/shop', 'postgres://app:[redacted password]@db.example/shop'],
  ['{"user": "app", "password": "Tr0ub4dor&3"}', '{"user": "app", "password": "[redacted password]"}'],
  ['Server=db;Pwd=hunter22;Encrypt=true', 'Server=db;Pwd=[redacted secret];Encrypt=true'],
  ['the password is swordfish. Do not share it', 'the password is [redacted password]. Do not share it'],
  [`${formatArmor('BEGIN')}\n${body}\n${formatArmor('END')}\nLoad it`, '[redacted private-key]\nLoad it'],
  [`${formatArmor('BEGIN')}\n${body}\n\nKeep the loader`, '[redacted private-key]\n\nKeep the loader'],
])('replaces only the secret in %j', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test('keeps the text between mentions of a key header and a key footer', () => {
  const text = `It starts with ${formatArmor('BEGIN')}\nKeep the loader.\nIt ends with ${formatArmor('END')}`;
  expect(redact(text)).toBe(text);
});

test('reports one kind for each secret that it removes', () => {
  expect(findSecrets(`API_KEY=sk-${body}\nDB_PASSWORD=hunter22`).secretKinds).toEqual(['api-key', 'password']);
});

test('removes a vendor token whatever text surrounds it', async () => {
  const fragments = readSamples('harmless', 1).map(({ text }) => text);
  const context = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom(...fragments));
  const property = fc.property(context, context, (before, after) => {
    const output = redact(`${before} glpat-${body} ${after}`);
    expect(output).toContain('[redacted ');
    expect(output).not.toContain(body);
  });
  await fc.assert(property, { seed: 12, numRuns: 300 });
});

test.each(['hf_', 'gsk_', 'sk-', 'ghp_', 'npm_', 'glpat-'])('removes a %s token that has only letters', (prefix) => {
  for (const letters of ['qzvkwmxrtbnhjdplcgfsyqwkzmxvrtbnhj', 'qzvkwmxrtBnhjdplcgfsyq'])
    expect(redact(`try ${prefix}${letters} next`)).toMatch(/^try \[redacted [\w-]+\] next$/);
});

test('keeps a lower-case identifier that starts with a vendor prefix', () => {
  const text = 'sk_stream_wait_memory napi_create_threadsafe_function key-internationalization-table';
  expect(redact(text)).toBe(text);
});
