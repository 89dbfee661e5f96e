import { assertIncluded, type ProjectContext } from '../context/project-context.ts';
import { logDebug } from '../fs/debug-log.ts';
import type { ProgressCallback } from '../history/session.ts';
import { getErrorMessage } from '../utils/errors.ts';
import { CollectionIndex } from './index/collection-index.ts';
import type { SearchIndex } from './index/search-index.ts';
import type { PassageKind } from './index/segment.ts';
import type { SearchQuery } from './query.ts';
import { type RankingOptions, rankDocuments } from './ranking.ts';
import { formatSnippet } from './snippet.ts';
import type { DocumentCollection, HitReference } from './sources/collection.ts';
import { listCollections } from './sources/list-collections.ts';
import { pruneIfExcludeChanged } from './update.ts';

export interface SearchOptions extends RankingOptions {
  includesAll: boolean;
  limit: number;
  progress?: ProgressCallback;
}

/** A hit in a record that the fuel cut withholds has no `kind` and no `snippet`. */
export interface SearchHit extends HitReference {
  kind?: PassageKind;
  snippet?: string;
  /** The query's words that the document does not have. */
  missing: string[];
}

/** `errors` say what could not be searched, and why. */
export async function search(
  location: ProjectContext,
  query: SearchQuery,
  options: SearchOptions,
): Promise<{ hits: SearchHit[]; errors: string[] }> {
  const { includesAll, progress } = options;
  const errors = new Set<string>();
  const onError = (error: unknown): void => void errors.add(getErrorMessage(error));
  await pruneIfExcludeChanged(location.app);
  if (!includesAll) assertIncluded(location);

  const indexes: CollectionIndex[] = [];
  try {
    for (const collection of await listCollections(location, { includesAll, progress, onError })) {
      const index = await CollectionIndex.open(collection);
      indexes.push(index);
      await index.addMissing({ onRead: progress, onError });
      await index.removeUnlisted();
    }
    return { hits: await collectHits(joinIndexes(indexes), query, options, onError), errors: [...errors] };
  } finally {
    for (const index of indexes) index.close();
  }
}

interface JoinedIndex extends SearchIndex {
  describe: DocumentCollection['describe'];
}

/** Numbers the documents of all collections consecutively. */
function joinIndexes(indexes: CollectionIndex[]): JoinedIndex {
  const starts = [0];
  for (const { collection } of indexes) starts.push(Number(starts.at(-1)) + collection.keys.length);
  const positions = new Uint32Array(Number(starts.at(-1)));
  for (const position of indexes.keys()) positions.fill(position, starts[position], starts[position + 1]);
  const getCollection = (document: number): DocumentCollection =>
    (indexes[positions[document] as number] as CollectionIndex).collection;
  const getLocalIndex = (document: number): number => document - (starts[positions[document] as number] as number);
  return {
    documentCount: positions.length,
    segments: indexes.flatMap(({ segments }, position) =>
      segments.map(({ segment, partDocuments }) => ({
        segment,
        partDocuments: partDocuments.map((document) => (document < 0 ? -1 : document + (starts[position] as number))),
      })),
    ),
    getTime: (document) => getCollection(document).getTime(getLocalIndex(document)),
    describe: (document, isWithheld) => getCollection(document).describe(getLocalIndex(document), isWithheld),
  };
}

async function collectHits(
  index: JoinedIndex,
  query: SearchQuery,
  options: SearchOptions,
  onError: (error: unknown) => void,
): Promise<SearchHit[]> {
  const hits: SearchHit[] = [];
  for (const { document, segment, passage: passageIndex, matchedWords } of rankDocuments(index, query, options)) {
    const passage = segment.readPassage(passageIndex);
    const isWithheld = passage.kind === 'withheld';
    const reference = await index.describe(document, isWithheld).catch(onError);
    logDebug('search', reference ? 'hit' : 'hit hidden', {
      source: reference?.source,
      id: reference?.id,
      kind: passage.kind,
    });
    if (!reference) continue;
    const content = isWithheld ? {} : { kind: passage.kind, snippet: formatSnippet(passage, query) };
    const missing = query.words.filter((word) => !matchedWords.includes(word)).map(({ text }) => text);
    if (hits.push({ ...reference, ...content, missing }) === options.limit) break;
  }
  return hits;
}
