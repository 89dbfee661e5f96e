// BM25 at three levels: a whole document, one passage, and a passage with its neighbours. A session covers many
// subjects, so the document level alone favours sessions that merely have the words somewhere.
// Statistics count only live documents, so a score does not depend on how the index happens to be divided.
// The constants were chosen on the tuning questions of docs/search.md. Check a change with scripts/evaluate-search.ts.
//
// Each loop over postings is a small method of its own: V8 takes longer to optimise a large one than a search lasts.
import { type IndexedSegment, readClausePostings, type SearchIndex } from './index/search-index.ts';
import {
  FREQUENCY_BITS,
  findFirstIndex,
  KIND_AND_ROLE_MASK,
  LENGTH_SHIFT,
  MAX_FREQUENCY,
  PASSAGE_ROLES,
  type Segment,
} from './index/segment.ts';
import type { QueryClause, QueryWord } from './query.ts';

const DOCUMENT_BM25 = { k1: 1.2, b: 0.9 };
const PASSAGE_BM25 = { k1: 0.8, b: 0.35 };
/** A subagent's report mentions much that the session only looked at. */
const ROLE_WEIGHTS = { topic: 1.2, conclusion: 1.15, report: 0.7 };
/** A clause that only a neighbouring passage has counts this much, by distance. */
const NEIGHBOR_WEIGHTS = [1, 0.7, 0.5, 0.35];

interface ScoredClause {
  /** For each segment. */
  postings: Uint32Array[];
  passageIdf: number;
}

export interface PassageWindow {
  segment: Segment;
  passage: number;
  score: number;
}

export class Scorer {
  /** The documents that match any clause. The typed arrays below are indexed by document. */
  readonly documents: number[] = [];
  /** In terms. */
  readonly documentLengths: Float32Array;
  readonly documentScores: Float32Array;
  readonly bestPassageScores: Float32Array;
  /** For each query word, the sum of the shares of its clauses that match. */
  readonly wordShares: Float32Array[] = [];

  private readonly segments: IndexedSegment[];
  /** By the kind and role bits of a passage's attributes. */
  private readonly passageWeights: Float64Array;
  private readonly clauses: ScoredClause[] = [];
  private readonly bestSegments: Uint32Array;
  private readonly bestPassages: Uint32Array;
  /** Of the clause that is being added, weighted by the kind of passage. */
  private readonly frequencies: Float32Array;
  private termCount = 0;
  private passageCount = 0;

  /** `kindWeights` is in the order of `PASSAGE_KINDS`. Passages whose kind has a weight of 0 do not match. */
  constructor({ segments, documentCount }: SearchIndex, words: QueryWord[], kindWeights: number[]) {
    this.segments = segments;
    this.passageWeights = Float64Array.from(
      PASSAGE_ROLES.flatMap((role) => kindWeights.map((weight) => weight * (role ? ROLE_WEIGHTS[role] : 1))),
    );
    this.documentScores = new Float32Array(documentCount);
    this.bestPassageScores = new Float32Array(documentCount);
    this.bestSegments = new Uint32Array(documentCount);
    this.bestPassages = new Uint32Array(documentCount);
    this.documentLengths = new Float32Array(documentCount);
    this.frequencies = new Float32Array(documentCount);
    for (const segment of segments) this.addLengths(segment);
    for (const { clauses } of words) {
      const shares = new Float32Array(documentCount);
      this.wordShares.push(shares);
      for (const clause of clauses) this.addClause(clause, shares);
    }
    for (const [segmentIndex, { segment }] of segments.entries()) {
      const scores = new Float32Array(segment.passageAttributes.length);
      for (const { postings, passageIdf } of this.clauses)
        this.addPassageScores(segmentIndex, postings[segmentIndex] as Uint32Array, passageIdf, scores);
    }
  }

  /** Returns a document's best passage, with a score that also counts the clauses that only its neighbours have. */
  getBestWindow(document: number): PassageWindow {
    const segmentIndex = this.bestSegments[document] as number;
    const passage = this.bestPassages[document] as number;
    const { segment } = this.segments[segmentIndex] as IndexedSegment;
    const { partEnds, passageAttributes } = segment;
    const [start, end] = segment.getPassageRange(
      findFirstIndex(partEnds.length, (part) => Number(partEnds[part]) > passage),
    );
    const firstPosting = Math.max(start, passage - NEIGHBOR_WEIGHTS.length + 1) << FREQUENCY_BITS;
    const endPosting = Math.min(end, passage + NEIGHBOR_WEIGHTS.length) << FREQUENCY_BITS;
    let score = 0;
    for (const { postings, passageIdf } of this.clauses) {
      const list = postings[segmentIndex] as Uint32Array;
      let position = findFirstIndex(list.length, (middle) => (list[middle] as number) >= firstPosting);
      let best = 0;
      for (; (list[position] ?? endPosting) < endPosting; position++) {
        const posting = list[position] as number;
        const weight = NEIGHBOR_WEIGHTS[Math.abs((posting >>> FREQUENCY_BITS) - passage)] as number;
        best = Math.max(best, weight * this.scorePosting(posting, passageAttributes));
      }
      score += passageIdf * best;
    }
    return { segment, passage, score };
  }

