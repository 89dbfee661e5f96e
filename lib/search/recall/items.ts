// Finds what recall may offer in a session: what the user explained, what was decided, and what was solved.
import { isQuestion, PERSISTING_PROBLEM } from '../../digest/summary/keywords.ts';
import { type ParsedSentence, parseSentences } from '../../digest/summary/sentences.ts';
import { isDecisionStatement } from '../../notes/keywords.ts';
import { sanitizeText } from '../../output/sanitize.ts';
import { collapseWhitespace, matchAny, truncateEnd } from '../../utils/text.ts';
import type { Passage, PassageKind } from '../index/segment.ts';
import {
  GENERIC_WORDS,
  getWords,
  isExplanation,
  MAX_TYPED_CHARS,
  MENTION,
  removeInsertedText,
  reportsProblem,
} from './words.ts';

const MAX_CHARS = { statement: 220, symptom: 90, fix: 420 };

/** Not worth a reminder alone, but it may reverse an earlier decision. */
const REVERSAL = matchAny(
  [
    /\b(?:no longer|any ?more|after all|drop|remove|revert|reintroduce|replace|stop|switch|instead|(?:is|are) (?:now )?(?:fine|ok))\b/,
    /[써해어아]도 ?[돼됨된괜]|취소|해제|롤백|되돌|제거|없애|바꾸|바꿔/,
    /[てで]も?(?:いい|良い|よい)|やっぱり|撤回|廃止|解禁|戻し|削除|切り替え/,
  ],
  'i',
);
/** Claude names a cause, a fix or a rejected alternative. */
const FINDING = matchAny(
  [
    /\b(?:root cause|caused by|the (?:real |actual )?(?:cause|culprit|bug|problem|issue|fix)(?: is| was|:)|turn(?:s|ed) out)/,
    /\b(?:rul(?:ed|es?) out|(?:does|did|wo)(?:n['’]t| not) work because)\b/,
    /원인(?:[은이:*]|$)|때문(?:입니다|이었|이다|에 .{0,30}(?:실패|발생|안 ))/,
    /原因(?:は|で[すし]|[:：*]|$)|が原因|見送/,
  ],
  'im',
);
/** It only announces that a cause was found or will be looked for, guesses, or gives an opinion. */
const INCONCLUSIVE =
  /[:：]$|\b(?:let me|i['’]ll|might|may be|likely|probably|could be|go with)\b|^agreed|겠습니다|(?:파악|확인|찾았)[가-힣]*[.!]?$|(?:確認|調査|調べ|特定|分かり|わかり|判明)\S{0,5}(?:ます|ました)[。！]?$|可能性/i;

/**
 * Returns a session's items, oldest first. An item's `text` is its words, and its `outcome` is displayed. Its kind is
 * `decision`, `answer` (the cause of a problem), `question` (a dialog) or `error`. The user's other sentences are of
 * kind `request`: they show which words are common, and have an `outcome` only if they may reverse a decision.
 */
export function findItems(passages: Passage[]): Passage[] {
  return splitTurns(passages).flatMap(({ prompt, responses }, index, turns) => {
    const isUnsolved = PERSISTING_PROBLEM.test(turns[index + 1]?.prompt ?? '');
    return [
      ...readPrompt(prompt),
      ...responses.flatMap(readResponse),
      ...(isUnsolved ? [] : findCause(prompt, responses)),
    ];
  });
}

function splitTurns(passages: Passage[]): { prompt: string; responses: Passage[] }[] {
  let turn = { prompt: '', responses: [] as Passage[] };
  const turns = [turn];
  for (const passage of passages) {
    if (!passage.isFromUser || isDialogAnswer(passage)) turn.responses.push(passage);
    else if (turn.responses.length === 0) turn.prompt += `\n${passage.text}`;
    else {
      turn = { prompt: passage.text, responses: [] };
      turns.push(turn);
    }
  }
  return turns.map(({ prompt, responses }) => ({ prompt: removeInsertedText(prompt), responses }));
}

function isDialogAnswer({ isFromUser, kind, text }: Passage): boolean {
  return Boolean(isFromUser) && kind === 'decision' && text.includes(' → ');
}

function readPrompt(prompt: string): Passage[] {
  if (prompt.length > MAX_TYPED_CHARS) return [createItem('request', prompt), ...findDecisions(prompt)];
  return parseSentences(prompt).map(({ text }) => {
    if (isQuestion(text)) return createItem('request', text);
    if (isExplanation(text) || statesDecision(text)) return createItem('decision', text, text);
    return createItem('request', text, REVERSAL.test(text) ? text : undefined);
  });
}

function readResponse(passage: Passage): Passage[] {
  const { kind, text, outcome, isRecallable } = passage;
  if (isDialogAnswer(passage)) return [createItem('question', text, text)];
  if (kind === 'decision') return findDecisions(text);
  if (kind !== 'error' || !isRecallable) return [];
  return [createItem(kind, text, `${truncateEnd(text, MAX_CHARS.symptom)} → ${outcome}`, MAX_CHARS.fix)];
}

function statesDecision(sentence: string): boolean {
  return isDecisionStatement(sentence.replace(MENTION, ''));
}

function findDecisions(markdown: string): Passage[] {
  return parseStatements(markdown)
    .filter(({ text }) => statesDecision(text))
    .map(({ text }) => createItem('decision', text, text));
}

/** A problem that returns is described as the user described it before, so the prompt finds the cause too. */
function findCause(prompt: string, responses: Passage[]): Passage[] {
  const symptomWords = reportsProblem(prompt) ? getWords(prompt).filter((word) => !GENERIC_WORDS.has(word)) : [];
  const findings = responses
    .filter(({ kind, text }) => (kind === 'answer' || kind === 'decision') && FINDING.test(text))
    .flatMap(({ text }) => parseStatements(text))
    .filter(({ text, parentText, indexInParent }) =>
      FINDING.test(indexInParent === 0 ? `${parentText}\n${text}` : text),
    )
    .map(({ text }) => text);
  // Earlier findings of a turn are often guesses, and one with no word of the prompt came up on the way.
  const cause = findings.findLast((text) => getWords(text).some((word) => symptomWords.includes(word)));
  if (!cause) return findings.slice(-1).map((text) => createItem('answer', text, text));
  const display = `${truncateEnd(prompt, MAX_CHARS.symptom)} → ${truncateEnd(cause, MAX_CHARS.statement)}`;
  return [cause, prompt].map((subject) => createItem('answer', subject, display, MAX_CHARS.fix));
}

function parseStatements(markdown: string): ParsedSentence[] {
  return parseSentences(markdown).filter(
    ({ form, text }) => form !== 'heading' && form !== 'code' && !isQuestion(text) && !INCONCLUSIVE.test(text),
  );
}

/** `display` is sanitised again, because Claude's sandbox can write to the index. */
function createItem(kind: PassageKind, subject: string, display?: string, maxChars = MAX_CHARS.statement): Passage {
  const outcome = display && truncateEnd(sanitizeText(collapseWhitespace(display)), maxChars);
  return { kind, text: getWords(subject).join(' '), outcome, isRecallable: Boolean(outcome) };
}
