// Finds the value of a sensitive name.
import { getSensitivity, NAME_HINT, type Sensitivity } from './names.ts';
import { findNearbyValues } from './nearby-values.ts';
import { getLinePrefix, type SecretRange } from './pattern-rule.ts';
import {
  isExpression,
  isIdentifier,
  isPassphrase,
  isPasswordShaped,
  isPlaceholder,
  isPlainData,
  isPublicHex,
  isRandom,
  isUuid,
  readBareValue,
  replaceTechnicalTerms,
} from './values.ts';

interface Assignment {
  readonly name: string;
  readonly sensitivity: Sensitivity;
  /** `operator`: `=`, `:` or an option's argument. `verb`: "is". `space`: only white space or a comma. */
  readonly separator: 'operator' | 'verb' | 'space';
  readonly value: string;
  /** The syntax rules out a variable: quotes, an environment variable, an option or a list of `key=value` pairs. */
  readonly isLiteral: boolean;
  readonly followingText: string;
}

const NAME_START = /(?:\b(?:api|access|secret|public|private) )?[\w.-]*$/i;
const NAME_END = /[\w.-]{0,60}(?<![.-])/y;
/** From the end of a name to its value: a closing quote, a type annotation, the operator and an opening quote. */
const SEPARATOR =
  /(?:\\{0,3}["'`])?[\])]?\*{0,2}(?:: ?[&\w<>[\]]{2,20}(?= ?=)| string(?= =))?(?:(?<operator>[ \t]{0,40}(?:[=!]==?|=>|[:?]?=|:-?|：|\|\||\?\?|[改设]?[是为成]：?)\*{0,2}[ \t]{0,40}|>(?=[^\s<]{1,200}<\/))|(?<verb>(?: (?:for|of|on|to) [\w .@-]{1,40}?)? (?:is|was)(?: now)?:? )|(?<=["']), ?(?=["'])|[ \t]{1,40})(?:[bru@]?(?<quote>\\{0,3}["'`]|[“「]))?/y;
const LOGIN_NAME = /log ?in$|账号|^creds?$|^credentials?$/i;

/** What types, schemas, logs and prose put after a sensitive name. */
const DESCRIPTION =
  /^(?:string|boolean|number|integer|object|unknown|undefined|buffer|varchar|always|optional|hidden|invalid|incorrect|correct|present|include|same-origin|inherit|default|latest|secure|bearer|function|identifier|[\w-]+(?:ed|ing|ly|able|ive|ory|ous))$/i;
/** A value with such a word names a secret; it is not one. */
const NAME_WORD =
  /(?:^|[\W_])(?:pass(?:word|wd|phrase)?|pwd|secrets?|tokens?|keys?|cred(?:s|entials?)|auth|tls|cert|api|test|mock)(?:$|[\W_])/i;

export function findAssignedSecrets(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (let hint = NAME_HINT.exec(text); hint; hint = NAME_HINT.exec(text)) {
    const linePrefix = getLinePrefix(text, hint.index, 60);
    const isAscii = /^\w/.test(hint[0]);
    NAME_END.lastIndex = NAME_HINT.lastIndex;
    const nameEnd = NAME_HINT.lastIndex + (isAscii ? (NAME_END.exec(text)?.[0].length ?? 0) : 0);
    const name = (isAscii ? (NAME_START.exec(linePrefix)?.[0] ?? '') : '') + text.slice(hint.index, nameEnd);
    NAME_HINT.lastIndex = nameEnd;
    const sensitivity = getSensitivity(name);
    const nearbySensitivity = LOGIN_NAME.test(name) ? 'password' : sensitivity;
    if (!nearbySensitivity || nearbySensitivity === 'public') continue;
    // Encoded data spells a sensitive word by chance.
    if ((/[A-Za-z\d]{24}/.test(name) && isRandom(name)) || /\barn:\S*$|checksum\/$/.test(linePrefix)) continue;
    const range = sensitivity && findAssignedValue(text, name, nameEnd, sensitivity);
    if (range) {
      ranges.push(range);
      NAME_HINT.lastIndex = range.end;
    } else if (!/(?:^|_)pin$|^pass$|^tokens$/i.test(name))
      ranges.push(...findNearbyValues(text, nameEnd, nearbySensitivity, linePrefix));
  }
  return ranges;
}

function findAssignedValue(
  text: string,
  name: string,
  nameEnd: number,
  sensitivity: Sensitivity,
): SecretRange | undefined {
  SEPARATOR.lastIndex = nameEnd;
  const groups = SEPARATOR.exec(text)?.groups;
  if (!groups) return undefined;
  const { operator, verb, quote } = groups;
  const start = SEPARATOR.lastIndex;
  const precedingCharacter = text[nameEnd - name.length - 1] ?? '';
  const value = quote
    ? readQuotedValue(text, start, quote)
    : readBareValue(text, start, /[?&]/.test(precedingCharacter));
  const end = start + value.length;
  // Another option, or the message of a shell's `${NAME:?message}`.
  if (!quote && /^(?:--[a-z]|\?)/.test(value)) return undefined;
  if (value.length < 4 || isPlaceholder(value) || (!quote && isExpression(value))) return undefined;
  const followingText = text.slice(end, end + 30);
  // With spaces around `=`, this is code, where a bracket starts a call or an index.
  if (!quote && / :?= /.test(operator ?? '') && /^[\w.]*[([]/.test(value)) return undefined;
  const isOption = name.startsWith('-');
  const isPair = /^[A-Z\d_]+$/.test(name) || /[?&;]/.test(precedingCharacter) || /^[ &;]\w+=/.test(followingText);
  const isSecret = isSecretAssignment({
    name,
    sensitivity,
    separator: operator || isOption ? 'operator' : verb ? 'verb' : 'space',
    value,
    isLiteral: Boolean(quote) || isOption || (operator === '=' && isPair),
    followingText,
  });
  return isSecret ? { kind: sensitivity === 'password' ? 'password' : 'secret', start, end } : undefined;
}

function isSecretAssignment(assignment: Assignment): boolean {
  const { name, sensitivity, separator, value, isLiteral } = assignment;
  if (/^\d+$/.test(value)) {
    const isNumeric = /pin$/i.test(name) || (sensitivity === 'password' && !/pass$/i.test(name));
    return separator !== 'space' && (isNumeric || (sensitivity === 'secret' && value.length >= 16));
  }
  if (/pin$/i.test(name)) return false;
  // A list of options, as in `--secret id=npmrc`, or of validation rules.
  if (isPlainData(value) || /^[a-z]{2,12}(?:=[a-z]{2}|\|[a-z]{3})/.test(value)) return false;
  if (sensitivity === 'possible') {
    // Under a name as general as `key`, a UUID or a value with a prefix identifies a record.
    if (/^keys?$/i.test(name) && (isUuid(value) || /:|^[A-Za-z][a-z]{2,}[/-]/.test(value))) return false;
    if (isPublicHex(value)) return false;
    // A pattern, escaped text or a query string.
    if (/[\\[\]{}|;]|&[a-z]+\d?=/.test(value)) return false;
    if (value.length >= 16 && !/\s/.test(value) && isRandom(value)) return true;
    return separator === 'operator' && /[!@#%^&*]/.test(value) && !/\s/.test(value) && isPasswordShaped(value);
  }
  if (separator === 'space' && !isLiteral)
    return (
      /word$|密码/i.test(name) &&
      /^(?=.*\d)(?=.*[a-z])\w{8,}$/.test(replaceTechnicalTerms(value)) &&
      !/^[a-z]+\d$|_/.test(value)
    );
  if (isNameOfSecret(isLiteral ? value : value.replace(/(?<=\D)\d$/, ''))) return false;
  if (!/\s/.test(value) && isRandom(value, isLiteral && separator !== 'space' ? 0.8 : 0.6))
    return separator !== 'space' || value.length >= 16;
  const isWords = isIdentifier(value) || /\s.*\s|^\S+ [a-z]+\W?$|[\u3000-\uffef]/.test(value);
  return isWords ? isSecretWords(assignment) : separator === 'operator' || sensitivity === 'password';
}

function isSecretWords({ sensitivity, separator, value, isLiteral, followingText }: Assignment): boolean {
  if (value.length < 6) return false;
  if (isPassphrase(value)) return sensitivity === 'password' || !value.includes(' ');
  if (/[\s\u3000-\uffef]/.test(value) || DESCRIPTION.test(value)) return false;
  if (isLiteral) return separator === 'operator' || sensitivity === 'password';
  // An unquoted word is a variable if it is written like one, or if code continues after it.
  const isLastInClause = /^(?:[ \t]*(?:$|[\r\n#])|\\n|[，。]|\.(?:\s|$))/.test(followingText);
  const isWord = /^[a-z]+(?:-[a-z]+)*$/.test(value);
  return sensitivity === 'password' && isWord && (isLastInClause || (separator === 'verb' && followingText[0] === ','));
}

function isNameOfSecret(value: string): boolean {
  if (/\d/.test(replaceTechnicalTerms(value)) || isRandom(value, 0.4)) return false;
  return NAME_WORD.test(value.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')) || /^[A-Z]+(?:_[A-Z]+)+$/.test(value);
}

function readQuotedValue(text: string, start: number, quote: string): string {
  const closingQuote = { '“': '”', '「': '」' }[quote] ?? quote;
  const [value = ''] = text.slice(start, start + 4096).split(closingQuote, 1);
  // The quote closed a string that the name was in, as in `"Token: " + token`.
  return /^[\s,]|^\)(?:$|[\s;,)])|^\+ /.test(value) ? '' : (value.split('\n', 1)[0] ?? '');
}
