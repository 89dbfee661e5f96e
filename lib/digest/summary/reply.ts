// Scores the sentences of a reply by its structure: the conclusion, the results, and what it leaves open.
import { isDecisionStatement, isDecisionTitle, isOpenPointsTitle, isSummaryTitle } from '../../notes/keywords.ts';
import { countContentTerms, isGitReport } from './filler.ts';
import * as keywords from './keywords.ts';
import type { ScoredSentence } from './select.ts';
import { endsWithColon, hasMinLength, type ParsedSentence, parseSentences, truncateAtWord } from './sentences.ts';

const MAX_SENTENCE_CHARS = 260;
const MAX_LABEL_CHARS = 60;
/** A sentence with fewer content terms is discounted, and joined with its neighbour if it has one. */
const INFORMATIVE_TERM_COUNT = 4;
/** A sentence with fewer content terms cannot describe a turn's work alone. */
const COMPLETE_TERM_COUNT = 8;
/** A longer heading is a sentence that merely contains a keyword such as "remaining". */
const MAX_SECTION_TITLE_CHARS = 32;
const MAX_OPEN_POINTS_PER_SECTION = 5;

const FORM_SCORE = { heading: 0.3, prose: 0.24, item: 0.24, 'table row': 0.26, 'nested item': 0.18, code: 0.1 };
/** A lead is raised to this, so that each turn is represented before any gets details. */
const LEAD_SCORE = 0.9;
const OPEN_POINT_SCORE = { transient: 0.6, other: 1.1 };

export interface ReplyContext {
  /** Multiplies the scores of results. Open points do not lose value with age. */
  resultWeight: number;
  /** No prompt or reply follows it, so its questions are unanswered and its status is current. */
  isLast: boolean;
  isLastReport?: boolean;
  /** The user's next prompt was more than an agreement, so it replaces what the reply proposed. */
  wasRedirected?: boolean;
  hasEdits: boolean;
  /** The turn's commit or push has a line of its own. */
  hasGitLine?: boolean;
}

/** `transient` is a question or a status, which the next reply outdates. */
type SentenceClass = 'empty' | 'transient' | 'next step' | 'open point' | 'result';

interface ClassifiedSentence extends ParsedSentence {
  sentenceClass: SentenceClass;
  termCount: number;
}

export function scoreReplySentences(reply: string, context: ReplyContext): ScoredSentence[] {
  const sentences = joinFragments(parseProse(reply).map((sentence) => classifySentence(sentence, context)));
  const resultScores = scoreResults(sentences, context);
  // Such a turn is quoted even if no sentence stands out, and with two if the best is as short as "All tasks are done."
  const isKeyTurn = context.hasEdits || context.isLastReport;
  const [best, nextBest] = [...resultScores].filter(([, score]) => score > 0).sort((a, b) => b[1] - a[1]);
  const leads = [best?.[0], isKeyTurn && best && best[0].termCount < COMPLETE_TERM_COUNT && nextBest?.[0]];

  return sentences.map((sentence): ScoredSentence => {
    const { sentenceClass, termCount, parentText } = sentence;
    const text = truncateAtWord(sentence.text, MAX_SENTENCE_CHARS);
    const isGitStatus = hasGitStatus(text);
    const isTransient = sentenceClass === 'transient';
    if (sentenceClass === 'empty' || (isTransient && !context.isLast)) return { text, score: 0 };
    const label = findLabel(sentence);
    if (sentenceClass !== 'result') {
      const isLasting = sentenceClass === 'open point' && !isGitStatus;
      const openUntil = isLasting ? (keywords.DEADLINE.test(text) ? 'settled' : 'expired') : 'replaced';
      // The next steps of a reply that states no result were taken in its turn, or were wrong.
      const weight = context.isLast ? 2 : Number(isLasting || context.resultWeight > 0);
      const score = weight * OPEN_POINT_SCORE[isTransient ? 'transient' : 'other'];
      return { text, label, score, openUntil, isTransient, isGitStatus, canSettle: !isTransient };
    }
    const isLead = leads.includes(sentence);
    const isOutcome = keywords.OUTCOME.test(text);
    const minScore = isLead && (isKeyTurn || isOutcome) ? LEAD_SCORE * getContentFactor(termCount) : 0;
    const score = Math.max(resultScores.get(sentence) ?? 0, minScore) * context.resultWeight;
    const flags = { isLead, isDecision: isDecision(sentence), isGitStatus: isGitStatus && !isLead };
    return { text, label, score, ...flags, canSettle: isOutcome || isSummaryTitle(parentText) };
  });
}

