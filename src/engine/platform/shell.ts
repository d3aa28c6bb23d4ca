import quote from 'shell-quote/quote.js';
import type { Environment } from './context.ts';
import { CONTROL_CHARACTERS } from './text.ts';

/** Quotes `argv` for sh, bash and zsh. The result contains no control characters. */
export function formatShellCommand(argv: readonly string[]): string {
  return argv.map(quoteShellWord).join(' ');
}

/** `formatShellCommand`, after a `NAME=value` for each variable that is set. */
export function formatShellCommandWithEnv(env: Environment, argv: readonly string[]): string {
  const assignments = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quoteShellWord(value)}`,
  );
  return [...assignments, formatShellCommand(argv)].join(' ');
}

function quoteShellWord(word: string): string {
  const controls = word.match(CONTROL_CHARACTERS);
  if (!controls) return quote([word]);
  return word
    .split(CONTROL_CHARACTERS)
    .map((segment, index) => (segment && quote([segment])) + escapeControlCharacter(controls[index]))
    .join('');
}

function escapeControlCharacter(control: string | undefined): string {
  const octal = [...Buffer.from(control ?? '')].map((byte) => `\\${byte.toString(8)}`).join('');
  return octal && `"$(printf '${octal}')"`;
}
