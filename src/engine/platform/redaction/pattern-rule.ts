export interface SecretRange {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
}

/** Every repetition in `pattern` is bounded or ends the match, so that time stays linear in the text. */
export interface PatternRule {
  readonly kind: string;
  /** Matches the secret. If it has a group, that is a prefix of the match which is not secret. */
  readonly pattern: RegExp;
  /** A cheap test of the whole text, without which `pattern` is neither compiled nor run. */
  readonly hint?: RegExp;
  readonly isSecret?: (value: string, text: string, start: number) => boolean;
}

/** Applies `rules` to the part of `text` from `offset` to `limit`. */
export function findPatternSecrets(
  text: string,
  rules: readonly PatternRule[],
  offset = 0,
  limit = text.length,
): SecretRange[] {
  const ranges: SecretRange[] = [];
  const part = text.slice(offset, limit);
  for (const { kind, pattern, hint, isSecret } of rules) {
    if (hint && !hint.test(part)) continue;
    // Not matchAll, which copies the pattern on every call.
    for (let match = pattern.exec(part); match; match = pattern.exec(part)) {
      const start = offset + match.index + (match[1]?.length ?? 0);
      const end = offset + pattern.lastIndex;
      if (!isSecret || isSecret(text.slice(start, end), text, start)) ranges.push({ kind, start, end });
    }
  }
  return ranges;
}

/** The part of the line before `index`, at most `maxLength` characters of it. */
export function getLinePrefix(text: string, index: number, maxLength = 120): string {
  const prefix = text.slice(Math.max(0, index - maxLength), index);
  return prefix.slice(prefix.lastIndexOf('\n') + 1);
}
