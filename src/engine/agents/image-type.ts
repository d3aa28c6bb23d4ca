import { UserError } from '../platform/errors.ts';
import { readBytes } from '../platform/lines.ts';
import { t } from './messages.ts';

const SIGNATURES: Readonly<Record<string, RegExp>> = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
};
const SIGNATURE_BYTES = 12;

/** The media type by content, not by extension. Throws for a format that the agents do not accept. */
export function readImageType(file: string): string {
  const header = readBytes(file, 0, SIGNATURE_BYTES);
  const match = Object.entries(SIGNATURES).find(([, signature]) => signature.test(header.toString('latin1')));
  if (!match) throw new UserError(t.notImage(file));
  return match[0];
}
