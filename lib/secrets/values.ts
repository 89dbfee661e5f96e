// Decides whether the value after a secret name is a secret, or code, prose or a placeholder.
import { createWordSet, matchAny } from '../utils/text.ts';
import type { SecretNameKind } from './names.ts';

/** For each letter, its successors in 97% of the letter pairs of English words and identifiers. */
const COMMON_SUCCESSORS = `a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstuy d:abdeilorsu e:abcdefgijlmnopqrstuvwxy
  f:aefilorstuy g:aeghilnorsu h:aeimortu i:abcdefglmnoprstvxz j:esw k:eis l:adefilopstuvy m:abeimopsu
  n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvw p:aehiloprstu q:lu r:acdefgiklmnorstuvy s:acefhiklmopqstuy
  t:acdefghiloprstuwy u:abcdefgilmnprst v:aeio w:adehinors x:aceipt y:eilmnops z:ae`;
const COMMON_PAIRS = new Map(COMMON_SUCCESSORS.split(/\s+/).map((entry) => [entry.charAt(0), entry.slice(2)]));

/** Random letters and digits score about 0.7, random lower-case letters 0.55, and `getUserById` 0.15. */
const MIN_RANDOM_SCORE = 0.34;

type CharacterClass = 'lower' | 'upper' | 'digit' | 'separator' | 'symbol';

function getCharacterClass(character: string): CharacterClass {
  if (character >= 'a' && character <= 'z') return 'lower';
  if (character >= 'A' && character <= 'Z') return 'upper';
  if (character >= '0' && character <= '9') return 'digit';
  return '-_./: '.includes(character) ? 'separator' : 'symbol';
}

/** Scores from 0 to 1 how unusual `next` is after `previous` in a word, an identifier or a path. */
function scorePair(previous: string, next: string, hasLowerCase: boolean): number {
  const [from, to] = [getCharacterClass(previous), getCharacterClass(next)];
  if (from === 'separator' || to === 'separator') return 0;
  if (from === 'digit' && to === 'digit') return 0.25;
  if (from === 'lower' && to === 'upper') return 0.7;
  if (from === 'digit' || to === 'digit' || from === 'symbol' || to === 'symbol') return 1;
  if (!COMMON_PAIRS.get(previous.toLowerCase())?.includes(next.toLowerCase())) return 1;
  return to === 'upper' && hasLowerCase ? 0.6 : 0;
}

/** Counts the characters in word-like runs of five or more letters. */
function countCharactersInWords(value: string): number {
  const runs: string[] = value.match(/[A-Z]?[a-z]{4,}|[A-Z]{7,}/g) ?? [];
  return runs.filter((run) => run.length >= 5 && scorePairs(run) === 0).join('').length;
}

function scorePairs(value: string): number {
  const hasLowerCase = /[a-z]/.test(value);
  let total = 0;
  for (let index = 1; index < value.length; index++)
    total += scorePair(value.charAt(index - 1), value.charAt(index), hasLowerCase);
  return total;
}

export function isHex(value: string): boolean {
  return /^[\da-f-]+$/i.test(value);
}

export function looksRandom(value: string): boolean {
  if (value.length < 8 || !/[a-z]/i.test(value) || /[^!-~]/.test(value)) return false;
  if (value.length >= 12 && isHex(value)) return /\d/.test(value);
  return scorePairs(value) / (value.length - 1) >= MIN_RANDOM_SCORE && countCharactersInWords(value) < value.length / 2;
}

export const REDACTED = '[redacted]';

