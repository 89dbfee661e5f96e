// Parses a question, a few keywords or a prompt into weighted index terms.
import { DECISION_STEMS } from '../notes/keywords.ts';
import { escapeRegExp } from '../utils/text.ts';
import type { PassageKind } from './index/segment.ts';
import { createLoanwordPattern } from './loanwords.ts';
import { extractPeriod, type TimeRange } from './query-period.ts';
import { findRequestedKind, getIrregularForms, isEditWord, STOP_WORDS } from './query-words.ts';
import { findSynonymTerms } from './synonyms.ts';
import {
  foldCase,
  getBigrams,
  getKindTerm,
  getKoreanStem,
  getPathTerm,
  getUnigrams,
  IS_CJK,
  IS_HANGUL,
  isPastTenseSyllable,
  splitIdentifier,
  stemWord,
  TOKEN,
} from './terms.ts';

/** Of a word's weight, this part needs the whole word. The rest is also earned by a match inside another word. */
const WHOLE_WORD_WEIGHT = 0.6;
const MIN_FRAGMENT_LENGTH = 4;
const ADJACENT_PAIR_WEIGHT = 0.35;
const SYNONYM_WEIGHTS = { ownWord: 0.55, group: 0.75 };
/** For a Korean, Japanese or Chinese word. */
const CJK_WEIGHTS = {
  bigrams: 0.8,
  unigrams: 0.25,
  soleCharacter: 0.5,
  inflection: 0.4,
  koreanStem: 0.2,
  loanword: 0.8,
};
/** Low, since a word such as "decide" already raises the weight of that kind of passage. */
const KIND_WORD_WEIGHT = 0.1;
const MAX_KEYWORD_COUNT = 4;

/** Terms that count as one: a passage matches if it has any of them. */
export interface QueryClause {
  terms: string[];
  /** Also matches every term that this does: see `Segment.findPostingsMatching`. */
  pattern?: RegExp;
  weight: number;
  /** The share of its word that a match proves. A document has the word if the shares add up to a half. */
  share: number;
}

export interface QueryWord {
  /** As typed, in lower case and without a Korean ending. */
  text: string;
  clauses: QueryClause[];
  /** Where its token starts in the query. The words of one identifier or path have the same. */
  offset: number;
  /** Set for "decide", "error" and the like: any passage of that kind has the word. */
  kind?: PassageKind;
}

export interface SearchQuery {
  words: QueryWord[];
  /** Whether it is a few keywords, which should all be present. A question has incidental words. */
  isKeywords: boolean;
  /** Documents from this period rank higher. None is excluded. */
  period?: TimeRange;
  /** Set if the query only asks who edited a file: the term of that path. */
  editedPath?: string;
}

interface QueryToken {
  text: string;
  offset: number;
  /** The character after a Japanese word, where a verb's inflection starts. */
  next?: string;
}

const IS_KATAKANA = /^[ァ-ー]+$/;
const IS_HIRAGANA_OR_ONE_KANA = /^(?:[ぁ-ゖ]+|[ァ-ー])$/;
const KOREAN_ENDING =
  /(?<=.)(?:에서[는도]?|으로|한테|까지|부터|처럼|이랑|이?라고|자고|기로|[를는을던])$|(?<=..)(?:에게|보다|이면|인[지데]|[하되](?:[는기고게면지자던려도].*)|해(?:줘|서|야|봐|주.*)|는데|다가|니까|려고|[은이가에의와과도로만한할된게고서])$/;
const KOREAN_AUXILIARY = /(?<=.)[했됐였었았].*/;
/** A question mark, or the Korean ending of something remembered. */
const SENTENCE_MARK = /\?$|던(?: |$)/;
const PATH =
  /(?<![\w./\\:~-])(?:[A-Za-z]:)?[\w.~@/\\[\]-]*(?:[\w\]]\.[A-Za-z]\w{0,9}|[/\\][\w.-]*\w|(?<![\w.])\.\w{2,})(?![\w/\\])/;

export function parseQuery(input: string, now: number = Date.now()): SearchQuery {
  const text = input.normalize('NFKC');
  const { period, remainder } = extractPeriod(text, now);
  const contentWords = parseWords(remainder);
  const words = contentWords.length > 0 ? contentWords : parseWords(text, () => true);

  const path = PATH.exec(remainder)?.[0];
  const otherWords = path ? parseWords(remainder.replace(path, ' ')) : [];
  const editedPath = path && otherWords.every((word) => isEditWord(word.text)) ? getPathTerm(path) : undefined;
  const isSentence =
    SENTENCE_MARK.test(text) ||
    [...text].some(isPastTenseSyllable) ||
    parseWords(remainder, () => true).length !== words.length;
  const isKeywords = words.length <= MAX_KEYWORD_COUNT && !isSentence;
  return { words: isKeywords ? words : words.map(addSynonyms), isKeywords, period, editedPath };
}

/** Moves part of a word's weight to a clause that its synonyms match too. They alone make no document a hit. */
function addSynonyms(word: QueryWord): QueryWord {
  const synonyms = word.kind ? [] : findSynonymTerms(word.text);
  if (synonyms.length === 0) return word;
  const terms = [...new Set([...synonyms, ...(word.clauses[0]?.terms ?? [])])];
  const ownClauses = word.clauses.map((clause) => ({ ...clause, weight: clause.weight * SYNONYM_WEIGHTS.ownWord }));
  return { ...word, clauses: [...ownClauses, { terms, weight: SYNONYM_WEIGHTS.group, share: 0 }] };
}

function isContentWord(word: string): boolean {
  return !STOP_WORDS.has(word) && !IS_HIRAGANA_OR_ONE_KANA.test(word);
}

