import type { SecretRange } from './pattern-rule.ts';
import { isRandom } from './values.ts';

const HEADER =
  /-{4,5} ?BEGIN (?:[A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}|OpenVPN Static key V1) ?-{4,5}|\bPrivate-Lines: \d+/g;
/** Line breaks, escaped or not, with what a diff, a listing or string concatenation puts around each line. */
const SEPARATOR =
  /(?:\\{1,4}[nr]|(?<=\n)[ \t]{0,12}(?:[\w./-]{1,60}[:-])?\d{1,6}(?=[\t→:|-]|\s\S)|\/\/ |[\s"'`,→|>#:\\-]|\+(?=\s)){0,80}/y;
const ARMOR_FIELD = /(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}/y;
const BASE64_LINE = /[A-Za-z\d+/]+={0,2}/y;
const FOOTER = /END [A-Za-z\d ]{1,50}-{4,5}/y;
const CHECKSUM = /=[A-Za-z\d+/]{4}(?=\s)/y;
/** The end of a key, as `tail` prints it. */
const BODY_AND_FOOTER =
  /-----END [A-Z ]{0,30}PRIVATE KEY-----(?<=((?:[A-Za-z\d+/]{40,80}\r?\n){1,200}(?:[\w+/=]{1,80}\r?\n)?)-----END .{16,46})/g;
const MIN_LINE_LENGTH = 20;

/** Finds key blocks, with or without their footer. A header that no key material follows is only a mention. */
export function findPrivateKeys(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  if (!/PRIVATE KEY|Static key|Private-Lines/.test(text)) return ranges;
  for (let header = HEADER.exec(text); header; header = HEADER.exec(text)) {
    const end = findBodyEnd(text, HEADER.lastIndex);
    if (end === undefined) continue;
    ranges.push({ kind: 'private-key', start: header.index, end });
    HEADER.lastIndex = end;
  }
  for (let footer = BODY_AND_FOOTER.exec(text); footer; footer = BODY_AND_FOOTER.exec(text))
    ranges.push({
      kind: 'private-key',
      start: footer.index - (footer[1]?.length ?? 0),
      end: BODY_AND_FOOTER.lastIndex,
    });
  return ranges;
}

function findBodyEnd(text: string, bodyStart: number): number | undefined {
  let end: number | undefined;
  let offset = bodyStart;
  const consume = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = offset;
    const match = pattern.exec(text)?.[0];
    offset += match?.length ?? 0;
    return match;
  };
  for (let isLastLine = false; ;) {
    consume(SEPARATOR);
    if (consume(FOOTER)) return end && offset;
    if (!end && consume(ARMOR_FIELD)) continue;
    if (end && consume(CHECKSUM)) continue;
    const line: string | undefined = isLastLine ? undefined : consume(BASE64_LINE);
    if (!line) return end;
    // The last line is short, and may be a word of the text that follows a truncated key.
    isLastLine = line.length < MIN_LINE_LENGTH;
    if (!isLastLine || (end && (line.endsWith('=') || isRandom(line)))) end = offset;
  }
}