/** `$DB_PASS`, `${{ secrets.X }}`, `$(pass show x)`, `%TOKEN%`, `<your key>`, `{password}`, `%s`. */
const REFERENCE =
  /^\\?\$(?:[({]|env:|[A-Z_][A-Z\d_]*$|[a-z_]+$|\d$)|\$\{|\{\{|^%\w+%$|^%[sv]$|^%\(|^#?\{[\w.]*\}$|^<.*>$/;
/** A path, or a URL without a password. */
const LOCATION = /^(?:~|\.\.?|[A-Za-z]:)[\\/]|^\/[a-z.]{3,}(?:\/|$)|^\/Users\/|^[a-z]+:\/\/|^arn:/;
const FILE_NAME = /^[\w./-]+\.(?:md|txt|json|env|pem|key|p12|jks|ya?ml|toml|ini|[jt]s|py|sh)$/;
const PLACEHOLDER = matchAny(
  [
    /^(.)\1*$|\*{3}|x{5}|\.{3}|…|redacted/,
    /example|your[-_ ]|[-_ ]here$|change[-_ ]?(?:me|this)|placeholder|dummy|fake|sample/,
    // Values used in login tests.
    /bogus|wrong|invalid|incorrect|different|whatever|^short$/,
  ],
  'i',
);
/** Default passwords in manuals and local databases. */
const DEFAULT_PASSWORDS =
  createWordSet(`password passwd pass pwd secret admin root test user guest postgres mysql redis none null true false string empty
  required optional hidden same include`);

/** Whether `value` is a variable, a path or a file name that only refers to the secret. */
export function isReference(value: string): boolean {
  return REFERENCE.test(value) || LOCATION.test(value) || FILE_NAME.test(value);
}

/** `hash(input)`, `req.body.password`, `args[0]`, `!isValid`: a non-random identifier followed by more code. */
function isCode(value: string): boolean {
  if (/^0b[01]+$|^0x[\da-f]{1,16}$|^[a-z]{4,}\w*\(|^\/\^|\)=>|===|\\[dsw][+*]|^\{"|^%d/.test(value)) return true;
  if (!/^[!&*@$([{]{0,2}[A-Za-z_][\w$]*(?:[([<]|[?!]?\.[A-Za-z_$#]|::|->)/.test(value)) return false;
  return !looksRandom(value.replace(/[.,()[\]<>]+/g, '_'));
}

/** `v1.2`, `sha256`, `ABC-123`, `30days` and `#12` mix letters and digits too. */
const TECHNICAL_TERM = matchAny(
  [
    /^v?\d+(?:[.:/-]\d+)+$/,
    /^(?:sha|md|utf|base|argon|bcrypt|pbkdf|aes|u?int)-?\d+[a-z]*$/,
    /^(?:[a-z]{2,4}-\d{1,5}|\d+-?[a-z]+|#\d+)$/,
  ],
  'i',
);

/** A word with digits or symbols mixed in, as in `hunter2` and `P@ssword`. */
function looksUserChosen(value: string): boolean {
  return value.length >= 6 && /[a-z]/i.test(value) && /\d|.[!@#$%^&*]/.test(value) && !TECHNICAL_TERM.test(value);
}

/** How a value is attached to its name. */
export type ValueBinding =
  /** `password = "X"`, `DB_PASSWORD=X`: the value cannot be a variable name. */
  | 'literal'
  /** `password: X`, `the password is X`: the value may be a variable or a word. */
  | 'assigned'
  /** `password X`: the value is probably the next word of a sentence. */
  | 'near';

const KEY_ALPHABET = /^[\w+/=.:~|%-]+$/;

function isKey(binding: ValueBinding, value: string): boolean {
  if (binding === 'near') return value.length >= 10 && KEY_ALPHABET.test(value) && looksRandom(value);
  // A framework's generated secret key can contain any symbol.
  if (!KEY_ALPHABET.test(value)) return binding === 'literal' && /^(?=.*\d).{12}/.test(value) && looksRandom(value);
  return looksRandom(value) || (binding === 'literal' && value.length >= 16 && /\d/.test(value) && /[A-Z]/.test(value));
}

function isPassword(binding: ValueBinding, value: string): boolean {
  if (/[^ -~]/.test(value) || DEFAULT_PASSWORDS.has(value.toLowerCase().replace(/(?:123\d*)?$/, ''))) return false;
  if (binding !== 'literal' && /^[a-z]*[pP]assword\d?$/.test(value)) return false;
  if (binding === 'near') return looksRandom(value) && /\d|[a-z][A-Z]/.test(value);
  if (!value.includes(' ') && (looksRandom(value) || looksUserChosen(value) || /^\d{6,}$/.test(value))) return true;
  // "Your password", "Too short" and "newPassword" are form labels and field names.
  const isLabel = /^[A-Z][a-z]*:?(?: |$)|^[A-Z_]+$|pass|pwd|secret/.test(value) || /password/i.test(value);
  return binding === 'literal' && /^\w.{4}/.test(value) && !isLabel;
}

export function isSecretValue(kind: SecretNameKind, binding: ValueBinding, value: string): boolean {
  if (value.length < (kind === 'password' ? 5 : 8) || !matchesNameKind(kind, binding, value)) return false;
  return !isReference(value) && !PLACEHOLDER.test(value) && !isCode(value);
}

function matchesNameKind(kind: SecretNameKind, binding: ValueBinding, value: string): boolean {
  if (kind === 'ambiguous') return /^[\w+/-]{12,}=*$/.test(value) && looksRandom(value);
  // A variable name this long would contain a capital or `_`.
  if (binding !== 'near' && /^[a-z\d]{16,}$/.test(value)) return true;
  return kind === 'key' ? isKey(binding, value) : isPassword(binding, value);
}
