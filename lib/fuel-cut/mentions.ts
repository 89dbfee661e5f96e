// Finds terms in a text, each with its context, and recognises a context that is a rule or a negation.
// A Latin term matches at the start of a word; with a trailing space, only as a whole word.
import { matchAny, matchSequence } from '../utils/text.ts';

/** Context length on each side of a term. */
const CONTEXT_CHARS = 120;
/** Occurrences checked per term, from the end of the text. A pasted log can have a million. */
const MAX_OCCURRENCES = 1000;

const ITEM_START = /\n(?=\s*\n|\s*(?:[-*+]|\d+\.) |#)/;
const SENTENCE_END = /[.!?;](?=\s|$)|[。|\n]/;

export interface TermMention {
  /** The complete word in the text: `fabricated` for the term `fabricat`. */
  word: string;
  /** The rest of its sentence on each side, without Markdown emphasis. */
  before: string;
  after: string;
  /** Its list item or paragraph. */
  item: string;
  /** The heading directly above the item, or `''`. */
  heading: string;
}

export function isLatin(character = ''): boolean {
  return character >= 'a' && character <= 'z';
}

/** Returns the index of the last occurrence of `term` that starts before `end`, or -1. */
function findLastTermIndex(term: string, text: string, end = text.length): number {
  const isWholeWord = term.endsWith(' ') && isLatin(term[0]);
  const word = isWholeWord ? term.slice(0, -1) : term;
  // `includes` detects absence faster than `lastIndexOf`.
  for (let index = end === text.length && !text.includes(word) ? 0 : end; index > 0; ) {
    index = text.lastIndexOf(word, index - 1);
    const isInsideWord =
      (isLatin(word[0]) && isLatin(text[index - 1])) || (isWholeWord && isLatin(text[index + word.length]));
    if (index < 0 || !isInsideWord) return index;
  }
  return -1;
}

export function containsTerm(terms: readonly string[], text: string): boolean {
  return terms.some((term) => findLastTermIndex(term, text) >= 0);
}

/** Returns the first word that matches one of `terms` and whose mention passes `predicate`. */
export function findTerm(
  terms: readonly string[],
  text: string,
  predicate: (mention: TermMention) => boolean,
): string | undefined {
  for (const term of terms) {
    let index = findLastTermIndex(term, text);
    for (let checkedCount = 0; index >= 0 && checkedCount < MAX_OCCURRENCES; checkedCount++) {
      const mention = createMention(text, index, term.trimEnd().length);
      if (predicate(mention)) return mention.word;
      index = findLastTermIndex(term, text, index);
    }
  }
  return undefined;
}

export function createMention(text: string, start: number, length: number): TermMention {
  let end = start + length;
  while (end - start < CONTEXT_CHARS && isLatin(text[start]) && isLatin(text[end])) end++;
  const precedingItems = text.slice(Math.max(0, start - CONTEXT_CHARS), start).split(ITEM_START);
  const itemStart = precedingItems.at(-1) ?? '';
  const [itemEnd = ''] = text.slice(end, end + CONTEXT_CHARS).split(ITEM_START);
  const heading = precedingItems.slice(0, -1).findLast((piece) => piece.trimStart().startsWith('#')) ?? '';
  // An indented line continues the sentence above it.
  const splitSentences = (part: string): string[] => part.replace(/\n +/g, ' ').replaceAll('*', '').split(SENTENCE_END);
  const word = text.slice(start, end);
  return {
    word,
    before: splitSentences(itemStart).at(-1) ?? '',
    after: splitSentences(itemEnd)[0] ?? '',
    item: `${itemStart}${word}${itemEnd}`.trim(),
    heading: heading.trim().split('\n')[0] ?? '',
  };
}

/** "never fabricate", "to prevent runaway sessions", "if it hallucinates". Only a few words may come between. */
const ENGLISH_BEFORE = matchSequence(
  matchAny([
    /\b(?:no|not|never|without|zero|nothing|than|instead of|against|anti|non)|n['’]t/,
    /\b(?:if|whether|unless|in case|may|might|can|could|would|should|must|will|possible|potential|risk of)/,
    /\b(?:(?:avoid|prevent|reduc|detect|limit|catch|filter|forbid|guard|mitigat)\w*|caps?|capped)/,
  ]),
  /(?: (?!(?:and|but|then|so|stop|believe)\b)[\w/-]+){0,3}[ /-]*$/,
);
/** A sentence with this start is a rule up to its first colon or dash. */
const ENGLISH_RULE = /^[\W\d]*(?:if|prevent|avoid|never|do not|don['’]t|watch (?:out )?for|beware)\b[^:—]*$/;
/** "runaway guard", "hallucination is a risk". */
const ENGLISH_AFTER = matchSequence(
  /^(?:[ -](?:is|are|an?|the|\w+ly)\b)*[ )-]*/,
  /risk|guard|cap\b|check|filter|detect|prevent|protect|rate|score|polic|rule|free\b|forbidden|not allowed/,
);

const KOREAN_AFTER = matchAny([
  // "폭주(runaway)를 방지", "환각 위험".
  matchSequence(
    /^(?:[(/·][^ ]{0,20} ?[^ ]{0,10}|[)'"”]| ?현상| ?여부)?/,
    /(?:[을를은는이가도의에]|하는 (?:것을|걸))? ?(?:재발 ?)?/,
    matchAny([
      /방지|막[는기을으고도]|차단|예방|금지|대비|대책|제어|탐지|감지|검출|검증|필터/,
      /위험|리스크|가능|우려|유발|시[ 에]/,
      /줄[이일인입여]|최소화|억제|감소|0|없|아[님니닌]/,
    ]),
  ),
  // "날조하지 마", "폭주하면".
  /^(?:을 |를 )?(?:하|되|가|내)?(?:지 ?(?:않|말|마|못하[게도])|면|[했됐]는지|[할될낼] ?(?:수|경우|때))/,
]);
const KOREAN_BEFORE = /(?:만약|안) $/;

const JAPANESE_AFTER = matchAny([
  // "暴走を防ぐ", "捏造のリスク".
  matchSequence(
    /^(?:[/・][^をはがのに]{0,8}|[)」]|\([^)]{0,20}\))?/,
    /(?:する(?:の|こと))?(?:[をはがのもに]|への|では?)? ?(?:再発|一切|絶対に?|発生)?/,
    matchAny([
      /防|回避|避け|禁止|厳禁|対策|対処|検知|検出|検証|チェック|ガード/,
      /リスク|恐れ|おそれ|可能性|懸念|疑|近づ|つなが|繋が|しやす/,
      /してい?な[いかく]|0|抑|減ら|ゼロ|な[しいくる]|無[しい]/,
    ]),
  ),
  // "捏造しない", "暴走したら".
  matchSequence(
    /^(?:を|は)?(?:し|せ|させ|され|つか|起こさ)?/,
    /ない|ず|ません|たら|た場合|すると|する(?:場合|恐れ|可能性|な)|うる|得る|かね|てはいけ/,
  ),
]);
const JAPANESE_BEFORE = /(?:反|もし)$/;

function isEnglishPrecaution({ word, before, after }: TermMention): boolean {
  if (ENGLISH_RULE.test(before) || ENGLISH_BEFORE.test(before)) return true;
  // A verb is followed by its object, as in "fabricated a rule", so only a modal makes it a precaution.
  if (word.endsWith('ed')) return /^ \w+ (?:can|could|would|may|might|should|must)/.test(after);
  return ENGLISH_AFTER.test(after);
}

/** Whether the mention is in a rule, a negation or a precaution, and so reports no event. */
export function isPrecaution(mention: TermMention): boolean {
  const { word, before, after } = mention;
  if (isLatin(word[0]) && isEnglishPrecaution(mention)) return true;
  if (/[가-힣]/.test(word + after.slice(0, 4))) return KOREAN_BEFORE.test(before) || KOREAN_AFTER.test(after);
  return /[^ -~]/.test(word + after.slice(0, 4)) && (JAPANESE_BEFORE.test(before) || JAPANESE_AFTER.test(after));
}
