// The segments that one search reads, and the postings of a query's clause in each.
import type { QueryClause } from '../query.ts';
import { hashTerm } from '../terms.ts';
import { FREQUENCY_BITS, type Segment } from './segment.ts';

export interface IndexedSegment {
  segment: Segment;
  /** For each part, the index of its document, or -1 if the part is obsolete. */
  partDocuments: Int32Array;
}

export interface SearchIndex {
  segments: IndexedSegment[];
  documentCount: number;
  getTime(document: number): number;
}

/** Returns one posting for each passage that has any term of `clause`, in passage order. */
export function readClausePostings(segment: Segment, { terms, pattern }: QueryClause): Uint32Array {
  const exactTerms = [...terms.filter((term) => !pattern || term.search(pattern) < 0), ...terms.map(hashTerm)];
  const lists = exactTerms.flatMap((term) => segment.findPostings(term) ?? []);
  if (pattern) for (const list of segment.findPostingsMatching(pattern)) lists.push(list);
  if (lists.length <= 1) return lists[0] ?? new Uint32Array();

  const merged = new Uint32Array(lists.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const list of lists) {
    merged.set(list, offset);
    offset += list.length;
  }
  return removeDuplicatePassages(merged.sort());
}

/** Of one passage's postings it keeps the last, which has the highest frequency. */
function removeDuplicatePassages(postings: Uint32Array): Uint32Array {
  let length = 1;
  for (let position = 1; position < postings.length; position++) {
    const posting = postings[position] as number;
    if (posting >>> FREQUENCY_BITS !== (postings[length - 1] as number) >>> FREQUENCY_BITS) length++;
    postings[length - 1] = posting;
  }
  return postings.subarray(0, length);
}