/** Returns the question with which `reply` ends, if any. */
export function findClosingQuestion(reply: string): string | undefined {
  return parseProse(reply)
    .slice(-2)
    .find(({ text }) => keywords.OFFER.test(text))?.text;
}

/** Omits code blocks, unless the reply is nothing else, as a drafted text is. */
function parseProse(reply: string): ParsedSentence[] {
  const sentences = parseSentences(reply);
  const prose = sentences.filter(({ form }) => form !== 'code');
  return prose.length > 0 ? prose : sentences;
}

function classifySentence(sentence: ParsedSentence, context: ReplyContext): ClassifiedSentence {
  const termCount = countContentTerms(sentence.text);
  return { ...sentence, termCount, sentenceClass: termCount > 0 ? getSentenceClass(sentence, context) : 'empty' };
}

function getSentenceClass(sentence: ParsedSentence, context: ReplyContext): SentenceClass {
  const { isLast, wasRedirected, hasGitLine } = context;
  const { text, form, parentText, indexInParent, startsBlock } = sentence;
  if (hasGitLine && isGitReport(text) && !hasGitStatus(text)) return 'empty';
  if (form === 'heading' || endsWithColon(text)) return isResultHeading(text) ? 'result' : 'empty';
  if (keywords.OFFER.test(text)) return 'transient';

  const wording = removeIdentifiers(text);
  const isListed = startsBlock && form !== 'nested item' && indexInParent < MAX_OPEN_POINTS_PER_SECTION;
  const sectionTitle = isListed && parentText.length <= MAX_SECTION_TITLE_CHARS ? parentText : '';
  const matches = (pattern: RegExp): boolean => pattern.test(wording) || pattern.test(sectionTitle);
  const isNarration = keywords.NARRATION.test(text);
  if (keywords.NOTHING_OPEN.test(wording)) return 'result';
  if (matches(keywords.NEXT_STEP) || isTaskListTitle(sectionTitle)) return 'next step';
  if (keywords.WARNING_TITLE.test(sectionTitle) || (form === 'prose' && text.startsWith('⚠'))) return 'open point';
  const isStatus = keywords.TRANSIENT.test(wording) || (form !== 'prose' && keywords.TRANSIENT.test(parentText));
  if (isStatus && !keywords.DEADLINE.test(wording)) return 'transient';
  if (keywords.OPEN_POINT.test(wording) && !isNarration) return 'open point';
  if (isLast && keywords.PROBLEM.test(wording) && !keywords.OUTCOME.test(wording)) return 'next step';
  if (isNarration) return isLast ? 'result' : 'empty';
  return wasRedirected && matches(keywords.PROPOSAL) ? 'empty' : 'result';
}

function hasGitStatus(text: string): boolean {
  return keywords.GIT_STATUS.commit.test(text) || keywords.GIT_STATUS.push.test(text);
}

/** Most headings, and lines that introduce a list, only announce what follows. Some report a result themselves. */
function isResultHeading(text: string): boolean {
  const { CAUSE, CONCLUSION, NARRATION, OFFER, OUTCOME, TRANSIENT, WARNING_TITLE } = keywords;
  if ([NARRATION, OFFER, TRANSIENT, WARNING_TITLE].some((pattern) => pattern.test(text))) return false;
  return hasMinLength(text, 25) && [OUTCOME, CONCLUSION, CAUSE].some((pattern) => pattern.test(text));
}

/** "다음과 같이" and "次の通り" contain the word for "next", but mean "as follows". */
function isTaskListTitle(title: string): boolean {
  return isOpenPointsTitle(title) && !keywords.OUTCOME.test(title) && !keywords.NARRATION.test(title);
}

/** A list item can mean nothing, or the opposite, without its heading: "Deleted files", "Before". */
function findLabel({ form, parentText }: ParsedSentence): string | undefined {
  if (form === 'prose' || parentText.length > MAX_LABEL_CHARS || countContentTerms(parentText) === 0) return undefined;
  const isGeneric = isSummaryTitle(parentText) || keywords.NARRATION.test(parentText);
  return isGeneric || isResultHeading(parentText) ? undefined : parentText.replace(/^\d+\. |[:：]$/g, '');
}

