// Splits text into passages, and classifies each. All text enters the index through `sanitizeForIndex`.
import { isDecisionStatement, isDecisionTitle } from '../notes/keywords.ts';
import { sanitizeText } from '../output/sanitize.ts';
import { matchAny } from '../utils/text.ts';
import type { Passage, PassageKind } from './index/segment.ts';
import { getTokenTerms, hashTerm, TOKEN } from './terms.ts';

/** A passage ends at the last line or sentence boundary within this length. */
const MAX_PASSAGE_CHARS = 800;
/** A longer prompt that asks something also explains something. */
const MAX_QUESTION_CHARS = 120;

const QUESTION = matchAny(
  [
    /\?(?:\s|$)|^(?:what|why|how|which|when|where|who|did|tell me|remind me)\b/,
    /뭐였|어떻게|알려\s?[줘주]|[을할될]까|[했었였](?:지|나|더라)[.\s]*$|[나가까]요[.\s]*$/,
    /教えて|っけ|[すた]か[。\s]*$/,
  ],
  'im',
);

/** Removes secrets and control characters, and normalises full-width letters, half-width kana and NFD. */
export function sanitizeForIndex(text: string): string {
  return sanitizeText(text.normalize('NFKC'));
}

/** Splits sanitised text into pieces of at most `MAX_PASSAGE_CHARS`, at the strongest boundary in the second half. */
export function splitText(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + MAX_PASSAGE_CHARS);
    const isLast = start + window.length === text.length;
    const boundary = isLast
      ? undefined
      : ['\n#', '\n\n', '\n', '. ', '。', ' ', '、']
          .map((mark) => window.lastIndexOf(mark))
          .find((offset) => offset > MAX_PASSAGE_CHARS / 3);
    const length = boundary ? boundary + 1 : window.length;
    pieces.push(window.slice(0, length).trim());
    start += length;
  }
  return pieces.filter(Boolean);
}

export function createPassages(kind: PassageKind, text: string, isFromUser?: boolean): Passage[] {
  return splitText(sanitizeForIndex(text)).map((piece) => ({ kind, text: piece, isFromUser }));
}

/** For what the user typed or sent. A short prompt that mentions a decision without stating one asks for it. */
export function createPromptPassages(prompt: string): Passage[] {
  const text = sanitizeForIndex(prompt);
  const isQuestion = QUESTION.test(text) || (isDecisionTitle(text) && !isDecisionStatement(text));
  if (isQuestion && text.length <= MAX_QUESTION_CHARS) return [{ kind: 'question', text, isFromUser: true }];
  const getKind = (piece: string): PassageKind => (isDecisionStatement(piece) ? 'decision' : 'request');
  return splitText(text).map((piece) => ({ kind: getKind(piece), text: piece, isFromUser: true }));
}

/** A session with no generated title has its first prompt as one, so a title may be a question. */
export function createTitlePassages(title: string): Passage[] {
  return createPromptPassages(title).map(({ kind, text }) => ({
    kind,
    text,
    role: kind === 'question' ? undefined : 'topic',
  }));
}

/** For a reply or a report. */
export function createReplyPassages(reply: string): Passage[] {
  const pieces = splitText(sanitizeForIndex(reply));
  return pieces.map((text) => ({ kind: isDecisionStatement(text) ? 'decision' : 'answer', text }));
}

/** Replaces the text of passages by hashes of their terms, so that a search finds the record but the index quotes nothing. */
export function withholdPassages(passages: Passage[]): Passage[] {
  const hashTerms = (text: string): string[] => text.match(TOKEN)?.flatMap(getTokenTerms).map(hashTerm) ?? [];
  return passages.map(({ text }) => ({ kind: 'withheld', text: hashTerms(text).sort().join(' ') }));
}
