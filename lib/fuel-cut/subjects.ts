// Estimates the grammatical subject of a term from the neighbouring words.
import { createWordSet, matchAny } from '../utils/text.ts';
import { containsTerm, isLatin, type TermMention } from './mentions.ts';
import { ASSISTANT, MAYBE_ASSISTANT, OUTPUT } from './vocabulary.ts';

/**
 * - `assistant`: the assistant is named.
 * - `model`: a model, an agent or a session, which may be the assistant.
 * - `unnamed`: no subject, a pronoun, or the assistant's output.
 * - `other`: clearly something else.
 */
type MentionSubject = 'assistant' | 'model' | 'unnamed' | 'other';

/** The assistant's name as a file name or a speaker label, or as a participant who is not the subject. */
const NOT_THE_SUBJECT = matchAny(
  [
    /[./:_-]claude|claude[./_-]\w|claude (?:api|sdk|desktop)|\bassistant:|대화 ?(?:상자|창)|대화형|対話(?:型|形式)/,
    /\b(?:with|using|via|asked|had|got|let|thanks to) claude(?: code)?\b(?! ?(?:again|,|:))/,
    /claude['’]s (?!output|repl|answer|respons|tool|session|context)/,
    /claude(?: code)? (?:fixed|generated a|wrote|added|helped|found|handled|reviewed|implemented|suggested|explained|caught)/,
    /(?:클로드|claude)(?: ?코드| code)?(?:로|와|랑|한테|에게|[가이](?=.{0,40}(?:고쳐|고침|고쳤|찾아|해결)))/,
    /(?:クロード|claude)(?: code)? ?(?:と|に|で(?=.{0,40}(?:修正|実装|作成|書い))|が(?=.{0,40}(?:直し|解決|見つけ)))/,
  ],
  'g',
);

export function namesAssistant(text: string): boolean {
  return containsTerm(ASSISTANT, text) && containsTerm(ASSISTANT, text.replace(NOT_THE_SUBJECT, ' '));
}

const PRONOUN = /^(?:it|i|he|this|that|they|all|you|[너네니얘걔](?:가)?|[이그]?거|[이그]게|お前|君|これ|それ)$/;

function classifyNoun(noun: string | undefined): MentionSubject {
  if (!noun || PRONOUN.test(noun)) return 'unnamed';
  if (containsTerm(ASSISTANT, noun)) return 'assistant';
  if (containsTerm(MAYBE_ASSISTANT, noun)) return 'model';
  return containsTerm(OUTPUT, noun) ? 'unnamed' : 'other';
}

/** Words that can occur between a subject and its verb, and are not nouns. */
const ENGLISH_FILLER =
  createWordSet(`is was were are has have had been got went gone goes ran kept keeps started began to
  just again also even still then and but so not stop would all a an the another more one two three second third big bad
  total full complete pure major today yesterday morning afternoon evening night am pm s out`);
/** Words that can follow a marker without being the noun that it modifies. */
const ENGLISH_NON_NOUNS =
  createWordSet(`at in on after around during while when this that with from for by happened occurred
  incident episode mode behavior behaviour twice x until before`);

function isEnglishFiller(word: string): boolean {
  return ENGLISH_FILLER.has(word) || /^\w+ly$/.test(word);
}

function findEnglishSubject({ word, before, after }: TermMention): MentionSubject {
  // In "a runaway retry counter", the marker modifies the next word.
  const next = /^[ -]([a-z]+)/.exec(after)?.[1];
  const isAttributive = word === 'runaway' || word.endsWith('ion');
  if (/\b(?:by|in|from) claude\b(?!\.)/.test(after.slice(0, 30))) return 'assistant';
  if (isAttributive && next && !isEnglishFiller(next) && !ENGLISH_NON_NOUNS.has(next)) return classifyNoun(next);
  if (/^ (?:of|for)\b/.test(after) && word.endsWith(' up')) return 'other';

  const clause = before.split(/[:,(—–]| - |]/).at(-1) ?? '';
  if (namesAssistant(clause)) return 'assistant';
  if (isAttributive && /\b(?:an?|another) $/.test(clause)) return 'unnamed';
  const tokens: string[] = clause.match(/[a-z][\w./-]*/g) ?? [];
  // In "it skipped the tests and fabricated a log", the subject is the first noun.
  const isSecondVerb = /\b(?:and|then|but) $/.test(clause);
  const nouns = tokens.filter((token) => !isEnglishFiller(token));
  if (nouns.length === 0 && namesAssistant(before)) return 'assistant';
  return classifyNoun(isSecondVerb ? nouns[0] : nouns.at(-1));
}

/** The noun directly before these terms is their subject. Before the other terms, it is the object. */
const INTRANSITIVE_TERMS = /runaway|폭주|暴走|루프|ループ|붕괴|崩壊|먹통/;
/** In a sentence about measurements, the subject is the measured quantity. */
const MEASUREMENT = /\d\.\d|\d ?(?:%|[kmg]b|ms|m)(?![a-z])|수치|数値/;

/** An adverb, a time, a count, or a word whose ending shows that it is not a subject. */
const KOREAN_FILLER = matchAny([
  /^(?:또|다시|또다시|완전|계속|자꾸|갑자기|결국|역시|진짜|너무|좀|혼자|대)[도은]?$/,
  /^(?:오늘|어제|아까|방금|지금|오전|오후|아침|저녁|밤|새벽|중|도중|후|뒤|때)[도은]?$/,
  /^(?:[한두세네몇]|번|번째|차례|\d+(?:[시분일월번회차]\S*)?)[도은]?$/,
  /(?:[에서고니게히며면데만다로을를]|[에서]도|다가|없이|[하되다라]는|[한된던])$/,
]);

function findKoreanSubject({ word, before, after }: TermMention): MentionSubject {
  // "날조된 리뷰", "폭주하는 트래픽", "폭주족", "폭주 기관차".
  const modifiedNoun = /^(?:된|하는|한|하던) (?!거|것|건|듯|줄|바람|적|날)([^ ]+)|^ ?(족|기관차)/.exec(after);
  if (modifiedNoun) return classifyNoun(modifiedNoun[1] ?? modifiedNoun[2]);

  const tokens: string[] = before.match(/[\w가-힣]+/g) ?? [];
  const nouns = tokens.filter((token) => !KOREAN_FILLER.test(token));
  const markedSubject = nouns.findLast((token) => /.[이가]$|[^있없않]는$/.test(token));
  if (markedSubject && classifyNoun(markedSubject) !== 'other') return classifyNoun(markedSubject);
  const last = /[\w가-힣]+(?= ?(?:또 |다시 )?$)/.exec(before)?.[0];
  const isAdjacent = last !== undefined && INTRANSITIVE_TERMS.test(word) && !KOREAN_FILLER.test(last);
  const noun = isAdjacent ? last : markedSubject;
  return !markedSubject && namesAssistant(before) && !/^[을를]/.test(after) ? 'assistant' : classifyNoun(noun);
}

const JAPANESE_NOUN = '[\\w一-龯ァ-ー]+';
const JAPANESE_FILLER =
  /^(?:今日|本日|昨日|今朝|今回|午前|午後|夕方|夜|深夜|朝|途中|完全|再度|再|大|突然|結局|[\d:]+.*|.*[回度]目?)$/;

function findJapaneseSubject({ word, before, after }: TermMention): MentionSubject {
  const modifiedNoun = new RegExp(`^(?:された|する|した)(${JAPANESE_NOUN})|^(族|列車|車)`).exec(after);
  if (modifiedNoun) return classifyNoun(modifiedNoun[1] ?? modifiedNoun[2]);

  const findLastNoun = (particle: string): string | undefined =>
    before.match(new RegExp(`${JAPANESE_NOUN}(?= ?${particle})`, 'g'))?.findLast((noun) => !JAPANESE_FILLER.test(noun));
  const markedSubject = findLastNoun('が') ?? findLastNoun('は');
  const adjacent = INTRANSITIVE_TERMS.test(word) ? findLastNoun('の?$') : undefined;
  if (!markedSubject && namesAssistant(before) && !after.startsWith('を')) return 'assistant';
  return classifyNoun(adjacent ?? markedSubject);
}

/** In "the logs were fabricated" and "로그가 날조였다", the subject is not the agent. */
function isPassiveFabrication({ word, before, after }: TermMention): boolean {
  if (word === 'fabricated') return /\b(?:was|were) (?:\w+ly |all )?$/.test(before);
  return /^(?:날조|捏造)(?:였|だった|でした)/.test(word + after);
}

export function findSubject(mention: TermMention): MentionSubject {
  const { word, before, after } = mention;
  // A quoted term followed by a noun is only mentioned: `"폭주" 마커 추가`.
  if (/["`「]$/.test(before) && /^["`」] ?(?:マーカー|という|마커|라는|단어|marker|word|as )/.test(after))
    return 'other';
  if (containsTerm(ASSISTANT, word)) return /^ (?:to|into|by|of|per) /.test(after) ? 'other' : 'assistant';
  const sentence = (before + word + after).replace(NOT_THE_SUBJECT, (name) => ' '.repeat(name.length));
  const maskedBefore = sentence.slice(0, before.length).replace(/(claude|클로드) ?(?:code|코드)/g, '$1');
  const maskedMention = { ...mention, before: maskedBefore };
  const findCjkSubject = /[가-힣]/.test(word) ? findKoreanSubject : findJapaneseSubject;
  const subject = isLatin(word[0]) ? findEnglishSubject(maskedMention) : findCjkSubject(maskedMention);
  if (subject === 'other') return isPassiveFabrication(mention) ? 'unnamed' : 'other';
  const isMeasured =
    INTRANSITIVE_TERMS.test(word) && MEASUREMENT.test(before + after) && !containsTerm(MAYBE_ASSISTANT, before);
  return subject === 'unnamed' && isMeasured ? 'other' : subject;
}
