// Secrets that are recognised by what precedes them: a name (`DB_PASS=X`, `비밀번호는 X`), a header, a flag or a URL.
import { matchSequence } from '../utils/text.ts';
import { getLastGroupSpan, type SecretRule, type SecretSpan } from './formats.ts';
import { classifyName, NAME_HINTS, type SecretNameKind } from './names.ts';
import { isHex, isSecretValue, looksRandom, type ValueBinding } from './values.ts';

const HINT = new RegExp(NAME_HINTS.join('|'), 'gi');
const MAX_NAME_CHARS = 60;
/** Maximum distance from a name to its value. */
const MAX_GAP_CHARS = 80;

/** What can end a name: quotes, emphasis, a remark in brackets, a declared type. */
const NAME_END = /(?:\\?["'`*\]]){0,3}(?: ?\([^()\n]{1,20}\))?(?:: ?&?[sS]tr(?:ing)?(?= ?=))?/.source;
const OPERATOR = /[ \t]{0,40}(?:[:?]?=>?|[:→]|->|>(?!@))|[은는이가을를はをが]|(?: is| was)(?: now)?:?(?= )/.source;
/** Kubernetes and XML put `value` between the name and the value. */
const VALUE_FIELD = /,?\s{1,40}"?value"? ?[:=]/.source;
const GAP = new RegExp(
  `${NAME_END}(?:(${OPERATOR}|${VALUE_FIELD})|[,(] ?(?=["'])| +\\| |[ \\t]\\(?)[ \\t、*]{0,40}`,
  'y',
);
/** A few words and then an operator, as in "password for the staging database: X", or a value on the next line. */
const LONG_GAP = /[^\n:="。]{0,40}?(?::(?: [>|]-?)?\s*(?:```\s*)?|=| (?:is|to|-) |[은는を는は]|[을를] )[ *]{0,3}/y;

const QUOTED = /[bru@]?\\?(["'`])((?:(?!\\?\1).){1,4000})(?=\\?\1)|[「“‘]([^\n「“‘」”’]{1,4000})(?=[」”’])/y;
/** Past 100 characters only token characters count, so that minified code is not one long value. */
const BARE = /[!#-&(-_a-~]{1,100}[\w+/.-]{0,4000}={0,2}/y;

interface CandidateValue {
  start: number;
  text: string;
  isQuoted: boolean;
}

function execPattern(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Returns the quoted or bare value at `index`, without trailing punctuation or the next parameter. */
function readValue(text: string, index: number): CandidateValue | undefined {
  const quoted = execPattern(QUOTED, text, index);
  const inner = quoted?.[2] ?? quoted?.[3];
  if (quoted && inner) return { start: index + quoted[0].length - inner.length, text: inner, isQuoted: true };
  const run = execPattern(BARE, text, index)?.[0] ?? '';
  const next = run.search(/[;&,](?:[A-Za-z_]+=|[A-Z][a-z]+$)|<\/|\\n|:\*\)|\*\*$/);
  let end = next < 0 ? run.length : next;
  // A bracket before Korean or Japanese text opens a remark, not a call.
  if (run[end - 1] === '(' && text.charAt(index + end) > '~') end--;
  while (end > 0 && '.,;:)]}\\'.includes(run.charAt(end - 1))) end--;
  return end > 0 ? { start: index, text: run.slice(0, end), isQuoted: false } : undefined;
}

/** Returns the complete identifier around `hint`. A Korean or Japanese hint is a name by itself. */
function expandName(text: string, hint: RegExpExecArray): { name: string; end: number } {
  let [start, end] = [hint.index, hint.index + hint[0].length];
  if (hint[0] > '~') return { name: hint[0], end };
  const isInName = (index: number): boolean => /[\w-]/.test(text.charAt(index));
  while (hint.index - start < MAX_NAME_CHARS && isInName(start - 1)) start--;
  while (end - hint.index < MAX_NAME_CHARS && isInName(end)) end++;
  const isApiKey = text.slice(Math.max(0, start - 4), start).toLowerCase() === 'api ';
  return { name: text.slice(isApiKey ? start - 4 : start, end), end };
}

function getBinding(name: string, operator: string | undefined, value: CandidateValue): ValueBinding {
  const isFlag = name.startsWith('--');
  if (operator === undefined) return isFlag ? 'assigned' : 'near';
  if (!/[:=]$/.test(operator)) return 'assigned';
  const isShellWord = operator === '=' && (isFlag || name === name.toUpperCase());
  return value.isQuoted || isShellWord ? 'literal' : 'assigned';
}

/** A value far from its name must be clearly random. Commit hashes also occur there. */
function isClearlyRandom({ text }: CandidateValue): boolean {
  if (isHex(text)) return text.length >= 32 && text.length !== 40 && !text.includes('-');
  return /^(?=.*[a-z])(?=.*[A-Z])[^.:(]{10,}$|^[a-z\d]{16,}$/.test(text) && looksRandom(text);
}

function findValueAfterName(
  text: string,
  name: string,
  kind: SecretNameKind,
  nameEnd: number,
): CandidateValue | undefined {
  const gap = execPattern(GAP, text, nameEnd);
  const value = gap && readValue(text, nameEnd + gap[0].length);
  if (value) {
    const binding = getBinding(name, gap[1], value);
    const isHash = binding === 'near' && (value.text.length < 16 || kind === 'ambiguous') && isHex(value.text);
    if (!isHash && isSecretValue(kind, binding, value.text)) return value;
  }
  if (kind === 'ambiguous' || text[nameEnd] === '(') return undefined;
  const longGap = execPattern(LONG_GAP, text.slice(nameEnd, nameEnd + MAX_GAP_CHARS), 0);
  const distantValue = longGap && readValue(text, nameEnd + longGap[0].length);
  if (!distantValue || !isClearlyRandom(distantValue)) return undefined;
  return isSecretValue(kind, 'near', distantValue.text) ? distantValue : undefined;
}

function findNamedValues(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (let hint = execPattern(HINT, text, 0), from = 0; hint; hint = execPattern(HINT, text, from)) {
    const { name, end } = expandName(text, hint);
    // Go prints `--- PASS: TestName`.
    const kind = text.endsWith('--- PASS', end) ? undefined : classifyName(name);
    const secret = kind && findValueAfterName(text, name, kind, end);
    from = secret ? secret.start + secret.text.length : end;
    if (secret) spans.push({ start: secret.start, end: from, kind: kind === 'password' ? 'a password' : 'a key' });
  }
  return spans;
}

export const NAMED_VALUE_RULE: SecretRule = { hints: NAME_HINTS, find: findNamedValues };

/** "ID/PW: admin / X", "아이디/비번은 admin, X", "username and password: admin / X". */
const CREDENTIAL_PAIR = new RegExp(
  matchSequence(
    /\b(?:id|user(?: ?name)?|login|e-?mail)|아이디|계정|이메일|ユーザー?名?|アカウント|メール(?:アドレス)?/,
    / ?(?:[/,&·・と와과랑]|and) ?/,
    /pwd?|pass(?:word)?|비번|비밀번호|암호|패스워드|パス(?:ワード)?/,
    /[*)]{0,2}(?:[은는は]| is| are)? ?[:=]?[ *]{0,3}/,
    /[!-+\-.0-~]{1,60} ?[/,、と] ?/,
  ).source,
  'gi',
);
/** "테스트 계정: admin / X". The spaces distinguish it from a path. */
const ACCOUNT_PAIR =
  /(?:\b(?:account|login|credentials)|계정|로그인|アカウント|ログイン)(?: ?정보|情報)?\**[:은는は ][ *]{0,3}[!-.0-~]{1,60} \/ /gi;

/** The rule's hints, the text directly before the secret, and how to classify the value. */
const PREFIXES: [hints: string, prefix: RegExp, kind: SecretNameKind, binding: ValueBinding][] = [
  ['bearer', /\bBearer /gi, 'key', 'near'],
  ['authorization', /\bAuthorization["']?[:=,] ?["'`]?[A-Z][\w-]{1,20} /gi, 'key', 'near'],
  ['kakaoak', /\bKakaoAK /gi, 'key', 'near'],
  ['sess .sid', /\b(?:JSESSIONID|PHPSESSID|sessionid|connect\.sid|laravel_session)=/g, 'key', 'near'],
  ['mysql mariadb', /\b(?:mysql|mariadb)[\w-]{0,8} [^\n|;]{0,200}?(?<= )-p(?!\d+:)/g, 'password', 'literal'],
  ['sshpass mongo login', /\b(?:sshpass|mongo\w{0,8}|login) [^\n|;]{0,200}?(?<= )-p ?/g, 'password', 'assigned'],
  ['redis-cli', /\bredis-cli [^\n|;]{0,200}?(?<= )-a /g, 'password', 'literal'],
  ['sqlcmd zip', /\b(?:sqlcmd|(?:un)?zip) [^\n|;]{0,200}?(?<= )-P ?/g, 'password', 'assigned'],
  ['identified', /(?<!revision )\bIDENTIFIED (?:WITH \w{1,40} )?BY /gi, 'password', 'assigned'],
  ['securestring', /\bConvertTo-SecureString (?:-String )?/gi, 'password', 'assigned'],
  ['auth credential', /(?:auth ?= ?|Auth|Credentials?)\(["'][^"'\n]{0,60}["'], ?(?=["'])/g, 'password', 'literal'],
  ['pw pass 비번 비밀번호 암호 패스워드 パス', CREDENTIAL_PAIR, 'password', 'assigned'],
  ['account login credentials 계정 로그인 アカウント ログイン', ACCOUNT_PAIR, 'password', 'assigned'],
  ['--password-stdin', /\becho (?=\S{1,200} \| [^\n|]{0,200}--password-stdin)/g, 'password', 'literal'],
  ['sig=', /[?&]sig=/g, 'key', 'near'],
  ['curl', /\s(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:"'%]{1,100}:(?!\d{1,5}\s)/g, 'password', 'literal'],
];

const PREFIX_RULES: SecretRule[] = PREFIXES.map(([hints, prefix, kind, binding]) => ({
  hints: hints.split(' '),
  find: (text) =>
    [...text.matchAll(prefix)].flatMap((match) => {
      const value = readValue(text, match.index + match[0].length);
      if (!value || !isSecretValue(kind, binding, value.text)) return [];
      return { start: value.start, end: value.start + value.text.length, kind: `a ${kind}` };
    }),
}));

/** `https://user:PASSWORD@host`, and `https://TOKEN@host`. */
const USER_INFO = /:\/\/(?:[^\s:/@]{0,100}(:))?(?!\d{1,5}[?#])([^\s/"'`]{1,200})(?=@[\w[$])/g;

const URL_RULE: SecretRule = {
  hints: ['@'],
  find: (text) =>
    [...text.matchAll(USER_INFO)]
      .filter(([, colon, value = '']) => isSecretValue(colon ? 'password' : 'ambiguous', 'literal', value))
      .map((match) => getLastGroupSpan(match, 'a password')),
};

/** The value of a `Cookie` or `Set-Cookie` header, or of curl's `-b`. */
const COOKIE_HEADER =
  /(?:\bcookies?\\?["']?(?: ?[:=,]|:?\*\*:?)| -b| --cookie|(?:쿠키|クッキー):) ?\\?["'`]?(?=[\w.-]{1,100}=)/gi;
const COOKIE = /([\w.-]{1,100})=([\w%+/=.:~-]{0,4000})(?:; ?)?/y;

const COOKIE_RULE: SecretRule = {
  hints: ['cookie', 'curl', '쿠키', 'クッキー'],
  find(text) {
    const spans: SecretSpan[] = [];
    for (const header of text.matchAll(COOKIE_HEADER)) {
      let offset = header.index + header[0].length;
      for (let cookie = execPattern(COOKIE, text, offset); cookie; cookie = execPattern(COOKIE, text, offset)) {
        const [pair, name = '', value = ''] = cookie;
        const start = offset + name.length + 1;
        const isSessionId = /sess|sid|auth|token/i.test(name) && /^(?=.*\d)[^.]{10}/.test(value);
        const isSecret = isSessionId || isSecretValue('key', 'literal', value);
        if (isSecret) spans.push({ start, end: start + value.length, kind: 'a cookie' });
        offset += pair.length;
      }
    }
    return spans;
  },
};

export const POSITIONAL_RULES: SecretRule[] = [URL_RULE, COOKIE_RULE, ...PREFIX_RULES];
