// What can be searched. To add a source, return its collections from a file here and list it in list-collections.ts.
import { PLATFORM } from '../../utils/platform.ts';
import { quoteShellArgument } from '../../utils/shell-quote.ts';
import type { DocumentPart, PartManifest, Passage } from '../index/segment.ts';

/** Documents that share a directory of the index: one project's sessions, one notes directory, all mail. */
export interface DocumentCollection {
  /** The name of that directory. */
  name: string;
  /** Whatever else the indexed text depends on. When it changes, each document is checked with `isUnchanged`. */
  settings?: string;
  /** Set if the directory also holds documents that are not listed, and must keep them. */
  isPartial?: boolean;
  /**
   * One for each document, oldest first, which changes whenever its text does. A key from `createVersionedKey` says
   * that the document only grows. There may be 100,000, so the methods take an index rather than an object each.
   */
  keys: string[];
  getTime(index: number): number;
  /** Returns the parts that `stored` lacks. The last has the document's key. */
  read(index: number, stored: StoredParts): Promise<DocumentPart[]>;
  /** Whether `passages`, indexed under other settings, are still the document's. Without it, none are. */
  isUnchanged?(index: number, passages: Passage[]): Promise<boolean>;
  /** Returns `undefined` if the caller may not see the document. */
  describe(index: number, isWithheld: boolean): Promise<HitReference | undefined>;
}

export interface StoredParts {
  has(key: string): boolean;
  /** Returns the manifest of an earlier version of the document that now has `key`. */
  findManifest(key: string): PartManifest | undefined;
}

export interface HitReference {
  source: 'note' | 'session' | 'mail' | 'memory';
  date: string;
  project?: string;
  id?: string;
  /** Absent for another machine's session. */
  path?: string;
  /** The command that opens the document. */
  open: string;
}

export function formatViewCommand(path: string): string {
  return `${PLATFORM.viewer} ${quoteShellArgument(path)}`;
}

const VERSION_SEPARATOR = '\t';

export function createVersionedKey(id: string, version: string | number): string {
  return id + VERSION_SEPARATOR + version;
}

/** Returns the id of a versioned key, and any other key as it is. */
export function getDocumentId(key: string): string {
  return key.split(VERSION_SEPARATOR, 1).join('');
}
