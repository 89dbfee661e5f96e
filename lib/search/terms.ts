// Text to index terms. Like query.ts and index/segment.ts it also runs in the mod, which has no Node.
import { stemmer } from 'stemmer';

export const HANGUL = '\\uAC00-\\uD7A3';
export const HAN = '\\u3005\\u3400-\\u9FFF';
export const KANA = '\\u3041-\\u3096\\u30A1-\\u30FA\\u30FC';
/** The letters of scripts that are written with spaces. Explicit ranges compile much faster than `\p{L}`. */
const LETTER = 'A-Za-z0-9\\u00C0-\\u00D6\\u00D8-\\u00F6\\u00F8-\\u1FFF';

/** Captures a run of Hangul, or one of Han and kana. Else matches a word or identifier, or one emoji. */
export const TOKEN: RegExp = new RegExp(
  `([${HANGUL}]+)|([${HAN}${KANA}]+)|[${LETTER}]+(?:[-_./][${LETTER}]+)*(?:\\+\\+|(?<=\\b[CcFf])#)?|[\\u2600-\\u27BF]|[\\uD800-\\uDBFF].`,
  'g',
);
export const IS_HANGUL: RegExp = new RegExp(`^[${HANGUL}]`);
export const IS_CJK: RegExp = new RegExp(`^[${HANGUL}${HAN}${KANA}]`);
const IDENTIFIER_BOUNDARY = /[-_./]|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
/** Longer words are hashes or encoded data, and their prefix identifies them. */
const MAX_TERM_LENGTH = 40;

const FIRST_SYLLABLE = 0xac00;
const FINAL_COUNT = 28;
const VOWEL_COUNT = 21;
const PAST_TENSE_FINAL = 20;
/** ㄴ, ㄹ, ㅁ, ㅂ and ㅆ, which conjugation adds to the last syllable of a verb stem. */
const CONJUGATION_FINALS = [4, 8, 16, 17, PAST_TENSE_FINAL];
/** ㅕ to ㅣ, ㅘ to ㅗ, ㅙ to ㅚ and ㅝ to ㅜ: the stem's vowel before it contracted with an ending. */
const UNCONTRACTED_VOWELS: Record<number, number> = { 6: 20, 9: 8, 10: 11, 14: 13 };

/** Lower case with the same length, so that an offset is valid in both texts. */
export function foldCase(text: string): string {
  return text.replace(/[İı]/g, 'i').toLowerCase().replaceAll('ς', 'σ');
}

export function stemWord(word: string): string {
  return stemmer(foldCase(word.slice(0, MAX_TERM_LENGTH)));
}

/** Splits `refundQueue`, `refund_queue` and `src/refund.ts` into words. */
export function splitIdentifier(identifier: string): string[] {
  return identifier.split(IDENTIFIER_BOUNDARY);
}

/** Returns a term for each word of an identifier, and one for each adjacent pair, written as one word. */
function getIdentifierTerms(identifier: string): string[] {
  const words = splitIdentifier(identifier);
  const pairs = words.slice(1).map((word, index) => words[index] + word);
  return [...words, ...pairs].map(stemWord);
}

export function isPastTenseSyllable(syllable: string): boolean {
  return (syllable.charCodeAt(0) - FIRST_SYLLABLE) % FINAL_COUNT === PAST_TENSE_FINAL;
}

/** Returns one term for the conjugated forms of a Korean verb: `바꾸다`, `바꿔`, `바꾼` and `바꿨었지` have the same. */
export function getKoreanStem(word: string): string {
  const lastIndex = word.length === 1 || isPastTenseSyllable(word) ? 0 : 1;
  const code = word.charCodeAt(lastIndex) - FIRST_SYLLABLE;
  const final = code % FINAL_COUNT;
  const vowel = Math.floor(code / FINAL_COUNT) % VOWEL_COUNT;
  const vowelShift = ((UNCONTRACTED_VOWELS[vowel] ?? vowel) - vowel) * FINAL_COUNT;
  const stemCode = code + vowelShift - (CONJUGATION_FINALS.includes(final) ? final : 0);
  return `${word.slice(0, lastIndex)}${String.fromCharCode(FIRST_SYLLABLE + stemCode)}~`;
}

export function getBigrams(run: string): string[] {
  const bigrams: string[] = [];
  for (let index = 1; index < run.length; index++) bigrams.push(run.slice(index - 1, index + 1));
  return bigrams;
}

/** A single kana means nothing, but a Han character or a Hangul syllable can be a word. */
export function getUnigrams(run: string): string[] {
  return [...run].filter((character) => character > '\u30FF');
}

/**
 * Korean, Japanese and Chinese are indexed as characters and bigrams, so a word is found however a segmenter would
 * have split its sentence. Only the query is segmented.
 */
export function getTokenTerms(token: string): string[] {
  if (!IS_CJK.test(token)) return getIdentifierTerms(token);
  return [...getUnigrams(token), ...getBigrams(token), ...(IS_HANGUL.test(token) ? [getKoreanStem(token)] : [])];
}

/** Returns the term that an edit of `path`, or of any path that ends with it, is indexed under. */
export function getPathTerm(path: string): string {
  return `/${foldCase(path)
    .replaceAll('\\', '/')
    .replace(/^(?:[.~]?\/)+/, '')}`;
}

/** Returns the term that every passage of a kind is indexed under. No text has such a term. */
export function getKindTerm(kind: string): string {
  return `:${kind.toUpperCase()}`;
}

/** Returns the term that stands for `term` in a record that the fuel cut withholds. The tokenizer keeps it as it is. */
export function hashTerm(term: string): string {
  let hash = 0;
  for (let index = 0; index < term.length; index++) hash = (Math.imul(hash, 65_599) + term.charCodeAt(index)) >>> 0;
  return `00${hash}`;
}
