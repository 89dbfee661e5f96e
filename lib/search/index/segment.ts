// A segment is one immutable file of the inverted index. It holds parts of documents, each a list of passages.

/** Increment it whenever the same document would be indexed differently, as after a change to redaction. */
export const INDEX_VERSION = 5;

/** A `withheld` passage has only hashed terms: it lets a search point to a record that the fuel cut holds back. */
export const PASSAGE_KINDS = [
  'decision',
  'answer',
  'request',
  'question',
  'command',
  'error',
  'file',
  'withheld',
] as const;
export type PassageKind = (typeof PASSAGE_KINDS)[number];

/** A `topic` is a title or an opening request, a `conclusion` the last reply of a turn, and a `report` a subagent's. */
export const PASSAGE_ROLES = [undefined, 'topic', 'conclusion', 'report'] as const;

export interface Passage {
  kind: PassageKind;
  /** Sanitised, and in NFKC. */
  text: string;
  /** Displayed after `text`, but not searched: the answer to a question, or what followed a command. */
  outcome?: string;
  /** Set on an error whose fix recall may offer. */
  isRecallable?: boolean;
  /** Whether the user typed it: a prompt, an answer in a dialog, or the reason for a refusal. */
  isFromUser?: boolean;
  role?: (typeof PASSAGE_ROLES)[number];
}

/** Stored with the last part of a document that has several. */
export interface PartManifest {
  /** The keys of the document's other parts. */
  partKeys: string[];
  /** Where the last part starts in a transcript, and how many of `partKeys` precede it. */
  cursor?: { offset: number; time?: number; partCount: number };
}

export interface DocumentPart {
  key: string;
  passages: Passage[];
  manifest?: PartManifest;
}

export interface SegmentMetadata {
  keys: string[];
  manifests: Record<number, PartManifest>;
}

/** The sections in file order. The header has the version, then the end offset of each. Numbers are 32 bits wide. */
export const SECTIONS = [
  'partEnds',
  'partLengths',
  'passageAttributes',
  'textEnds',
  'termEnds',
  'postingEnds',
  'postings',
  'terms',
  'metadata',
  'texts',
] as const;
export type SectionName = (typeof SECTIONS)[number];

export const HEADER_BYTES: number = 4 * (1 + SECTIONS.length);
/** A posting is `passage << FREQUENCY_BITS | frequency`. */
export const FREQUENCY_BITS = 4;
export const MAX_FREQUENCY: number = (1 << FREQUENCY_BITS) - 1;
/** A passage's attributes are `termCount << LENGTH_SHIFT | flags | role << ROLE_SHIFT | kind`. */
export const KIND_MASK = 7;
export const ROLE_SHIFT = 3;
export const KIND_AND_ROLE_MASK = 31;
export const RECALLABLE_FLAG = 32;
export const USER_FLAG = 64;
export const LENGTH_SHIFT = 7;
/** Separates a passage's text from its outcome. Sanitised text has no control characters. */
export const OUTCOME_SEPARATOR = '\x1F';

export interface ByteSource {
  size: number;
  /** Returns a range whose offset in its buffer is as aligned as `start` is. */
  read(start: number, end: number): Uint8Array;
}

export function createMemorySource(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
}

const decoder = new TextDecoder();

export class Segment {
  readonly size: number;
  readonly metadata: SegmentMetadata;
  /** For each part, the index after its last passage. */
  readonly partEnds: Uint32Array;
  /** For each part, its number of terms. */
  readonly partLengths: Uint32Array;
  readonly passageAttributes: Uint32Array;

  private readonly source: ByteSource;
  private readonly sectionEnds: Uint32Array;
  /** The terms in code unit order, each followed by a newline. `ends` are offsets in `text`. */
  private dictionary?: { text: string; ends: Uint32Array };

