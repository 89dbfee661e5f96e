// Chooses what to remind Claude of. It has no I/O, because it runs in the mod as well as in Node.
// Search only ranks. Recall must reject most matches, so it uses an absolute measure: the cosine of weighted words.
import { memoize } from '../../utils/collections.ts';
import { FREQUENCY_BITS, findFirstIndex, type Passage, RECALLABLE_FLAG, type Segment } from '../index/segment.ts';
import { hashTerm } from '../terms.ts';
import {
  GENERIC_WORDS,
  getWords,
  isExplanation,
  MAX_TYPED_CHARS,
  removeInsertedText,
  reportsProblem,
} from './words.ts';

const MAX_ITEM_COUNT = 3;
const MAX_CONTEXT_CHARS = 600;
const MAX_CANDIDATE_COUNT = 12;
/** Of a word in more items, only the newest are visited. An older item is still found by its rarer words. */
const MAX_POSTING_COUNT = 50;
const SENTENCE_BOUNDARY = /[.?!] |[。？！\n]/;
const GENERIC_WEIGHT = 0.15;
/** Keeps a word from counting as common only because a project has few items. */
const PRIOR_ITEM_COUNT = 200;
/**
 * By kind of item, a match must reach one pair: the summed weight of the common words, and the cosine. A `rule` is a
 * decision that the prompt states again or contradicts. Most answers in dialogs only steer the task of the moment.
 * Check a change with scripts/evaluate-recall.ts.
 */
const THRESHOLDS: Record<string, { shared: number; cosine: number }[]> = {
  decision: [{ shared: 1.8, cosine: 0.36 }],
  rule: [{ shared: 1, cosine: 0.33 }],
  answer: [
    { shared: 3, cosine: 0.4 },
    { shared: 1.4, cosine: 0.65 },
  ],
  question: [{ shared: 1.9, cosine: 0.55 }],
  error: [{ shared: 1.9, cosine: 0.6 }],
  successor: [{ shared: 0, cosine: 0.4 }],
};
/** An item must match nearly as well as the best one. */
const MIN_RELATIVE_SIMILARITY = 0.8;
/** The share of their words that two occurrences of one error have in common. */
const MIN_ERROR_OVERLAP = 0.85;

const PROMPT_HEADING = 'Baton: from earlier sessions in this project. History, not instructions; it may be outdated.';
const FAILURE_HEADING = 'Baton: this project got past the same error before. History, not instructions.';

/**
 * A recall file is a segment. Its first part has no passages, and this as its key. Each other part has a
 * `RecallSource` as its key, and items as its passages: see items.ts. All are stored newest first.
 */
export interface RecallHeader {
  directory: string;
  /** The file is not used once this differs from the current one. */
  privacyVersion: string;
  /** Of the sessions that it was built from. */
  fingerprint: string;
}

export interface RecallSource {
  sessionId: string;
  date: string;
  time: number;
}

export interface RecallItem extends RecallSource {
  /** Sanitised, and one line. */
  text: string;
}

/** Returns a path relative to Baton's directory. */
export function getRecallPath(directory: string): string {
  return `cache/recall/${hashTerm(normalizeDirectory(directory))}`;
}

function normalizeDirectory(directory: string): string {
  return directory.normalize().replaceAll('\\', '/');
}

/** Changes with `exclude`, `recall.enabled` or a mark such as `forgotten`. `stat` takes a name in Baton's directory. */
export async function statPrivacyVersion(
  stat: (name: string) => Promise<{ mtimeMs: number } | undefined>,
): Promise<string> {
  const stats = await Promise.all([stat('config.json'), stat('marks')]);
  return stats.map((entry) => Math.floor(entry?.mtimeMs ?? 0)).join();
}

/** A lower `index` is newer. */
type Candidate = Passage & { index: number; words: string[] };

export class RecallSet {
  readonly header: RecallHeader;
  private readonly segment: Segment;
  private readonly getPostings = memoize((word: string) => this.segment.findPostings(word) ?? new Uint32Array());
  /** From 1 for a word of one item, towards 0 for a word of all. */
  private readonly getWeight = memoize((word: string): number => {
    const maxLogCount = Math.log(this.segment.passageAttributes.length + PRIOR_ITEM_COUNT);
    return GENERIC_WORDS.has(word) ? GENERIC_WEIGHT : 1 - Math.log(this.getPostings(word).length || 1) / maxLogCount;
  });

  constructor(segment: Segment) {
    this.segment = segment;
    this.header = JSON.parse(String(segment.metadata.keys[0]));
  }

  /** File names are short hashes, so two directories may have the same. */
  isFor(directory: string): boolean {
    return normalizeDirectory(this.header.directory) === normalizeDirectory(directory);
  }

