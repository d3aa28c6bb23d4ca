// Secrets that their position in a URL, a header, a command or a statement identifies.
import { getSensitivity } from './names.ts';
import { getLinePrefix, type PatternRule } from './pattern-rule.ts';
import {
  isExpression,
  isIdentifier,
  isPassphrase,
  isPasswordShaped,
  isPlaceholder,
  isPlainData,
  isRandom,
} from './values.ts';

/** The text between a program's name and one of its options. */
const ARGUMENTS = String.raw`(?: (?:[^\n|;&]|\\\n){0,300}?)? `;

/** Programs, and the option or subcommand after which each takes a password. */
const PASSWORD_OPTIONS: readonly (readonly [programs: string, option: string])[] = [
  ['curl|wget|https?|xh', String.raw`(?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =])['"]?[^\s:]{0,100}:`],
  [String.raw`(?:mysql|mariadb)[\w-]{0,8}|7za?|(?:un)?rar`, '-p'],
  [
    'sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)?|security unlock-keychain',
    '-p ?',
  ],
  ['(?:redis|valkey)-cli', '-a '],
  ['sqlcmd|bcp|ipmitool|(?:un)?zip|mosquitto_[ps]ub|security import', '-P '],
  ['ldap[a-z]{3,6}|security add-[a-z]{7,8}-password', '-w '],
  ['openssl', '(?:-k |-pass(?:in|out|word)? pass:)'],
  ['ssh-keygen', '-[NP] '],
  ['smbclient|rpcclient', String.raw`-U ['"]?[^\s%]{1,60}%`],
  ['htpasswd', String.raw`-[A-Za-z]{0,3}b[A-Za-z]{0,3} (?:\S{0,80}[./]\S{1,80} )?\S{1,60} `],
  ['ConvertTo-SecureString', `(?=['"])`],
  ['rabbitmqctl', String.raw`(?:add_user|change_password) \S{1,60} `],
  ['sqlplus|expdp|impdp', String.raw`\w{1,30}/`],
];

