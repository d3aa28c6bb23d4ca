// The parser suggests any similar name. A similar word with another meaning, such as --list and --latest, or install and
// uninstall, would send the user to an action that they did not intend.
import { diffChars } from 'diff';

/** These only read, or narrow what is read, so a wrong guess costs nothing. */
const HARMLESS_NAMES = new Set([
  ...'list show search status links diff log usage next doctor help follow result patch'.split(' '),
  ...'--help --version --json --dry-run --print --check --days --kind --limit --offset --steps --markdown'.split(' '),
]);

/** A shorter name is one letter away from other words: --pure and --purge, or --few and --new. */
const MIN_DISTINCTIVE_LENGTH = 7;

/** Removes from the parser's `message` each suggestion that is neither harmless nor plainly what was meant. */
export function filterSuggestions(message: string): string {
  const typedName = /'([^=']*)/.exec(message)?.[1] ?? '';
  return message.replace(/\n\(Did you mean (?:one of )?(.*)\?\)$/, (_, list: string) => {
    const names = list.split(', ').filter((name) => HARMLESS_NAMES.has(name) || isMisspelling(typedName, name));
    return names.length === 0 ? '' : `\n(Did you mean ${names.length > 1 ? 'one of ' : ''}${names.join(', ')}?)`;
  });
}

function isMisspelling(typedName: string, name: string): boolean {
  const sortLetters = (word: string): string => [...word].sort().join('');
  const isDistinctive = name.replace(/^--/, '').length >= MIN_DISTINCTIVE_LENGTH;
  const hasOneEdit = diffChars(typedName, name, { maxEditLength: 1 }) !== undefined;
  return sortLetters(typedName) === sortLetters(name) || (isDistinctive && hasOneEdit);
}
