// One collection's directory of segments: cache/search/<collection>/<settings hash>-<unique name>.
//
// There is no lock and no table of contents. A segment names its parts by key, and a part counts only while the
// collection lists that key. So concurrent updates can duplicate a part or make a reader index it again, but cannot
// produce a wrong result.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { discardError, logDebug, logDiscardedError } from '../../fs/debug-log.ts';
import { disk } from '../../fs/disk.ts';
import { joinPath, SEARCH_INDEX_DIR } from '../../fs/paths.ts';
import { MB, readDirectory } from '../../fs/read.ts';
import { removeFile, writeFileAtomic } from '../../fs/write.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { type DocumentCollection, getDocumentId, type StoredParts } from '../sources/collection.ts';
import type { IndexedSegment } from './search-index.ts';
import { createMemorySource, type DocumentPart, Segment } from './segment.ts';

/** Bounds the memory of a build, and the time to rewrite a segment after one of its notes is edited. */
const MAX_SEGMENT_CHARS = 1.5 * MB;
/** Each segment costs every search a few reads, so `compact` merges those under this size once there are many. */
const SMALL_SEGMENT_BYTES = MB;
const MAX_SMALL_SEGMENTS = 8;

interface OpenSegment extends IndexedSegment {
  path: string;
  /** Absent if the index is not writable, and the segment exists only in memory. */
  fd?: number;
}

export interface IndexingObserver {
  onRead?(done: number, total: number): void;
  /** The document is then not searched, and is tried again the next time. */
  onError(error: unknown): void;
}

export class CollectionIndex {
  readonly collection: DocumentCollection;
  segments: OpenSegment[] = [];

  private readonly directory: string;
  private readonly pathPrefix: string;
  /** The indexes of the documents that the segments do not have in full. */
  private missing: number[] = [];

  private constructor(collection: DocumentCollection) {
    this.collection = collection;
    this.directory = joinPath(SEARCH_INDEX_DIR, collection.name);
    this.pathPrefix = joinPath(this.directory, hashToFileName(collection.settings ?? ''));
  }

  /** Deletes the files that are corrupt or of another version, and the parts that new settings have changed. */
  static async open(collection: DocumentCollection): Promise<CollectionIndex> {
    const index = new CollectionIndex(collection);
    const names = await readDirectory(index.directory).catch(discardError('list index', []));
    for (const name of names.filter((name) => !name.startsWith('.')).sort()) {
      const path = joinPath(index.directory, name);
      const segment = openSegment(path);
      if (segment) index.segments.push(segment);
      else await removeFile(path).catch(discardError('remove segment'));
    }
    index.assignDocuments();
    for (const segment of index.segments)
      if (!segment.path.startsWith(index.pathPrefix)) await index.revalidate(segment);
    return index;
  }

  close(): void {
    for (const { fd } of this.segments.splice(0)) if (fd !== undefined) closeSync(fd);
  }

  /** Indexes the documents that are new or changed. */
  async addMissing({ onRead, onError }: IndexingObserver): Promise<void> {
    const { collection, missing } = this;
    if (missing.length === 0) return;
    logDebug('search', 'indexing', { collection: collection.name, documentCount: missing.length });
    const stored = this.getStoredParts();
    const writer = this.createWriter();
    for (const [position, document] of missing.entries()) {
      onRead?.(position, missing.length);
      const parts = (await collection.read(document, stored).catch(onError)) ?? [];
      for (const part of parts) {
        // The end of the newest document is the likeliest to change. In a segment of its own it is cheap to replace.
        if (position === missing.length - 1 && part === parts.at(-1)) await writer.flush();
        await writer.add(part);
      }
    }
    await writer.flush();
    this.assignDocuments();
  }

  /**
   * Erases the text of documents that the collection no longer lists: deleted, excluded, or edited to be private.
   * An earlier version of a document that only grew is left for `compact`, unless it has a segment to itself.
   */
  async removeUnlisted(): Promise<void> {
    if (this.collection.isPartial) return;
    let listedIds: Set<string> | undefined;
    const isUnlisted = (key: string): boolean => {
      listedIds ??= new Set(this.collection.keys.map(getDocumentId));
      return !listedIds.has(getDocumentId(key));
    };
    const hasUnlistedPart = ({ segment, partDocuments }: OpenSegment): boolean =>
      partDocuments.every((document) => document < 0) ||
      segment.metadata.keys.some((key, part) => partDocuments[part] === -1 && isUnlisted(key));
    await this.rewrite(this.segments.filter(hasObsoletePart).filter(hasUnlistedPart));
  }

  /** Erases every obsolete part, and merges small segments. */
  async compact(): Promise<void> {
    // The newest segment stays apart, as in `addMissing`.
    const small = this.segments.slice(0, -1).filter(({ segment }) => segment.size < SMALL_SEGMENT_BYTES);
    const merged = small.length > MAX_SMALL_SEGMENTS ? small : [];
    await this.rewrite(this.segments.filter((segment) => hasObsoletePart(segment) || merged.includes(segment)));
  }