/** A hint, and the text just before a password. */
const PASSWORD_PREFIXES: readonly (readonly [hint: RegExp, prefix: RegExp])[] = [
  [
    /PASSWORD|IDENTIFIED|password '|identified by/,
    /\b(?:PASSWORD|IDENTIFIED(?: WITH \w{1,30})? BY|[Ww]ith(?: \w{1,12})? password|identified by)(?: |\(| = N?)(?=['"])/,
  ],
  [/machine /, /\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password\s{1,9}/],
  [
    /[e_]pass|rauth|-psk|[td]pw|> [Aa]/,
    /^[ \t]{0,9}(?:requirepass|masterauth|wpa-psk|rootpw|bindpw|auth_pass)[ \t]{1,9}|> (?:AUTH|auth) (?:\w{1,30} )?/,
  ],
  [/:[\d*]{1,5}:[a-z*]/, /^[\w.*-]{1,100}:(?:\d{4,5}|\*):[\w*-]{1,64}:[\w*.-]{1,64}:(?=\S{4,200}$)/],
  [
    /(?:Auth|Credentials?|auth ?= ?|login|authenticate|signIn\w{0,24}|getConnection)\(/,
    /(?:Auth|Credentials?|auth ?= ?|login|authenticate|signIn\w{0,24}|getConnection)\((?:[^\n,()]{1,120}, ?){1,2}(?=['"][^\n,]{4,100}['"]\))/,
  ],
  [
    /-stdin|sudo -S|kinit|--with-token/,
    /\b(?:echo|printf)(?: -n)? (?=\S{4,200} \| ?(?:sudo -S|kinit|[^\n|]{0,100}(?:-stdin|--with-token)))/,
  ],
  [/chpasswd|\| ?base64/, /\becho ['"]?\w{1,32}:(?=\S{4,200} \| ?(?:sudo )?(?:chpasswd|base64))/],
];

const PASSWORD = String.raw`(?:(?<=')[^\n']{1,200}(?=')|(?<=")[^\n"]{1,200}(?=")|[^\s'"\x60]{1,200})`;

export const POSITION_RULES: readonly PatternRule[] = [
  {
    kind: 'webhook',
    hint: /hook|hc-ping/,
    pattern:
      /(hooks\.(?:slack|zapier)\.com\/[a-z]{5,9}\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/\w{1,12}\/|\/bot\/v2\/hook\/|hc-ping\.com\/)[\w/@-]{16,}/g,
    isSecret: (value) => !isPlaceholder(value),
  },
  {
    kind: 'webhook',
    hint: /hook/,
    pattern: /(:\/\/[\w./-]{0,60}hooks?[\w./-]{0,60}(?:\/|\?key=))[\w-]{24,}(?![\w./-]\w)/g,
    isSecret: (value) => isRandom(value),
  },
  { kind: 'private-key', hint: /accounts/, pattern: /(accounts"?: ?\[\s{0,20}["'])0x[\da-f]{64}/gi },
  {
    kind: 'password',
    hint: /:\/\//,
    pattern: /(:\/\/[^\s:/"']{0,100}:)(?!\d{2,5}[/?,])(?:[^\s/"']{1,200}|[^\s/][^\s@"']{1,100})(?=@)/g,
    isSecret: isLiteralPassword,
  },
  // The data source names of Go's MySQL driver and of Oracle's JDBC driver.
  {
    kind: 'password',
    hint: /@tcp|:thin:/,
    pattern: /(\w:(?=\S{4,100}@tcp\()|:thin:\w{1,30}\/)[^\s:]{4,100}(?=@)/g,
    isSecret: isLiteralPassword,
  },
  {
    kind: 'token',
    hint: /:\/\//,
    pattern:
      /(:\/\/(?=[\w-]{20,200}(?::[\w-]{0,20})?@)|(?:infura\.io|alchemy\.com|quiknode\.pro)\/(?:v\d\/)?)[\w-]{20,}/g,
    isSecret: (value) => isRandom(value),
  },
  createPasswordRule(
    /-(?<= -)[-A-Za-z]|To-Se|qctl|qlpl|pdp /,
    `\\b(?:${PASSWORD_OPTIONS.map(([programs, option]) => `(?:${programs})${ARGUMENTS}${option}`).join('|')})`,
  ),
  ...PASSWORD_PREFIXES.map(([hint, prefix]) => createPasswordRule(hint, prefix.source)),
  {
    kind: 'password',
    hint: /password/i,
    pattern: /(password [^\n:]{1,100}:\s{1,8})\S{10,64}(?=\r?$)/gim,
    isSecret: (value) => isRandom(value) && !isPlaceholder(value) && !isPlainData(value) && !isExpression(value),
  },
  // The name follows the value.
  {
    kind: 'password',
    hint: / (?:as|for|is) (?:the|my|our|your) |登录|是密码/,
    pattern:
      /(?<=[\s"'`/]|^)[!#-&(-.0-_a-~]{8,100}(?=["'`]?(?: (?:as|for|is) (?:the|my|our|your) (?:\w+ )?(?:password|passphrase|API key|token|secret)(?! [a-z]+ing)| ?登录| ?是密码))/g,
    isSecret: (value) =>
      !isPlaceholder(value) &&
      (isPasswordShaped(value) || isPassphrase(value) || (value.length >= 16 && isRandom(value))),
  },
  // curl's `-u KEY:`, with the key as the user name.
  { kind: 'token', pattern: /( -u ['"]?)[\w-]{16,200}(?=:)/g, isSecret: (value) => isRandom(value) },
  {
    kind: 'token',
    pattern:
      /(\bBearer\s{1,4}|\bAuthorization\\?["']?\s?[:=,]\s?\\?["']?[A-Za-z-]{3,16} {1,4})[\w.~+/=:|-]{11,}[\w=]/gi,
    isSecret: (value) =>
      !isPlaceholder(value) && !isIdentifier(value) && !isExpression(value) && !/^\w+=./.test(value.replace(/=+$/, '')),
  },
  {
    kind: 'token',
    pattern:
      /([?&](?:code|sig|signature|X-(?:Amz|Goog)-Signature|ticket)=|"(?:d|p|q|dp|dq|qi|k)": ?")[\w%+/.~-]{20,}=*/gi,
    isSecret: (value) => isRandom(value),
  },
  {
    kind: 'cookie',
    hint: /cookie|curl |\tTRUE|\tFALSE/i,
    pattern: /([:;'"\s][\w.-]{1,60}[=\t])[\w%+/.:|~-]{16,}=*/g,
    isSecret: isSessionCookie,
  },
  {
    kind: 'secret',
    hint: /mnem|seed|recov|助记词/i,
    pattern:
      /((?:mnemonic|(?:seed|recovery)[ _-]?(?:phrase|words)|助记词)[^\n:=]{0,20}(?:[:=：]| is)\s{0,4}["']?)(?:[a-z]{3,8} ){11,23}[a-z]{3,8}/gi,
  },
  {
    kind: 'password',
    hint: /pass/i,
    pattern: /((?:app password|_pass(?:word)?)[^\n:=]{0,20}?(?:[:=]| is) ?["']?)[a-z]{4}(?: [a-z]{4}){3}\b/gi,
    isSecret: (value) => isRandom(value.replaceAll(' ', '')),
  },
  {
    kind: 'secret',
    hint: / codes?/i,
    pattern:
      /((?:recovery|backup) codes?[^\n:]{0,40}:)(?:[\s,*]{1,6}(?=[a-z-]{0,12}\d)[a-z\d]{4,10}(?:-[a-z\d]{4,6}){0,3}\b){1,20}/gi,
  },
];

function createPasswordRule(hint: RegExp, prefix: string): PatternRule {
  const pattern = new RegExp(`((?:${prefix})['"]?)${PASSWORD}`, 'gm');
  return { kind: 'password', hint, pattern, isSecret: isLiteralPassword };
}

function isLiteralPassword(value: string): boolean {
  return !isPlaceholder(value) && !/^(?:-|\\$|(?:my|the)?pass(?:word|wd)?$|pwd?$|secret$)/i.test(value);
}

function isSessionCookie(value: string, text: string, start: number): boolean {
  const linePrefix = getLinePrefix(text, start, 400);
  if (!/cookie|\bcurl .*-b |\t(?:TRUE|FALSE)\t/i.test(linePrefix) || isPlainData(value) || !isRandom(value, 0.8))
    return false;
  const name = /([\w.-]{1,60}).$/.exec(linePrefix)?.[1] ?? '';
  return !/^_(?:ga|gid|fbp|gcl|hj)/.test(name) && (/sess|sid/i.test(name) || getSensitivity(name) !== 'public');
}
