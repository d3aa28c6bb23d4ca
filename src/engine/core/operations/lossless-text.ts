// Decodes UTF-8 so that encoding gives back every byte: an invalid byte becomes the lone surrogate U+DC00 + byte.
import { isUtf8 } from 'node:buffer';

const ESCAPE_BASE = 0xdc00;
const SEQUENCE_LENGTHS = [1, 2, 3, 4];

export function decodeLossless(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let offset = 0; offset < bytes.length;) {
    const length = SEQUENCE_LENGTHS.find((count) => isUtf8(bytes.subarray(offset, offset + count)));
    text += length
      ? bytes.toString('utf8', offset, offset + length)
      : String.fromCharCode(ESCAPE_BASE + bytes.readUInt8(offset));
    offset += length ?? 1;
  }
  return text;
}

export function encodeLossless(text: string): Buffer {
  // With the u flag the class matches only lone surrogates, and the capture puts them at odd indexes.
  const segments = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(
    segments.map((segment, index) =>
      index % 2 ? Buffer.of(segment.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(segment),
    ),
  );
}
