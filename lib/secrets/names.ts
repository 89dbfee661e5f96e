// Classifies a name, such as `DB_PASSWORD_PROD`, `apiKey` or `비밀번호`, by the kind of value that it holds.
import { createWordSet } from '../utils/text.ts';

/**
 * - `password`: a user may have chosen the value, so it need not look random.
 * - `key`: the value is generated.
 * - `ambiguous`: the name often has other meanings, like a bare `key` or `pass`.
 */
export type SecretNameKind = 'password' | 'key' | 'ambiguous';

const CJK_PASSWORD_NAMES = '비밀번호 비번 암호 패스워드 パスワード パスフレーズ 暗証番号'.split(' ');
const CJK_KEY_NAMES = '토큰 시크릿 키 トークン シークレット キー 鍵 認証情報'.split(' ');

/** Every secret name contains one of these, ignoring case. */
export const NAME_HINTS = [
  ...'pass pw key secret token auth cred cookie salt _pat'.split(' '),
  ...CJK_PASSWORD_NAMES,
  ...CJK_KEY_NAMES,
];

// Names are matched as lower-case words separated by spaces. `PGPASSWORD` is one word, so most have no leading `\b`.
const PASSWORD =
  /(?:pass ?(?:wor[dt]|wd|phrase|code)s?|\b(?:pg|db|ssh|store|key|user|admin|root)pass|\bpwd?|\b(?:db|user|admin|root) ?pw)\b/;
const KEY = /(?:secrets?|token|credentials?|(?:api|access|secret|private|app|auth)keys?|\bcreds?|\bauthorization)\b/;
/** These name a secret only with a qualifier: `DB_PASS`, `STRIPE_KEY`. */
const QUALIFIED = /\b(?:pass|keys?|auth|cookie|salt|pat)\b/;
/** A suffix that makes the value metadata about the secret: `PASSWORD_FILE`, `tokenUrl`. */
const METADATA_WORDS =
  createWordSet(`file path dir url uri endpoint host domain id ids name names type kind format length len size count limit ttl env
  var header prefix suffix field label helper command cmd policy regex pattern expiry expires timeout address mode
  method provider scope arn ref error message hint sock fingerprint code version algorithm chars digest`);
/** A qualifier that makes a key or token public: `publicKey`, `nextPageToken`. */
const PUBLIC_WORDS =
  createWordSet(`public pub publishable site cache primary foreign sort partition idempotency object row page next continuation
  hot short shortcut storage translation`);

function splitIdentifier(name: string): string {
  const spaced = name.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4').toLowerCase();
  return spaced.replace(/[^a-z]+/g, ' ').trim();
}

export function classifyName(name: string): SecretNameKind | undefined {
  if (CJK_PASSWORD_NAMES.some((word) => name.endsWith(word))) return 'password';
  if (CJK_KEY_NAMES.some((word) => name.endsWith(word))) return 'key';

  const words = splitIdentifier(name);
  const password = PASSWORD.exec(words);
  const match = password ?? KEY.exec(words) ?? QUALIFIED.exec(words);
  if (!match) return undefined;
  const splitWords = (text: string): string[] => text.split(' ').filter(Boolean);
  const before = splitWords(words.slice(0, match.index));
  const after = splitWords(words.slice(match.index + match[0].length));
  if (METADATA_WORDS.has(after.at(-1) ?? '')) return undefined;
  if (password) return 'password';
  if (PUBLIC_WORDS.has(before.at(-1) ?? '')) return undefined;
  if (KEY.test(words)) return 'key';
  if (before.length === 0) return 'ambiguous';
  return match[0] === 'pass' && after.length === 0 ? 'password' : 'key';
}