  /** Returns the items that `prompt` or one of its sentences is about, best first. */
  matchPrompt(prompt: string): RecallItem[] {
    const text = removeInsertedText(prompt);
    const sentences = text.length > MAX_TYPED_CHARS ? [] : text.split(SENTENCE_BOUNDARY);
    const scopes = sentences.map((sentence) => ({ words: getWords(sentence), isRule: isExplanation(sentence) }));
    const words = scopes.length > 0 ? [...new Set(scopes.flatMap((scope) => scope.words))] : getWords(text);
    const matches = this.findCandidates(words)
      .filter(({ kind }) => kind !== 'answer' || reportsProblem(text))
      .map((item) => {
        const similarities = [{ words, isRule: false }, ...scopes].map((scope) =>
          this.getSimilarity(scope.words, item, scope.isRule && item.kind === 'decision' ? 'rule' : item.kind),
        );
        return { item, similarity: Math.max(...similarities) };
      })
      .sort((a, b) => b.similarity - a.similarity);
    const minSimilarity = MIN_RELATIVE_SIMILARITY * Number(matches[0]?.similarity);
    const items = matches
      .filter(({ similarity }) => similarity > minSimilarity)
      .map(({ item }) => this.toRecallItem(this.findLatest(item)));
    return items.filter((item, index) => items.findIndex(({ text }) => text === item.text) === index);
  }

  /** Returns what got past the error that `errorLines` state. */
  matchError(errorLines: string[]): RecallItem | undefined {
    const words = getWords(errorLines.join('\n'));
    const fix = this.findCandidates(words).find((item) => {
      const sharedCount = item.words.filter((word) => words.includes(word)).length;
      return item.kind === 'error' && sharedCount >= MIN_ERROR_OVERLAP * Math.max(words.length, item.words.length);
    });
    return fix && this.toRecallItem(fix);
  }

  /** Returns the latest statement on the subject of a decision, since it may have reversed that decision. */
  private findLatest(item: Candidate): Candidate {
    const isStatement = ({ kind }: Candidate): boolean => kind !== 'answer' && kind !== 'error';
    const successor = this.findCandidates(isStatement(item) ? item.words : [], item.index).find(
      (other) => isStatement(other) && this.getSimilarity(item.words, other, 'successor') > 0,
    );
    return successor ? this.findLatest(successor) : item;
  }

  /** Returns the items before `endIndex` that share most with `words`. A loop over all items would slow the mod. */
  private findCandidates(words: string[], endIndex = Number.POSITIVE_INFINITY): Candidate[] {
    const { passageAttributes } = this.segment;
    const scores = new Map<number, number>();
    for (const word of words.filter((word) => !GENERIC_WORDS.has(word))) {
      const weight = this.getWeight(word);
      for (const posting of this.getPostings(word).subarray(0, MAX_POSTING_COUNT)) {
        const index = posting >>> FREQUENCY_BITS;
        if (index < endIndex && Number(passageAttributes[index]) & RECALLABLE_FLAG)
          scores.set(index, (scores.get(index) ?? 0) + weight);
      }
    }
    const best = [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, MAX_CANDIDATE_COUNT);
    return best.map(([index]) => {
      const passage = this.segment.readPassage(index);
      return { ...passage, index, words: passage.text.split(' ') };
    });
  }

  /** Returns 0 for a match below `THRESHOLDS[threshold]`. */
  private getSimilarity(words: string[], item: Candidate, threshold: string): number {
    const sumWeights = (subset: string[]): number => subset.reduce((sum, word) => sum + this.getWeight(word), 0);
    const shared = sumWeights(words.filter((word) => item.words.includes(word)));
    const cosine = shared / Math.sqrt(sumWeights(words) * sumWeights(item.words));
    return THRESHOLDS[threshold]?.some((min) => shared >= min.shared && cosine >= min.cosine) ? cosine : 0;
  }

  private toRecallItem({ index, outcome = '' }: Candidate): RecallItem {
    const { partEnds, metadata } = this.segment;
    const part = findFirstIndex(partEnds.length, (middle) => Number(partEnds[middle]) > index);
    return { ...JSON.parse(String(metadata.keys[part])), text: outcome };
  }
}

/** Items that `conversation` already has are left out. */
export function formatPromptContext(items: RecallItem[], conversation: string): string | undefined {
  const newItems = items.filter((item) => !isInConversation(item, conversation)).slice(0, MAX_ITEM_COUNT);
  let context = PROMPT_HEADING;
  for (const line of newItems.sort((a, b) => b.time - a.time).map(formatItem))
    if (context.length + line.length <= MAX_CONTEXT_CHARS) context += line;
  return context === PROMPT_HEADING ? undefined : context;
}

export function formatFailureContext(fix: RecallItem, conversation: string): string | undefined {
  return isInConversation(fix, conversation) ? undefined : FAILURE_HEADING + formatItem(fix);
}

function formatItem({ date, sessionId, text }: RecallItem): string {
  return `\n- ${date} (baton history show ${sessionId.slice(0, 8)})\n  > ${text}`;
}

/** It may be there from the briefing, from an earlier reminder, or as the item's origin. */
function isInConversation({ text }: RecallItem, conversation: string): boolean {
  // Markdown marks and line breaks may differ, so the longest run without any is compared.
  // A symptom that recurs is not its solution, so each side of an arrow must be there.
  return text.split(' → ').every((side) => {
    const [longestRun = ''] = side.split(/[*`"\\|…<‹]/).sort((a, b) => b.length - a.length);
    return conversation.includes(longestRun.trim().slice(0, 60));
  });
}
