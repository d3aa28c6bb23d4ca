// Secrets that their own shape identifies.
import { findAssignedName, hasPublicLabel } from './names.ts';
import { findPatternSecrets, getLinePrefix, type PatternRule, type SecretRange } from './pattern-rule.ts';
import { isPlaceholder, isRandom } from './values.ts';

const API_KEY_PREFIXES =
  'sk[-_] rk_(?:live|test)_ whsec_ gsk_ xai- hf_ pplx- r8_ lin_(?:api|oauth)_ ntn_ secret_ sbp_ tvly- nvapi- csk- fw_ pcsk_ lsv2_ re_ key- xkeysib- xsmtpsib- AGE-SECRET-KEY- NRAK- PMAK- AKCp LTAI AKID rpa_ tgp_v1_ jina_ pdl_(?:live|sdbx)_ napi_';
const TOKEN_PREFIXES = String.raw`gl(?:pat|rt|ptt|dt|cbt|oas|soat)- gl(?:sa|c)_ xox[abeoprs][-.] xapp- ya29\. 1//0 do[opr]_v1_ shp(?:at|ss|ca|pa)_ pypi- GOCSPX- dckr_[op]at_ sb_secret_ sntry[su]_ AT[AC]TT ATBB hv[sbr]\. rt_ dapi npm_ SG\. tskey- dp\.(?:pt|st|sa|ct)\. pscale_(?:tkn|pw|oauth)_ nf[pcou]_ f[mo][12]_ rnd_ vc[pkiar]_ pul- rubygems_ sq0(?:atp|csp)- EAA[A-Z] figd_ ops_ey HRKU- AVNS_ npg_ ph[xs]_ pat-(?:na|eu)\d- pat(?=\w{14}\.) sl\.[Bu] bkua_ CCIPAT_ sgp_ cfut_ dt0c01\. CFPAT- tfp_ xaat- pnu_ sk\.ey`;

function createPrefixRule(kind: string, prefixes: string): PatternRule {
  const prefix = `(?:${prefixes.replaceAll(' ', '|')})`;
  const prefixPattern = new RegExp(`^${prefix}`);
  return {
    kind,
    pattern: new RegExp(String.raw`(?<![A-Za-z\d_])${prefix}[\w+/=-](?:[\w+/=-]|\.(?=[\w-])){11,}`, 'g'),
    isSecret: (value) => hasGeneratedPart(value.replace(prefixPattern, '')),
  };
}

const TOKEN_RULES: readonly PatternRule[] = [
  createPrefixRule('api-key', API_KEY_PREFIXES),
  {
    kind: 'github-token',
    pattern: /(?:gh[pousr]_|github_pat_)\w{20,}/g,
    isSecret: (value) => hasGeneratedPart(value.slice(4)),
  },
  createPrefixRule('token', TOKEN_PREFIXES),
  {
    kind: 'aws-key',
    pattern: /(?<![A-Z\d])(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Z\d])/g,
    isSecret: (value) => !isPlaceholder(value),
  },
  { kind: 'google-key', pattern: /AIza[\w-]{30,}/g, isSecret: hasGeneratedPart },
  { kind: 'jwt', pattern: /(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]{8,}/g },
  // Telegram, Discord, Terraform Cloud, Entra ID, Mailchimp, a Base64 PEM private key, and password hashes.
  {
    kind: 'token',
    pattern:
      /(?<!\d)\d{8,10}:AA[\w-]{30,}|\b[MNO][A-Za-z\d]{23,27}\.[\w-]{6}\.[\w-]{27,}|\b\w{14}\.atlasv1\.[\w=-]{40,}|\b\w{3}\dQ~[\w~.-]{30,}|\b[\da-f]{32}-us\d\d?\b|LS0tLS1CRUdJTi(?!BDRVJU|BQVUJM)[\w+/=]{16,}|\$(?:2[aby]\$\d\d|apr1|[156y]|argon2(?:id|i|d))\$[\w./$=,+]{20,}/g,
  },
  {
    kind: 'secret',
    pattern: /^[A-Za-z\d][\w+/-]{31,127}={0,2}(?=[.,]?$)/g,
    isSecret: isUnlabelledSecret,
  },
];

// Unrolled, which lets V8 skip ahead over short words.
const LONG_WORD = new RegExp(`${'[\\w+/=.,:~$-]'.repeat(18)}+`, 'g');

/** Runs the rules only on long words with a digit, several capitals or 16 letters in a row: a small part of any text. */
export function findTokens(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (let word = LONG_WORD.exec(text); word; word = LONG_WORD.exec(text)) {
    if (!/\d|[A-Z][a-z]{0,2}[A-Z]|[A-Za-z]{16}/.test(word[0])) continue;
    // The letter of an escape such as \n is no part of the word.
    const start = word.index + (text[word.index - 1] === '\\' ? 1 : 0);
    for (const range of findPatternSecrets(text, TOKEN_RULES, start, LONG_WORD.lastIndex)) ranges.push(range);
  }
  return ranges;
}

function hasGeneratedPart(value: string): boolean {
  return (
    !/^[\w-]{0,12}(?:x{6}|X{6}|0{8})/.test(value) &&
    (isRandom(value) ||
      value
        .split(/[-_./]/)
        .some((part) => part.length >= 16 && (part.length >= 30 || /\d/.test(part) || isRandom(part, 0.9))))
  );
}

// A key pasted with no name. Hashes are hexadecimal or labelled, ids have a type prefix, and encoded data spans lines.
function isUnlabelledSecret(value: string, text: string, start: number): boolean {
  if (!/\d/.test(value) || !/[A-Z]/.test(value) || !/[a-z]/.test(value) || !isRandom(value)) return false;
  if (/^(?:[a-z]{2,12}\d{0,3}[_/-]|0x|Qm|AAAA|MI[IG]|eyJ|iVBOR|R0lGOD|LS0t)/.test(value)) return false;
  if (/^[ -9;-~]+$/.test(Buffer.from(value, 'base64').toString('latin1')) || /[%#?&@*]/.test(text[start - 1] ?? ''))
    return false;
  const linePrefix = getLinePrefix(text, start);
  const end = start + value.length;
  if (findAssignedName(linePrefix)?.match(/^(?!here|this|it|is|use|one|mine|try)/i) || /\w:$/.test(linePrefix))
    return false;
  const context = text.slice(Math.max(0, start - 100), start) + text.slice(end, end + 60);
  return !hasPublicLabel(context) && !/base64|-----|[A-Za-z\d+/]{40}/i.test(context);
}
