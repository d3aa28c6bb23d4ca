// Classifies a value by its own characters, whatever surrounds it.

const REFERENCE =
  /^(?:\[redacted|\\?\$[{(]|\$(?:env:)?[A-Za-z_]+\d?(?:$|[\s/:.[\\-])|\$[A-Z_][A-Z\d_]*$|\$\d$|%\w+%|%[({]|%[sv]\b|#\{|<[^<>]*>|<[\w-]+$|\{[\w.[\]'"() ]*\}|\{\{|__\w+__$|@[\w.]+@$|!(?:Ref|Sub|GetAtt|vault|secret|ENV)\b|ENC[[(]|(?:op|workspace|vault|file|env|ssm|arn|secretsmanager):|\[[A-Za-z _]+\]$)/;
const MASK = /\*{3}|x{4}|X{4}|•|…|\.{3}|^[#*x0-]+$|abcdefghijkl|ABCDEFGHIJKL/;
const PLACEHOLDER_WORD =
  /(?:^|[\W_])(?:your|example(?!\.[a-z]{2})|placeholder|change[_-]?(?:me|this|it)|replace[_-]?me|dummy|fake|sample|todo|tbd|redacted|filtered|masked|insert|paste|here)(?:$|[\W_])|EXAMPLE(?:KEY)?$/i;

/** A variable, a template, a mask or an instruction that stands where a secret would. */
export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || /\$\{[\w.]+\}/.test(value) || MASK.test(value) || PLACEHOLDER_WORD.test(value);
}

const TECHNICAL_TERM =
  /base(?:32|58|64)|b64|sha-?\d{1,3}|md5|utf-?\d\d?|u?int\d\d?|[uif](?:8|16|32|64)\b|oauth[12]|auth0|[ex]d?25519|[hre]s(?:256|384|512)|aes-?\d{3}|secp\d{3}[kr]1|argon2|pbkdf2|pkcs\d+|x509|k8s|i18n|e2e|ec2|s3|2fa|ipv[46]|v\d(?:(?:alpha|beta)\d)?/gi;

/** `value` with each term such as `sha256` replaced by a letter, so that any digit left is no part of a word. */
export function replaceTechnicalTerms(value: string): string {
  return value.replace(TECHNICAL_TERM, 'x');
}

/** Words joined as in an identifier, a member access or a resource name, with no digits but a technical term's. */
export function isIdentifier(value: string): boolean {
  return /^[&*!@:]{0,2}[A-Za-z_$][A-Za-z_$.:>?|/-]*!?$/.test(replaceTechnicalTerms(value)) && !isRandom(value);
}

const NUMBER_OR_VERSION =
  /^(?:[~^=<>v]{0,2}\d+(?:\.[\dx*]+)+(?:[-+][\w.]+)?|[+-]?\d[\d_,.:/TZ+-]*(?:[a-zA-Z%]{1,3}|-[a-z]+)?|#[\da-f]{3,8})$/;
const LOCATION =
  /^(?:[a-z][a-z+]*:\/\/|[A-Z]:\\|(?:~|\.\.?)\/|[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,6}$|[\w./@-]+\.(?:[cm]?[jt]sx?|json|ya?ml|toml|pem|key|crt|txt|md|py|go|rs|rb|java|php|sh|env|conf|p12|jks|com|net|org|io|dev|local|internal)(?::\d+)*$)/;

/** A number, a date, a version, a URL, an e-mail address or a path. */
export function isPlainData(value: string): boolean {
  if (LOCATION.test(value)) return true;
  if (/^[\w.@-]*(?:\/[\w.@-]+){2,}\/?$|^\/[a-z]+$/.test(value) && !isRandom(value)) return true;
  return value.length < 26 && NUMBER_OR_VERSION.test(value);
}

const EXPRESSION_HEAD = /^[&*!@([{]*([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)#?[A-Za-z_$][\w$]*)*)(!?[([<{]|\)*$)/;

/** A call, an index, a member access or a generic type, as in `readToken(file)` or `parser2.current`. */
export function isExpression(value: string): boolean {
  const [, head = '', end] = EXPRESSION_HEAD.exec(value) ?? [];
  if (end === undefined) return /^(?:[([{]+$|\/[\^([\\]|\(\)|\(\?|[([]+[_a-z][a-z_]{2}|\[\d\]|\(\d,)/.test(value);
  const isName = /^(?:[_a-z]{2}|[A-Z][a-z]{2}|[A-Z]{3}_|[a-z]\.[a-z]{3})[_a-z.]+(?:[A-Z][_a-z.]{2,})*$/.test(head);
  if (/[([<{]$/.test(end)) return isName || !isRandom(value) || (head.length > 5 && getWordRatio(head) > 0.7);
  return /^[([]|\.|::|->/.test(value) && (isName || !isRandom(head));
}

export function isPassphrase(value: string): boolean {
  return /^[a-z]+(?:[-. ][a-z]+){3,}$/.test(value);
}

/** A blockchain address, or the id or fingerprint of a GPG key. */
export function isPublicHex(value: string): boolean {
  return /^(?:0x[\dA-Fa-f]{40}|[\dA-F]{16}|[\dA-F]{40})$/.test(value);
}

export function isUuid(value: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
}

/** Whether `value` reads as generated characters: less than `maxWordRatio` of it is words. */
export function isRandom(value: string, maxWordRatio = 0.55): boolean {
  return (
    value.length >= 10 &&
    /[A-Za-z]/.test(value) &&
    (isUuid(value) || getWordRatio(value) < (hasManyCaseChanges(value) ? 0.8 : maxWordRatio))
  );
}

/** Letters mixed with digits and with capitals or symbols, as password rules demand. */
export function isPasswordShaped(value: string): boolean {
  if (value.length < 8 || value.length > 64 || isPlainData(value) || isExpression(value)) return false;
  const text = replaceTechnicalTerms(value);
  return !/^[A-Za-z]+[\d.]+\.\d+$/.test(text) && /[a-z]/.test(text) && /\d/.test(text) && /[A-Z!@#$%^&*]/.test(text);
}

// A word in an identifier has five letters on average; in random letters the case changes after every second one.
function hasManyCaseChanges(value: string): boolean {
  return value.length >= 16 && (value.match(/[a-z][A-Z\d]/g)?.length ?? 0) * 5 > value.length;
}

const SHORT_WORD = /^(?:a[nst]|b[ey]|db|do|go|i[dfnost]|js|m[ey]|no|o[fknrs]|to|u[ips]|we)$/i;
const ABBREVIATION =
  /^(?:[rd]sa|aes|hmac|https?|html|css|jwt|ss[hl]|tls|sql|xml|sdk|src|ctx|cfg|str|msg|pwd|npm|csrf|smtp|dns|gcp|kms|tmp)$/i;

// The share of the characters that are in pronounceable words or in numbers that stand alone.
function getWordRatio(value: string): number {
  let wordLength = 0;
  let totalLength = 0;
  for (const segment of value
    .replace(TECHNICAL_TERM, (term) => (term.length > 4 ? '.term.' : term))
    .split(/[\s_./:-]/)) {
    totalLength += segment.length;
    const parts = segment.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
    const isMixed = parts.length > 2 && /\d/.test(segment);
    for (const part of parts) {
      if (/\d/.test(part) ? parts.length <= 2 && part.length <= 8 : isWord(part, isMixed)) wordLength += part.length;
    }
  }
  return totalLength === 0 ? 1 : wordLength / totalLength;
}

// Among digits, three letters form a syllable by chance too often to count.
function isWord(part: string, isMixed: boolean): boolean {
  if (part.length < 3) return !isMixed && SHORT_WORD.test(part);
  if (ABBREVIATION.test(part)) return true;
  if (isMixed && (part.length < 4 || /^[a-f]+$/i.test(part))) return false;
  const text = part.toLowerCase().replace(/ngth|ght|[cstp]h|ck|ng|str|qu/g, 't');
  return /[aeiouy]/.test(text) && !/[^aeiouy]{4}|q|[jvwxz][^aeiouyhnstpc]|^[^aeiouys][^aeiouylrhwn]/.test(text);
}

const BARE_VALUE = /[!#-&(-_a-~]{1,4096}/y;

/** The unquoted value at `start`, without the punctuation or the next `key=value` pair after it. */
export function readBareValue(text: string, start: number, isInQuery = false): string {
  BARE_VALUE.lastIndex = start;
  const [value = ''] = BARE_VALUE.exec(text) ?? [];
  const terminator = isInQuery ? /[&#)\\]/ : /\\[nrt]|\\$|<\/|[;&,][A-Za-z][A-Za-z_-]{2,30}=/;
  return (value.split(terminator, 1)[0] ?? '').replace(/(?<!\.)\.?[,;:)}\]]{0,4}$/, '');
}
