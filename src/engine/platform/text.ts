// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this module removes them

const ESCAPE_SEQUENCE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;
export const CONTROL_CHARACTERS: RegExp = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Removes escape sequences, control characters and bidi marks from untrusted `text`, and replaces lone surrogates. */
export function sanitize(text: string): string {
  return text
    .replace(ESCAPE_SEQUENCE, '')
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(CONTROL_CHARACTERS, '')
    .toWellFormed();
}

export function stripEscapeSequences(text: string): string {
  return text.includes('\x1b') ? text.replace(ESCAPE_SEQUENCE, '') : text;
}

/** `sanitize`, on a single line. */
export function toSingleLine(text: string): string {
  return /[^ -~]| {2}/.test(text) ? sanitize(text).replace(/\s+/g, ' ').trim() : text.trim();
}

/** A failed program's last line of `output` is usually its error message. */
export function getLastLine(output: string): string {
  return output.trim().split('\n').at(-1) ?? '';
}

/** The first `length` UTF-16 units at most, never ending inside a character. */
export function getPrefix(text: string, length: number): string {
  return text.slice(0, Math.max(0, isLowSurrogate(text, length) ? length - 1 : length));
}

/** The last `length` UTF-16 units at most, never starting inside a character. */
export function getSuffix(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text, start) ? start + 1 : start);
}

/** `getPrefix`, with an ellipsis if `text` exceeds `length`. Redact first. */
export function truncateText(text: string, length: number): string {
  return text.length <= length ? text : `${getPrefix(text, length - 1)}…`;
}

/** A rough token count: a token is about four bytes of English or code, or a little over one CJK character. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

function isLowSurrogate(text: string, index: number): boolean {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00;
}