  /** Brings a segment of other settings under the current ones. It is only renamed, unless they change a part. */
  private async revalidate(stale: OpenSegment): Promise<void> {
    const { segment, partDocuments, path } = stale;
    for (const [part, document] of partDocuments.entries()) {
      const check = document < 0 ? undefined : this.collection.isUnchanged?.(document, segment.readPart(part).passages);
      if (!(await check?.catch(discardError('check document')))) partDocuments[part] = -1;
    }
    if (hasObsoletePart(stale)) return this.rewrite([stale]);
    stale.path = this.pathPrefix + path.slice(this.pathPrefix.length);
    await disk.rename(path, stale.path).catch(discardError('rename segment'));
  }

  private async rewrite(segments: OpenSegment[]): Promise<void> {
    if (segments.length === 0) return;
    const writer = this.createWriter();
    for (const { segment, partDocuments } of segments) {
      for (const [part, document] of partDocuments.entries())
        if (document >= 0) await writer.add(segment.readPart(part));
    }
    await writer.flush();
    for (const { path, fd } of segments) {
      if (fd !== undefined) closeSync(fd);
      await removeFile(path).catch(discardError('remove segment'));
    }
    this.segments = this.segments.filter((segment) => !segments.includes(segment));
    this.assignDocuments();
  }

  /** Fills in `partDocuments` and `missing`. Of two parts with one key, the first counts. */
  private assignDocuments(): void {
    const { keys } = this.collection;
    // Documents are indexed in order and seldom change, so most parts need no lookup. That saves 0.3 of an empty script.
    let prefixLength = 0;
    for (const { segment, partDocuments } of this.segments) {
      const partKeys = segment.metadata.keys;
      let part = 0;
      while (part < partKeys.length && partKeys[part] === keys[prefixLength] && !segment.metadata.manifests[part])
        partDocuments[part++] = prefixLength++;
      partDocuments.fill(-1, part);
    }
    const unassigned = new Map<string, number>();
    for (let document = prefixLength; document < keys.length; document++)
      unassigned.set(keys[document] as string, document);

    for (const { segment } of this.segments) {
      for (const [part, { partKeys }] of Object.entries(segment.metadata.manifests)) {
        const document = unassigned.get(String(segment.metadata.keys[Number(part)]));
        if (document !== undefined) for (const partKey of partKeys) unassigned.set(partKey, document);
      }
    }
    for (const { segment, partDocuments } of this.segments) {
      const partKeys = segment.metadata.keys;
      for (let part = partDocuments.indexOf(-1); part >= 0 && part < partKeys.length; part++) {
        partDocuments[part] = unassigned.get(partKeys[part] as string) ?? -1;
        unassigned.delete(partKeys[part] as string);
      }
    }
    this.missing = [...new Set(unassigned.values())].sort((a, b) => a - b);
  }

  private getStoredParts(): StoredParts {
    const metadata = this.segments.map(({ segment }) => segment.metadata);
    const storedKeys = new Set(metadata.flatMap(({ keys }) => keys));
    const manifestsById = new Map(
      metadata.flatMap(({ keys, manifests }) =>
        Object.entries(manifests).map(([part, manifest]) => [getDocumentId(String(keys[Number(part)])), manifest]),
      ),
    );
    return { has: (key) => storedKeys.has(key), findManifest: (key) => manifestsById.get(getDocumentId(key)) };
  }

  private createWriter(): { add(part: DocumentPart): Promise<void>; flush(): Promise<void> } {
    let parts: DocumentPart[] = [];
    let charCount = 0;
    const flush = async (): Promise<void> => {
      if (parts.length > 0) await this.writeSegment(parts);
      [parts, charCount] = [[], 0];
    };
    const add = async (part: DocumentPart): Promise<void> => {
      parts.push(part);
      for (const { text } of part.passages) charCount += text.length;
      if (charCount > MAX_SEGMENT_CHARS) await flush();
    };
    return { add, flush };
  }

  private async writeSegment(parts: DocumentPart[]): Promise<void> {
    const bytes = (await import('./build-segment.ts')).buildSegment(parts);
    const path = `${this.pathPrefix}-${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;
    const written = await writeFileAtomic(path, Buffer.from(bytes.buffer)).then(
      () => openSegment(path),
      discardError('write segment'),
    );
    this.segments.push(
      written ?? { path, segment: new Segment(createMemorySource(bytes)), partDocuments: new Int32Array(parts.length) },
    );
  }
}

function hasObsoletePart({ partDocuments }: OpenSegment): boolean {
  return partDocuments.includes(-1);
}

/** The file stays open, so it can still be read after another process has deleted it. */
function openSegment(path: string): OpenSegment | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, 'r');
    const read = (start: number, end: number): Uint8Array => {
      const bytes = Buffer.allocUnsafe(end - start);
      return bytes.subarray(0, readSync(fd as number, bytes, 0, bytes.length, start));
    };
    const segment = new Segment({ size: fstatSync(fd).size, read });
    return { path, fd, segment, partDocuments: new Int32Array(segment.partEnds.length) };
  } catch (error) {
    if (fd !== undefined) closeSync(fd);
    return logDiscardedError('open segment', error);
  }
}
