/**
 * What a name says of its value. `password`: any literal is secret. `secret`: any literal that is not itself a name.
 * `possible`: only a random value. `public`: not even that.
 */
export type Sensitivity = 'password' | 'secret' | 'possible' | 'public';

/** A substring of every sensitive name, to find candidates in one pass. */
export const NAME_HINT =
  /pass|pw|psk|pin\b|secret|token|key|cred|auth|salt|pepper|sess|sid\b|sig|jwt|otp|pat\b|hmac|bearer|wallet|fernet|cipher|log ?in|licen[cs]e|密码|密碼|密钥|秘钥|口令|授权码|令牌|凭证|账号|パスワード/gi;

const PASSWORD =
  /(?:passw(?:or)?[dt]|passphrase|passcode)$|^(?:(?:require|store|key|db|ssh|user|admin|root|smtp|mail|bind|src|dest)+(?:pass|pwd?)|psk|masterauth)$|密码|密碼|口令|授权码|パスワード/;
const SECRET =
  /(?:secret|(?:api|auth|access|refresh|bot)token|(?:api|access|secret|private|app|auth|master|preshared)key)$|^credentials?$|密钥|秘钥|令牌|凭证/;
const POSSIBLE =
  /(?:token|key|secret|password)s?$|^(?:auth|authorization|creds?|salt|pepper|sig|jwt|t?otp|pat|hmac|bearer|wallet|fernet|cipher|licen[cs]e|(?:php|j)sess(?:ion)?id)$/;

const SECRET_KEY_TYPE =
  /^(?:api|access|secret|private|priv|account|signing|encryption|master|licen[cs]e|subscription|app|application|auth|admin|service|role|shared|client|deploy|write|hmac|jwt|aes|unseal|recovery)$/;
const PUBLIC_TYPE =
  /^(?:public|pub|publishable|site|sort|cache|foreign|partition|idempotency|row|object|dedupe?|lookup|lock|host|gpg|recv|project|issue|page|next|continuation|pagination|cursor|sync|cancellation|design|max|min|num)$/;
const PUBLIC_SUFFIX =
  /^(?:ids?|uuid|guid|name|url|uri|endpoint|file|path|dir|type|kind|format|len|length|size|count|limit|ttl|expiry|expires|expiration|timeout|env|var|arn|ref|prefix|suffix|label|hint|field|policy|pattern|regex|version|alias|algorithm|address|fingerprint|hash|digest|checksum|sha|commit|revision|rev|integrity|etag|nonce|trace|cursor|cid|build|image|data|payload|body|content|blob|bytes)$/;
/** Words after the sensitive one that do not change what the value is. */
const QUALIFIER =
  /^(?:value|base|b|hex|raw|plain|text|str|string|prod|production|dev|staging|test|live|old|new|v|confirm|confirmation|default)$/;

/** V8 stores a longer substring as a slice, so the cache would retain its whole text. */
const MAX_CACHED_NAME_LENGTH = 12;
const MAX_CACHE_SIZE = 4096;
const sensitivityCache = new Map<string, Sensitivity | undefined>();

/** Undefined if `name`, such as `DB_PASSWORD` or `client secret`, says nothing either way. */
export function getSensitivity(name: string): Sensitivity | undefined {
  if (name.length > MAX_CACHED_NAME_LENGTH) return classifyName(name);
  if (sensitivityCache.size >= MAX_CACHE_SIZE) sensitivityCache.clear();
  return sensitivityCache.getOrInsertComputed(name, classifyName);
}

function classifyName(name: string): Sensitivity | undefined {
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\0-~]+/g) ?? []).map((word) => word.toLowerCase());
  const index = words.findLastIndex((_, position) => getWordSensitivity(words, position));
  const lastWord = words.at(-1) ?? '';
  const sensitivity = getWordSensitivity(words, index);
  if (index === words.length - 1) return sensitivity;
  // Vault's `secret_id` and kubeconfig's `client-key-data` hold the secret itself.
  if (PUBLIC_SUFFIX.test(lastWord) && !/secret.?id$|key.?data$/i.test(name)) return 'public';
  if (!sensitivity || sensitivity === 'public') return sensitivity;
  return words.slice(index + 1).every((word) => QUALIFIER.test(word)) ? sensitivity : 'possible';
}

function getWordSensitivity(words: readonly string[], index: number): Sensitivity | undefined {
  const word = words[index] ?? '';
  const previous = words[index - 1] ?? '';
  if (PASSWORD.test(word)) return 'password';
  if (/^(?:pass|pwd?|pin)$/.test(word)) return previous && word !== 'pin' ? 'password' : 'secret';
  if (SECRET.test(word)) return 'secret';
  if (!POSSIBLE.test(word)) return undefined;
  if (PUBLIC_TYPE.test(previous) || words[index - 2] === 'public' || /^(?:pub|public|site)key$/.test(word))
    return 'public';
  return (word === 'token' && previous) || (word === 'key' && SECRET_KEY_TYPE.test(previous)) ? 'secret' : 'possible';
}

/** The name that a value is assigned to, if `linePrefix`, the text before the value, ends with one. */
export function findAssignedName(linePrefix: string): string | undefined {
  return /([A-Za-z][\w.-]{0,60})\\?["'`\]]{0,2} ?(?:[:=]|=>|:=)[ \t]{0,20}\\?["'`]?$/.exec(linePrefix.slice(-90))?.[1];
}

/** Whether `text` says that a random string near it identifies or verifies something. */
export function hasPublicLabel(text: string): boolean {
  return /(?<![a-z])(?:ids?|uuid|guid|sha-?\d*(?:sum)?|md5|hash|digest|checksum|commit|revision|merge|integrity|etag|nonce|trace|span|fingerprint|thumbprint|public|pub|publishable|address|wallet|contract|cid|ipfs|cursor|ssh-(?:rsa|ed25519)|ecdsa|serial|request|container|pod|session|thread|cache|idempotency)(?![a-z])|提交|哈希|校验|编号/i.test(
    text.replace(/(?<=[a-z])(?=[A-Z])/g, ' '),
  );
}
