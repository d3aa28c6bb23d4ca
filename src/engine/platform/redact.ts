import { findAssignedSecrets } from './redaction/assignments.ts';
import { findPatternSecrets, type SecretRange } from './redaction/pattern-rule.ts';
import { POSITION_RULES } from './redaction/position-rules.ts';
import { findPrivateKeys } from './redaction/private-keys.ts';
import { findColumnSecrets } from './redaction/tables.ts';
import { findTokens } from './redaction/token-rules.ts';
import { stripEscapeSequences } from './text.ts';

export interface Redaction {
  readonly text: string;
  /** The kind of each secret that was removed. */
  readonly secretKinds: readonly string[];
}

/** Text with keys, tokens and passwords replaced by `[redacted kind]`. Call it before truncating anything. */
export function redact(text: string): string {
  return findSecrets(text).text;
}

export function findSecrets(original: string): Redaction {
  // A secret is a long word, or has a name or a command beside it.
  if (/^[A-Za-z]{0,17}$/.test(original)) return { text: original, secretKinds: [] };
  // An ANSI color code in or next to a key, as in grep's output, would prevent a match.
  const input = stripEscapeSequences(original);
  // The sort is stable, so among ranges with one start the most specific detector names the kind.
  const ranges: SecretRange[] = [
    ...findPrivateKeys(input),
    ...findTokens(input),
    ...findPatternSecrets(input, POSITION_RULES),
    ...findAssignedSecrets(input),
    ...findColumnSecrets(input),
  ].sort((a, b) => a.start - b.start);
  const secretKinds: string[] = [];
  let text = '';
  let offset = 0;
  for (const { kind, start, end } of ranges) {
    if (start >= offset) {
      text += `${input.slice(offset, start)}[redacted ${kind}]`;
      secretKinds.push(kind);
    }
    offset = Math.max(offset, end);
  }
  return { text: text + input.slice(offset), secretKinds };
}
