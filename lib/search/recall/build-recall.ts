import { buildSegment } from '../index/build-segment.ts';
import type { IndexedSegment } from '../index/search-index.ts';
import type { Passage } from '../index/segment.ts';
import { findItems } from './items.ts';
import type { RecallHeader, RecallSource } from './recall.ts';

/** The mod can read 4 MB at once, and a character of an item takes up to 3 bytes in a segment. */
const MAX_TOTAL_CHARS = 1_000_000;

export interface SessionItems {
  source: RecallSource;
  passages: Passage[];
}

/** Yields the items of a project's sessions, newest first, part by part. `getSource` may reject a session. */
export function* readSessionItems(
  segments: IndexedSegment[],
  getSource: (document: number) => RecallSource | undefined,
): Generator<SessionItems> {
  const parts = segments.flatMap(({ segment, partDocuments }) =>
    [...partDocuments].flatMap((document, part) => {
      const source = document < 0 ? undefined : getSource(document);
      return source ? { segment, part, source } : [];
    }),
  );
  for (const { segment, part, source } of parts.reverse().sort((a, b) => b.source.time - a.source.time)) {
    const items = findItems(segment.readPart(part).passages);
    yield { source, passages: items.filter(({ text }) => text).reverse() };
  }
}

/** Returns a recall file with the first of `sessions` that fit, or `undefined` if they have nothing to offer. */
export function buildRecallFile(header: RecallHeader, sessions: Iterable<SessionItems>): Uint8Array | undefined {
  const parts = [{ key: JSON.stringify(header), passages: [] as Passage[] }];
  let charCount = 0;
  for (const { source, passages } of sessions) {
    const fitting = passages.filter(({ text, outcome = '' }) => {
      charCount += text.length + outcome.length;
      return charCount <= MAX_TOTAL_CHARS;
    });
    if (fitting.length > 0) parts.push({ key: JSON.stringify(source), passages: fitting });
    if (charCount > MAX_TOTAL_CHARS) break;
  }
  return parts.some(({ passages }) => passages.some((item) => item.isRecallable)) ? buildSegment(parts) : undefined;
}
