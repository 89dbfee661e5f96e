// Greedily selects the sentences of a summary until its budget is spent.
import type { SessionSummary, SummaryRole, SummarySentence } from './summary.ts';
import { getLineCost, getSentenceCost } from './summary.ts';
import { countSharedTerms, getSubjectTerms, getTerms } from './terms.ts';

export interface ScoredSentence extends Pick<SummarySentence, 'text' | 'isDecision' | 'isTransient' | 'isGitStatus'> {
  /** About 1 for the first sentence of a request. A sentence with 0 is never selected. */
  score: number;
  /** The heading of its list. It precedes the first item that is selected. */
  label?: string;
  /** The main sentence of its line: a request itself, or its result. */
  isLead?: boolean;
  /** A sentence of another line that is selected together with this one. */
  companion?: ScoredSentence;
  /** What ends an open point: only a later statement, also several turns of work, or any work or later session. */
  openUntil?: 'settled' | 'expired' | 'replaced';
  /** It settles or restates any earlier open point on the same subject. */
  canSettle?: boolean;
}

export interface ScoredLine {
  role: SummaryRole;
  sentences: ScoredSentence[];
}

interface SentenceCandidate {
  sentence: ScoredSentence;
  line: ScoredLine;
  /** Which part of the session it is from, below `SEGMENT_COUNT`. */
  segment: number;
  terms: Set<string>;
  /** An upper bound of its current gain. */
  gain: number;
}

const BUDGET_CHARS = { min: 3000, perLine: 35, max: 4200 };
/** A sentence with less gain is not worth reading even if it fits. */
const MIN_GAIN = 0.25;
const TYPICAL_SENTENCE_CHARS = 90;
const SEGMENT_COUNT = 6;
/** Each selected sentence multiplies the gain of others in the same group, which spreads the selection. */
const DECAY = { line: 0.96, segment: 0.98, openPoints: 0.92 };

export function selectSentences(lines: ScoredLine[]): SessionSummary {
  const candidates = createCandidates(lines);
  const ranks = new Map<ScoredSentence, number>();
  const selectedTerms = new Set<string>();
  const countsByGroup = new Map<ScoredLine | number | 'open', number>();
  const getCount = (group: ScoredLine | number | 'open'): number => countsByGroup.get(group) ?? 0;
  let remainingChars = Math.min(BUDGET_CHARS.max, BUDGET_CHARS.min + BUDGET_CHARS.perLine * lines.length);

  function getGain({ sentence, line, segment, terms }: SentenceCandidate): number {
    const { text, score, isLead, openUntil } = sentence;
    const novelty = 1 - countSharedTerms(terms, selectedTerms) / Math.max(1, terms.size);
    // A result repeats the words of its request, and is needed all the same.
    const redundancyFactor = isLead ? 0.7 + 0.3 * novelty : 0.3 + 0.7 * novelty;
    const resultSpread = DECAY.segment ** getCount(segment) * (isLead ? 1 : DECAY.line ** getCount(line));
    const spreadFactor = openUntil ? DECAY.openPoints ** getCount('open') : resultSpread;
    const lengthFactor = Math.min(1, TYPICAL_SENTENCE_CHARS / text.length) ** 0.3;
    return score * redundancyFactor * spreadFactor * lengthFactor;
  }

  function getCost({ sentence, line }: SentenceCandidate): number {
    const hasLabel = line.sentences.some((other) => other.label === sentence.label && ranks.has(other));
    const lineCost = getCount(line) > 0 ? 0 : getLineCost(line.role);
    return getSentenceCost(hasLabel ? sentence.text : addLabel(sentence)) + lineCost;
  }

  function select(candidate: SentenceCandidate): void {
    const { sentence, line, segment, terms } = candidate;
    remainingChars -= getCost(candidate);
    ranks.set(sentence, ranks.size);
    for (const term of terms) selectedTerms.add(term);
    const spreadGroup = sentence.openUntil ? 'open' : segment;
    countsByGroup.set(line, getCount(line) + 1).set(spreadGroup, getCount(spreadGroup) + 1);
  }

  // Gains only fall, so the best candidate is the first one that still leads after its gain is recomputed.
  const queue = [...candidates.values()].sort((a, b) => a.gain - b.gain);
  for (let candidate = queue.pop(); candidate; candidate = queue.pop()) {
    const { sentence } = candidate;
    const gain = ranks.has(sentence) ? 0 : getGain(candidate);
    if (gain < MIN_GAIN) continue;
    const queueIndex = queue.findLastIndex((other) => other.gain <= gain) + 1;
    if (queueIndex < queue.length) {
      queue.splice(queueIndex, 0, { ...candidate, gain });
      continue;
    }
    const companion = sentence.companion && !ranks.has(sentence.companion) && candidates.get(sentence.companion);
    const pair = companion ? [candidate, companion] : [candidate];
    if (pair.reduce((sum, member) => sum + getCost(member), 0) <= remainingChars) pair.forEach(select);
  }
  return createSummary(lines, ranks);
}

function createCandidates(lines: ScoredLine[]): Map<ScoredSentence, SentenceCandidate> {
  const candidates = new Map<ScoredSentence, SentenceCandidate>();
  for (const [lineIndex, line] of lines.entries()) {
    const segment = Math.floor((SEGMENT_COUNT * lineIndex) / lines.length);
    for (const sentence of line.sentences) {
      if (!sentence.text || sentence.score < MIN_GAIN) continue;
      candidates.set(sentence, { sentence, line, segment, terms: getTerms(sentence.text), gain: sentence.score });
    }
  }
  return candidates;
}

function createSummary(lines: ScoredLine[], ranks: Map<ScoredSentence, number>): SessionSummary {
  const summary: SessionSummary = [];
  for (const { role, sentences: scoredSentences } of lines) {
    // Consecutive commits, their push and their pull request share one line.
    const gitLine = role === 'git' && summary.at(-1)?.role === 'git' ? summary.at(-1) : undefined;
    const sentences = gitLine?.sentences ?? [];
    const firstIndex = sentences.length;
    let previousLabel: string | undefined;
    for (const [index, sentence] of scoredSentences.entries()) {
      const rank = ranks.get(sentence);
      if (rank === undefined) continue;
      const text = sentence.label === previousLabel ? sentence.text : addLabel(sentence);
      previousLabel = sentence.label;
      sentences.push({ text, place: firstIndex + index, rank, ...getStoredFlags(sentence) });
    }
    if (!gitLine && sentences.length > 0) summary.push({ role, sentences });
  }
  return summary;
}

function addLabel({ text, label }: ScoredSentence): string {
  return label ? `${label}: ${text}` : text;
}

/** Unset flags are omitted, to keep stored digests small. */
function getStoredFlags(sentence: ScoredSentence): Partial<SummarySentence> {
  const { text, openUntil, isDecision, isTransient, isGitStatus } = sentence;
  return {
    ...(openUntil && { isOpen: true }),
    ...(openUntil && openUntil !== 'replaced' && { subjectTerms: [...getSubjectTerms(text)] }),
    ...(isDecision && { isDecision }),
    ...(isTransient && { isTransient }),
    ...(isGitStatus && { isGitStatus }),
  };
}