/** Removes inline code, and the English words inside a Korean or Japanese sentence: they are names, not wording. */
function removeIdentifiers(text: string): string {
  const withoutCode = text.replace(/`[^`]*`|Next\.js/g, 'x');
  return /[ぁ-ん가-힣]/.test(text) ? withoutCode.replace(/(?<!^|[a-z])[a-z]+/gi, 'x') : withoutCode;
}

/** A short sentence such as "Step 4 is done." or "That is not fixed yet." needs the neighbour in its paragraph. */
function joinFragments(sentences: ClassifiedSentence[]): ClassifiedSentence[] {
  const joined: ClassifiedSentence[] = [];
  for (const sentence of sentences) {
    const previous = joined.at(-1);
    if (previous?.sentenceClass === 'result' && completesResult(sentence, previous)) {
      previous.text += (/[。！？]$/.test(previous.text) ? '' : ' ') + sentence.text;
      previous.termCount += sentence.termCount;
      previous.sentenceClass = sentence.sentenceClass;
    } else joined.push({ ...sentence });
  }
  return joined;
}

function completesResult(sentence: ClassifiedSentence, result: ClassifiedSentence): boolean {
  const { text, sentenceClass, startsBlock, termCount } = sentence;
  if (keywords.GIT_STATUS.commit.test(text)) return false;
  if (endsWithColon(result.text)) return sentenceClass === 'result';
  if (startsBlock) return false;
  if (sentenceClass === 'result') return result.termCount < INFORMATIVE_TERM_COUNT;
  return sentenceClass === 'open point' && termCount <= INFORMATIVE_TERM_COUNT && !/[:：]/.test(text);
}

function scoreResults(sentences: ClassifiedSentence[], { hasEdits }: ReplyContext): Map<ClassifiedSentence, number> {
  const results = sentences.filter(({ sentenceClass }) => sentenceClass === 'result');
  // A report often opens with "The build passes", or with a remark on its last tool call. Neither says what was done.
  const opening = results.find(({ text, termCount, parentText }) => {
    if (keywords.TEST_RESULT.test(text) && termCount < COMPLETE_TERM_COUNT) return false;
    if (keywords.OUTCOME.test(text)) return termCount > 1;
    return termCount >= INFORMATIVE_TERM_COUNT && (!hasEdits || parentText !== '') && !keywords.NARRATION.test(text);
  });
  const closing = results.findLast(({ form, startsBlock }) => form === 'prose' && startsBlock);
  const boldClosing = !hasEdits && closing?.isBold ? closing : undefined;
  const conclusion = results.find((result) => isIntroducedBy(keywords.CONCLUSION, result)) ?? boldClosing;
  const conclusionIndex = conclusion ? results.indexOf(conclusion) : -1;

  const scores = results.map((sentence, index): [ClassifiedSentence, number] => {
    const { text, form, indexInParent, startsBlock, termCount } = sentence;
    // The prose that leads to a conclusion weighs alternatives, unless it reports work.
    if (index < conclusionIndex && form === 'prose' && !(hasEdits && keywords.OUTCOME.test(text))) return [sentence, 0];
    const bonuses: [applies: boolean, bonus: number][] = [
      [sentence === conclusion, 0.6],
      [sentence === (opening ?? results[0]), 0.4],
      [isIntroducedBy(keywords.CAUSE, sentence), 0.3],
      [keywords.TEST_RESULT.test(text), 0.22],
      [isDecision(sentence) || keywords.CAVEAT.test(text), 0.15],
      [sentence === closing, 0.12],
      [keywords.OUTCOME.test(text), 0.12],
      [/`|\d/.test(text), 0.1],
    ];
    const baseScore = FORM_SCORE[form] + 0.12 / (1 + indexInParent);
    const score = bonuses.reduce((sum, [applies, bonus]) => (applies ? sum + bonus : sum), baseScore);
    return [sentence, score * (sentence === conclusion ? 1 : getContentFactor(termCount)) * (startsBlock ? 1 : 0.85)];
  });
  return new Map(scores);
}

function getContentFactor(termCount: number): number {
  return Math.min(1, 0.4 + (0.6 * termCount) / INFORMATIVE_TERM_COUNT);
}

/** Whether `pattern` matches the sentence, or the heading directly above it. */
function isIntroducedBy(pattern: RegExp, { text, parentText, indexInParent }: ParsedSentence): boolean {
  return pattern.test(text) || (indexInParent === 0 && pattern.test(parentText));
}

function isDecision({ text, parentText }: ParsedSentence): boolean {
  return isDecisionStatement(text) || (parentText.length <= MAX_SECTION_TITLE_CHARS && isDecisionTitle(parentText));
}