  private addLengths({ segment: { partLengths, partEnds }, partDocuments }: IndexedSegment): void {
    for (let part = 0; part < partDocuments.length; part++) {
      const document = partDocuments[part] as number;
      if (document < 0) continue;
      (this.documentLengths[document] as number) += partLengths[part] as number;
      this.termCount += partLengths[part] as number;
      this.passageCount += (partEnds[part] as number) - (part > 0 ? (partEnds[part - 1] as number) : 0);
    }
  }

  private addClause(clause: QueryClause, shares: Float32Array): void {
    const matched: number[] = [];
    let passageCount = 0;
    const postings = this.segments.map((indexed) => {
      const list = readClausePostings(indexed.segment, clause);
      passageCount += this.addFrequencies(indexed, list, matched);
      return list;
    });
    if (passageCount === 0) return;
    this.clauses.push({ postings, passageIdf: clause.weight * getIdf(passageCount, this.passageCount) });
    this.addDocumentScores(matched, clause.weight * getIdf(matched.length, shares.length), clause.share, shares);
  }

  /** Appends each new document to `matched`, and returns the number of passages that match. */
  private addFrequencies({ segment, partDocuments }: IndexedSegment, postings: Uint32Array, matched: number[]): number {
    const { partEnds, passageAttributes } = segment;
    const { frequencies, passageWeights } = this;
    let passageCount = 0;
    for (let position = 0, part = 0; position < postings.length; position++) {
      const posting = postings[position] as number;
      const passage = posting >>> FREQUENCY_BITS;
      while ((partEnds[part] as number) <= passage) part++;
      const document = partDocuments[part] as number;
      const weight = passageWeights[(passageAttributes[passage] as number) & KIND_AND_ROLE_MASK] as number;
      if (document < 0 || weight === 0) continue;
      passageCount++;
      if (frequencies[document] === 0) matched.push(document);
      (frequencies[document] as number) += weight * (posting & MAX_FREQUENCY);
    }
    return passageCount;
  }

  /** Also resets `frequencies`. */
  private addDocumentScores(matched: number[], idf: number, share: number, shares: Float32Array): void {
    const { frequencies, documentScores, documentLengths } = this;
    const averageLength = this.termCount / documentLengths.length;
    for (let position = 0; position < matched.length; position++) {
      const document = matched[position] as number;
      const relativeLength = (documentLengths[document] as number) / averageLength;
      if (documentScores[document] === 0) this.documents.push(document);
      (documentScores[document] as number) +=
        idf * saturate(frequencies[document] as number, relativeLength, DOCUMENT_BM25);
      (shares[document] as number) += share;
      frequencies[document] = 0;
    }
  }

  private addPassageScores(segmentIndex: number, postings: Uint32Array, idf: number, scores: Float32Array): void {
    const { segment, partDocuments } = this.segments[segmentIndex] as IndexedSegment;
    const { partEnds, passageAttributes } = segment;
    const { bestPassageScores, bestPassages, bestSegments } = this;
    for (let position = 0, part = 0; position < postings.length; position++) {
      const posting = postings[position] as number;
      const passage = posting >>> FREQUENCY_BITS;
      while ((partEnds[part] as number) <= passage) part++;
      const document = partDocuments[part] as number;
      (scores[passage] as number) += idf * this.scorePosting(posting, passageAttributes);
      // Of equal passages the last is displayed, since it may have overruled the others.
      if (document < 0 || (scores[passage] as number) < (bestPassageScores[document] as number)) continue;
      bestPassageScores[document] = scores[passage] as number;
      bestPassages[document] = passage;
      bestSegments[document] = segmentIndex;
    }
  }

  private scorePosting(posting: number, passageAttributes: Uint32Array): number {
    const attributes = passageAttributes[posting >>> FREQUENCY_BITS] as number;
    const relativeLength = ((attributes >>> LENGTH_SHIFT) * this.passageCount) / this.termCount;
    const weight = this.passageWeights[attributes & KIND_AND_ROLE_MASK] as number;
    return weight * saturate(posting & MAX_FREQUENCY, relativeLength, PASSAGE_BM25);
  }
}

function getIdf(matchCount: number, totalCount: number): number {
  return Math.log(1 + (totalCount - matchCount + 0.5) / (matchCount + 0.5));
}

function saturate(frequency: number, relativeLength: number, { k1, b }: typeof DOCUMENT_BM25): number {
  return (frequency * (k1 + 1)) / (frequency + k1 * (1 - b + b * relativeLength));
}