/** Returns the distinct words of NFKC text that pass `filter`. */
export function parseWords(text: string, filter: (word: string) => boolean = isContentWord): QueryWord[] {
  const words = new Map<string, QueryWord>();
  let previous: string | undefined;
  for (const token of splitTokens(text)) {
    const typed = foldCase(token.text);
    const wordText = IS_HANGUL.test(typed) ? removeKoreanEnding(typed) : typed;
    const isIncluded = filter(typed) && filter(wordText);
    if (isIncluded && !words.has(stemWord(wordText))) {
      const word = { ...createWord(wordText, typed, token.next), offset: token.offset };
      // "refund queue" also finds `refundQueue`, and "환불 큐" finds "환불큐".
      if (previous)
        word.clauses.push({ terms: [joinWords(previous, wordText)], weight: ADJACENT_PAIR_WEIGHT, share: 0 });
      words.set(stemWord(wordText), word);
    }
    previous = isIncluded ? wordText : undefined;
  }
  return [...words.values()];
}

let segmenter: Intl.Segmenter | undefined;

function splitTokens(text: string): QueryToken[] {
  return [...text.matchAll(TOKEN)].flatMap(({ 0: token, 2: hanOrKana, index: offset }): QueryToken[] => {
    if (!hanOrKana) return splitIdentifier(token).map((word) => ({ text: word, offset }));
    return segmentWords(token).map(({ word, index }) => ({
      text: word,
      offset: offset + index,
      next: token[index + word.length],
    }));
  });
}

function segmentWords(run: string): { word: string; index: number }[] {
  segmenter ??= new Intl.Segmenter('ja', { granularity: 'word' });
  const words: { word: string; index: number }[] = [];
  for (const { segment, index } of segmenter.segment(run)) {
    const last = words.at(-1);
    // The segmenter cuts a loanword that it does not know into pieces.
    if (last && IS_KATAKANA.test(last.word + segment)) last.word += segment;
    else words.push({ word: segment, index });
  }
  return words;
}

function removeKoreanEnding(word: string): string {
  const stem = word.replace(KOREAN_AUXILIARY, '');
  const pastTenseIndex = [...stem].findIndex(isPastTenseSyllable);
  if (pastTenseIndex >= 0) return stem.slice(0, pastTenseIndex + 1);
  return stem === word ? word.replace(KOREAN_ENDING, '') : stem;
}

function joinWords(first: string, second: string): string {
  return IS_CJK.test(first) ? first.slice(-1) + second.slice(0, 1) : stemWord(first + second);
}

function createWord(text: string, typed: string, next = ''): Omit<QueryWord, 'offset'> {
  const kind = findRequestedKind(typed) ?? findRequestedKind(text);
  const clauses = IS_CJK.test(text) ? createCjkClauses(text, next) : createStemClauses(text);
  if (!kind) return { text, clauses };
  const kindClause = { terms: [getKindTerm(kind)], weight: KIND_WORD_WEIGHT, share: 1 };
  if (kind !== 'decision') return { text, kind, clauses: [...clauses, kindClause] };
  return { text, kind, clauses: [{ ...kindClause, terms: [...kindClause.terms, ...DECISION_STEMS.map(stemWord)] }] };
}

function createStemClauses(word: string): QueryClause[] {
  const stem = stemWord(word);
  const terms = [...new Set([stem, ...getIrregularForms(word, stem).map(stemWord)])];
  if (word.length < MIN_FRAGMENT_LENGTH || /^\d+$/.test(word)) return [{ terms, weight: 1, share: 1 }];
  // A whole word matches both clauses, and a word inside another only the second.
  return [
    { terms, weight: WHOLE_WORD_WEIGHT, share: 0 },
    {
      terms,
      pattern: new RegExp(`${escapeRegExp(stem.length < MIN_FRAGMENT_LENGTH ? word : stem)}.*`, 'gm'),
      weight: 1 - WHOLE_WORD_WEIGHT,
      share: 1,
    },
  ];
}

function createCjkClauses(word: string, next: string): QueryClause[] {
  const [unigrams, bigrams] = [getUnigrams(word), getBigrams(word)];
  // In a Japanese verb or adjective, only the Han character is the same in every form.
  const isSingleCharacter = bigrams.length === 0 || (unigrams.length === 1 && /[ぁ-ゖ]$/.test(word));
  // A long word is rarer than its average bigram.
  const bigramWeight = isSingleCharacter ? CJK_WEIGHTS.inflection : CJK_WEIGHTS.bigrams * Math.cbrt(bigrams.length);
  const clauses = createClauses(bigrams, bigramWeight, 1);
  if (isSingleCharacter) clauses.push(...createClauses(unigrams, CJK_WEIGHTS.soleCharacter, 1));
  // A longer word may be a compound that is written apart elsewhere.
  else if (word.length > 2) clauses.push(...createClauses(unigrams, CJK_WEIGHTS.unigrams, 0));
  if (IS_HANGUL.test(word) && (word.length > 1 || isPastTenseSyllable(word)))
    clauses.push({ terms: [getKoreanStem(word)], weight: CJK_WEIGHTS.koreanStem, share: 0.5 });
  if (word.length === 1 && next) clauses.push({ terms: [word + next], weight: CJK_WEIGHTS.inflection, share: 0 });
  // A word of two syllables often sounds like an English one by chance, so that alone is no match.
  const pattern = createLoanwordPattern(word);
  if (pattern) clauses.push({ terms: [], pattern, weight: CJK_WEIGHTS.loanword, share: word.length > 2 ? 0.5 : 0 });
  return clauses;
}

/** Divides `weight` and `share` among `terms`. */
function createClauses(terms: string[], weight: number, share: number): QueryClause[] {
  return terms.map((term) => ({ terms: [term], weight: weight / terms.length, share: share / terms.length }));
}