  /** Throws if the source is truncated, corrupt or of another version. */
  constructor(source: ByteSource) {
    this.source = source;
    this.size = source.size;
    const header = toNumbers(source.read(0, HEADER_BYTES));
    if (header[0] !== INDEX_VERSION || header[SECTIONS.length] !== source.size) {
      throw new Error(`Invalid index segment: expected version ${INDEX_VERSION} and ${source.size} bytes`);
    }
    this.sectionEnds = header.with(0, HEADER_BYTES);
    this.metadata = JSON.parse(decoder.decode(this.readBytes('metadata')));
    this.partEnds = this.readNumbers('partEnds');
    this.partLengths = this.readNumbers('partLengths');
    this.passageAttributes = this.readNumbers('passageAttributes');
  }

  /** Returns the postings of `term`, in passage order. */
  findPostings(term: string): Uint32Array | undefined {
    const { text, ends } = this.loadDictionary();
    const getTerm = (index: number): string => text.slice(ends[index - 1] ?? 0, (ends[index] ?? 0) - 1);
    const index = findFirstIndex(ends.length, (middle) => getTerm(middle) >= term);
    return index < ends.length && getTerm(index) === term ? this.readPostings(index) : undefined;
  }

  /** Returns the postings of each term that matches `pattern`, which has the flags `gm` and consumes its line. */
  findPostingsMatching(pattern: RegExp): Uint32Array[] {
    const { text, ends } = this.loadDictionary();
    return [...text.matchAll(pattern)].map(({ index: offset }) =>
      this.readPostings(findFirstIndex(ends.length, (middle) => Number(ends[middle]) > offset)),
    );
  }

  readPassage(index: number): Passage {
    const [text = '', outcome] = decoder
      .decode(this.readBytes('texts', ...this.readRange('textEnds', index)))
      .split(OUTCOME_SEPARATOR);
    const attributes = Number(this.passageAttributes[index]);
    const kind = PASSAGE_KINDS[attributes & KIND_MASK] as PassageKind;
    return {
      kind,
      text,
      outcome,
      isRecallable: (attributes & RECALLABLE_FLAG) !== 0,
      isFromUser: (attributes & USER_FLAG) !== 0,
      role: PASSAGE_ROLES[(attributes & KIND_AND_ROLE_MASK) >> ROLE_SHIFT],
    };
  }

  /** Returns the indexes of a part's first passage and of the one after its last. */
  getPassageRange(part: number): [number, number] {
    return [this.partEnds[part - 1] ?? 0, this.partEnds[part] ?? 0];
  }

  readPart(part: number): DocumentPart {
    const [start, end] = this.getPassageRange(part);
    const passages = Array.from({ length: end - start }, (_, index) => this.readPassage(start + index));
    return { key: String(this.metadata.keys[part]), passages, manifest: this.metadata.manifests[part] };
  }

  private loadDictionary(): { text: string; ends: Uint32Array } {
    this.dictionary ??= { text: decoder.decode(this.readBytes('terms')), ends: this.readNumbers('termEnds') };
    return this.dictionary;
  }

  private readPostings(term: number): Uint32Array {
    return this.readNumbers('postings', ...this.readRange('postingEnds', term));
  }

  private readRange(section: 'textEnds' | 'postingEnds', index: number): [number, number] {
    const ends = this.readNumbers(section, Math.max(0, index - 1), index + 1);
    return [ends.at(-2) ?? 0, ends.at(-1) ?? 0];
  }

  private readNumbers(section: SectionName, start = 0, end = Number.POSITIVE_INFINITY): Uint32Array {
    return toNumbers(this.readBytes(section, 4 * start, 4 * end));
  }

  private readBytes(section: SectionName, start = 0, end = Number.POSITIVE_INFINITY): Uint8Array {
    const index = SECTIONS.indexOf(section);
    const offset = Number(this.sectionEnds[index]);
    return this.source.read(offset + start, Math.min(offset + end, Number(this.sectionEnds[index + 1])));
  }
}

function toNumbers(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
}

/** Binary search: returns the first index below `length` that satisfies a monotonic `predicate`, or `length`. */
export function findFirstIndex(length: number, predicate: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (predicate(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
