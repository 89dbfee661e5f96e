// Scores the sentences of a prompt: its opening, its decisions, and the error in a pasted log.
import type { EventOfKind } from '../../claude-code/transcript/events.ts';
import { redactSecrets } from '../../secrets/secrets.ts';
import { countContentTerms, isFiller } from './filler.ts';
import { isQuestion, LOG_ERROR, OPEN_POINT, statesDecision } from './keywords.ts';
import type { ScoredSentence } from './select.ts';
import { endsWithColon, hasMinLength, type ParsedSentence, parseSentences, truncateAtWord } from './sentences.ts';

const MAX_SENTENCE_CHARS = 180;
/** A prompt with more sentences contains pasted text. The user's own words are at its start or its end. */
const MAX_TYPED_SENTENCES = 5;
/** A prompt that is a numbered list of up to this many sentences was typed, and each item is a request. */
const MAX_TYPED_LIST_SENTENCES = 40;
const MIN_OPENING_LETTERS = 30;
const MAX_SELECTION_CHARS = 80;

const LEADING_INTERJECTION = /^(?:(?:hey|hi|ok(?:ay)?|so|hmm+)(?: claude)?[,!.]? +|(?:はい|なるほど|そうですね)、)+/i;
/** Three words in a row, or Korean or Japanese. Most lines of a log or of code have neither. */
const NATURAL_LANGUAGE = /(?:^| )[^\W\d_][\w'’]*,? [^\W\d_][\w'’]*,? [^\W\d_]|[\u00C0-\u1FFF\u3040-\uD7A3]{2}/;
const OPTION_SELECTION =
  /(?:^|[Ll]et['’]?s do |go with |[Oo]ption |^案)#?([1-5A-E])(?=[.!]?$|, | please|で|を)|(?<!\w)([1-5A-E])(?:(?:번|안|番|案)(?:으?로|で|に|$)|(?<=^.)로)/;

/** Describes a slash command in words, so that the model cannot take it for a command to run. */
export function formatPrompt({ text, command }: EventOfKind<'prompt'>): string {
  if (command !== undefined) return `(used the ${command} command) ${text}`.trim();
  return text.replace(/^\/([\w:-]+)(?=\s|$)/, '(used the $1 command)');
}

export function scorePromptSentences(prompt: string): ScoredSentence[] {
  const allSentences = parseSentences(prompt).filter(({ text }) => !isFiller(text));
  // "I see, that is right." may open a prompt, but a prompt such as "no" has nothing else.
  const informative = allSentences.filter(({ text }) => countContentTerms(text) > 0 || statesDecision(text));
  const sentences = joinShortOpening(informative.length > 0 ? informative : allSentences);
  const hasPastedText = sentences.length > MAX_TYPED_SENTENCES;
  const isTypedList = sentences.length <= MAX_TYPED_LIST_SENTENCES && /^1[.)] /.test(prompt);
  const errors = sentences.slice(1).filter(({ text }) => LOG_ERROR.test(text));

  function getScore(sentence: ParsedSentence, index: number, bonus: number): number {
    const isNaturalLanguage = NATURAL_LANGUAGE.test(sentence.text);
    if (index === 0) return (isNaturalLanguage && hasMinLength(sentence.text, MIN_OPENING_LETTERS) ? 1 : 0.55) + bonus;
    if (sentence === errors.at(-1)) return 0.9;
    if (sentence === errors[0]) return 0.5;
    if (sentence.form === 'code' || (hasPastedText && !isNaturalLanguage)) return 0;
    if (!hasPastedText) return 0.6 + bonus;
    if (isTypedList) return 0.75 + bonus;
    const isAtEdge = (index === 1 || index === sentences.length - 1) && sentence.form === 'prose';
    return isAtEdge ? 0.45 + bonus : (0.2 + bonus) / (1 + index / 6);
  }

  return sentences.map((sentence, index) => {
    const isDecision = statesDecision(sentence.text);
    return {
      text: truncateAtWord(sentence.text.replace(LEADING_INTERJECTION, ''), MAX_SENTENCE_CHARS),
      score: getScore(sentence, index, isDecision || OPEN_POINT.test(sentence.text) ? 0.3 : 0),
      isLead: index === 0 || !hasPastedText,
      isDecision: isDecision && (index === 0 || !hasPastedText),
      canSettle: !isQuestion(sentence.text),
    };
  });
}

/** "Take a look:" is meaningless without the next sentence. */
function joinShortOpening(sentences: ParsedSentence[]): ParsedSentence[] {
  const [first, second, ...rest] = sentences;
  if (!first || !second || (!endsWithColon(first.text) && hasMinLength(first.text, MIN_OPENING_LETTERS)))
    return sentences;
  return [{ ...first, text: `${first.text} ${second.text}` }, ...rest];
}

/**
 * Returns the option in `reply` that a prompt such as "let's do B" or "2번으로 가자" selects.
 * Returns `undefined` if `reply` has several options with that label.
 */
export function findSelectedOption(prompt: string, reply: string): string | undefined {
  if (prompt.length > MAX_SELECTION_CHARS || isQuestion(prompt)) return undefined;
  const label = OPTION_SELECTION.exec(prompt)?.slice(1).find(Boolean);
  if (!label) return undefined;
  const optionPattern = new RegExp(
    `^[-#*( ]{0,8}(?:Option |옵션 |방법 |案 ?)?${label}(?:안|案)?(?:[.):：]| [—-])[*\\s]*(.+)`,
    'gm',
  );
  const [match, ...otherMatches] = redactSecrets(reply).matchAll(optionPattern);
  return match?.[1] && otherMatches.length === 0 ? parseSentences(match[1])[0]?.text : undefined;
}
