import * as fc from 'fast-check';

const INVALID_VALUES = [
  null,
  true,
  -1,
  0.5,
  1e308,
  '',
  'constructor',
  '__proto__',
  '\ud83d',
  '\x1b[2J',
  [],
  [null],
  {},
];
const INVALID_BYTES = ['\0\0\0', '\n', '\r\n', '"', '\\', '{', '}', '\ufeff', '[[[[', ''];

/** Mutations of a JSON or JSONL text, each `[lineSeed, kind, choice]`. */
export const changes = fc.array(fc.noBias(fc.tuple(fc.nat(), fc.nat(7), fc.nat())), { minLength: 1, maxLength: 12 });

/** Swaps values for others of a wrong type, drops, repeats and moves lines, and sometimes corrupts a line's bytes. */
export function mutateText(text: string, list: [number, number, number][]): string {
  const lines = text.split('\n');
  for (const [lineSeed, kind, choice] of list) {
    const index = lineSeed % lines.length;
    const line = lines[index];
    const at = choice % (line.length + 1);
    if (kind === 0)
      lines[index] = line.slice(0, at) + INVALID_BYTES[choice % INVALID_BYTES.length] + line.slice(at + 1);
    else if (kind === 1) lines[index] = lines[choice % lines.length];
    else lines[index] = withInvalidValue(line, choice);
  }
  return lines.join('\n');
}

export function withInvalidValue(json: string, choice: number): string {
  try {
    let valueCount = 0;
    JSON.parse(json, () => void valueCount++);
    let remaining = choice % valueCount;
    const invalidValue = [undefined, ...INVALID_VALUES, { toString: 1 }][(choice >> 10) % (INVALID_VALUES.length + 2)];
    return JSON.stringify(JSON.parse(json, (_, value) => (remaining-- === 0 ? invalidValue : value))) ?? '';
  } catch {
    return json;
  }
}
