// Made-up, model-labelled samples, one per line. Values are generated, so that no file holds a token-shaped literal.
import { readFileSync } from 'node:fs';

const DIGITS = '0123456789';
const SMALL = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = SMALL + SMALL.toUpperCase();
const ALPHABETS = {
  digits: DIGITS,
  small: SMALL,
  letters: LETTERS,
  hex: `${DIGITS}abcdef`,
  lower: SMALL + DIGITS,
  upper: SMALL.toUpperCase() + DIGITS,
  alnum: LETTERS + DIGITS,
  url: `${LETTERS + DIGITS}_-`,
  base64: `${LETTERS + DIGITS}/+`,
  symbols: `${LETTERS + DIGITS}!@#$%^&*()_+-=~.`,
};
const WORDS = 'otter maple quartz violet harbor cobalt falcon meadow walnut ember tundra pickle'.split(' ');

/** Reads `name`.txt and replaces each ⟨alphabet length⟩ with a value that depends on `seed`. */
export function readSamples(name, seed) {
  let state = seed;
  const selectItem = (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
  const generateString = (alphabet, length) => Array.from({ length }, () => selectItem(ALPHABETS[alphabet])).join('');
  const generators = {
    word: () => selectItem(WORDS.filter(({ length }) => length > 5)),
    phrase: () => [1, 2, 3, 4].map(() => selectItem(WORDS)).join('-'),
    uuid: () => [8, 4, 4, 4, 12].map((length) => generateString('hex', length)).join('-'),
    password: () =>
      selectItem(WORDS).replace(/./, (letter) => letter.toUpperCase()) +
      selectItem('!#_-') +
      generateString('digits', 4),
  };
  const templates = readFileSync(new URL(`${name}.txt`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');
  return templates.map((template) => {
    const values = [];
    const text = template
      .replaceAll('⏎', '\n')
      .replaceAll('␍', '\r')
      .replace(/⟨(BEGIN|END) (\w+)⟩/g, '-----$1 $2 PRIVATE KEY-----')
      .replace(/⟨(\w+) ?(\d*)⟩/g, (_, type, length) => {
        values.push(generators[type]?.() ?? generateString(type, Number(length)));
        return values.at(-1);
      });
    return { template, text, values };
  });
}

/** Whether six consecutive characters of a value, or all of a shorter one, are in `output`. */
export function hasLeak(output, values) {
  const getParts = (value) =>
    Array.from({ length: Math.max(1, value.length - 5) }, (_, start) => value.slice(start, start + 6));
  return values.flatMap(getParts).some((part) => output.includes(part));
}
