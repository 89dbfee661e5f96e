// The order of the documents that match a query.
import { DAY } from '../utils/dates.ts';
import type { SearchIndex } from './index/search-index.ts';
import { FREQUENCY_BITS, PASSAGE_KINDS, type PassageKind, type Segment } from './index/segment.ts';
import type { QueryWord, SearchQuery } from './query.ts';
import type { TimeRange } from './query-period.ts';
import { Scorer } from './scoring.ts';
import { getKindTerm } from './terms.ts';

/** The weight of a document's score, relative to those of its best passage and its best window. */
const DOCUMENT_WEIGHT = 0.7;
/** A question has the words of its answer without being one, and most commands only look around. */
const KIND_WEIGHTS: Partial<Record<PassageKind, number>> = { decision: 1.05, question: 0.45, command: 0.5 };
/** For a query that has a word such as "decide". "Error" is often part of a topic instead, so it counts less. */
const REQUESTED_KIND_WEIGHTS: Partial<Record<PassageKind, number>> = { decision: 3, command: 1.5, error: 1.5 };
/** A long document has more chances of a good passage by accident. Its score is divided by this power of its length. */
const LENGTH_EXPONENT = 0.06;
const RECENCY_BOOST = 0.05;
const PERIOD_BOOST = 1.5;
/** A document has a word if the shares of the clauses that it matches add up to this. */
const MIN_WORD_SHARE = 0.5;
/** Windows are scored for this many of the best documents at a time. */
const BATCH_SIZE = 40;

export interface RankingOptions extends Partial<TimeRange> {
  /** Only passages of this kind match. */
  kind?: PassageKind;
}

export interface RankedDocument {
  document: number;
  /** With `passage`, the passage to display. */
  segment: Segment;
  passage: number;
  matchedWords: QueryWord[];
}

/** Yields the documents that match, best first. Scoring starts only if the caller reads past those that are listed. */
export function* rankDocuments(
  index: SearchIndex,
  query: SearchQuery,
  options: RankingOptions = {},
): Generator<RankedDocument> {
  const listed = listNewestFirst(index, query, options);
  yield* listed.values();
  for (const ranked of rankByScore(index, query, options)) if (!listed.has(ranked.document)) yield ranked;
}

/** A query with no topic asks for a list: the sessions that edited a file, or the decisions, commands or errors. */
function listNewestFirst(index: SearchIndex, query: SearchQuery, options: RankingOptions): Map<number, RankedDocument> {
  const { words, editedPath, period } = query;
  const kind = options.kind ?? words[0]?.kind;
  const pathTerm = (options.kind ?? 'file') === 'file' ? editedPath : undefined;
  const term = kind && words.every((word) => word.kind === kind) ? getKindTerm(kind) : pathTerm;
  if (!term) return new Map();

  const listed = new Map<number, RankedDocument & { time: number }>();
  for (const { segment, partDocuments } of index.segments) {
    let part = 0;
    for (const posting of segment.findPostings(term) ?? []) {
      const passage = posting >>> FREQUENCY_BITS;
      while (Number(segment.partEnds[part]) <= passage) part++;
      const document = partDocuments[part] ?? -1;
      const time = document < 0 ? Number.NaN : index.getTime(document);
      if (isInRange(time, options)) listed.set(document, { document, segment, passage, matchedWords: words, time });
    }
  }
  const rankInPeriod = (time: number): number => Number(isInRange(time, period));
  return new Map([...listed].sort(([, a], [, b]) => rankInPeriod(b.time) - rankInPeriod(a.time) || b.time - a.time));
}

function* rankByScore(index: SearchIndex, query: SearchQuery, options: RankingOptions): Generator<RankedDocument> {
  const { words, isKeywords, period } = query;
  const kindWeights = PASSAGE_KINDS.map((kind) => {
    if (options.kind) return Number(kind === options.kind);
    return (words.some((word) => word.kind === kind) ? REQUESTED_KIND_WEIGHTS : KIND_WEIGHTS)[kind] ?? 1;
  });
  const scorer = new Scorer(index, words, kindWeights);
  const { wordShares, documentScores, bestPassageScores, documentLengths } = scorer;
  // A word such as "decide" or "error" finds nothing alone, if there are others.
  const topicShares = wordShares.filter((_, position) => !words[position]?.kind);
  const getScore = (document: number, windowScore: number): number => {
    const wordCount = countWords(topicShares.length > 0 ? topicShares : wordShares, document);
    const score = DOCUMENT_WEIGHT * Number(documentScores[document]) + Number(bestPassageScores[document]);
    const lengthPenalty = (1 + Number(documentLengths[document])) ** LENGTH_EXPONENT;
    return wordCount && ((score + windowScore) / lengthPenalty) * (isKeywords ? 4 ** wordCount : 1);
  };
  const now = Date.now();
  const getBoost = (document: number): number => {
    const time = index.getTime(document);
    return isInRange(time, options) ? getTimeBoost(time, now, period) : 0;
  };
  // Without a period the time matters little, and reading it for every match would take longer than scoring.
  const hasPeriod = (period ?? options.since ?? options.until) !== undefined;
  const candidates = sortByScore(
    scorer.documents,
    (document) => getScore(document, Number(bestPassageScores[document])) * (hasPeriod ? getBoost(document) : 1),
  );
  for (let end = candidates.length; end > 0; end -= BATCH_SIZE) {
    const ranked = Array.from(candidates.subarray(Math.max(0, end - BATCH_SIZE), end), (candidate) => {
      const document = Number(BigInt.asUintN(32, candidate));
      const { segment, passage, score } = scorer.getBestWindow(document);
      const matchedWords = words.filter((_, position) => Number(wordShares[position]?.[document]) >= MIN_WORD_SHARE);
      return { document, segment, passage, matchedWords, score: getScore(document, score) * getBoost(document) };
    });
    yield* ranked.sort((a, b) => b.score - a.score || b.document - a.document);
  }
}

function getTimeBoost(time: number, now: number, period?: TimeRange): number {
  const recencyBoost = 1 + RECENCY_BOOST / (1 + Math.max(0, now - time) / (90 * DAY));
  if (!period) return recencyBoost;
  // Work is often reported some days after it was done, and seldom before.
  const distance = Math.max(0, time - period.until, 3 * (period.since - time));
  return recencyBoost * (1 + PERIOD_BOOST * Math.exp(-distance / (7 * DAY)));
}

function isInRange(time: number, range?: Partial<TimeRange>): boolean {
  return time >= (range?.since ?? Number.NEGATIVE_INFINITY) && time < (range?.until ?? Number.POSITIVE_INFINITY);
}

function countWords(wordShares: Float32Array[], document: number): number {
  let count = 0;
  for (let position = 0; position < wordShares.length; position++)
    if (((wordShares[position] as Float32Array)[document] as number) >= MIN_WORD_SHARE) count++;
  return count;
}

/**
 * Returns the documents that score over 0, lowest first. Each is the low half of a number whose high half has the bits
 * of its score, since only a sort without a comparator is fast enough for tens of thousands.
 */
function sortByScore(documents: number[], getScore: (document: number) => number): BigUint64Array {
  const pairs = new BigUint64Array(documents.length);
  const [integers, floats] = [new Uint32Array(pairs.buffer), new Float32Array(pairs.buffer)];
  let count = 0;
  for (let position = 0; position < documents.length; position++) {
    integers[2 * count] = documents[position] as number;
    floats[2 * count + 1] = getScore(documents[position] as number);
    if (integers[2 * count + 1] !== 0) count++;
  }
  return pairs.subarray(0, count).sort();
}
