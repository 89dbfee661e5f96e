import { getKindTerm, getPathTerm, getTokenTerms, TOKEN } from '../terms.ts';
import {
  type DocumentPart,
  FREQUENCY_BITS,
  HEADER_BYTES,
  INDEX_VERSION,
  LENGTH_SHIFT,
  MAX_FREQUENCY,
  OUTCOME_SEPARATOR,
  PASSAGE_KINDS,
  PASSAGE_ROLES,
  type Passage,
  RECALLABLE_FLAG,
  ROLE_SHIFT,
  SECTIONS,
  type SectionName,
  USER_FLAG,
} from './segment.ts';

/** The directories above these are the same for every file of a project, and would match every edit. */
const SEARCHED_PATH_COMPONENTS = 3;

/** Longer tokens, such as Japanese clauses, seldom repeat. */
const MAX_CACHED_TOKEN_LENGTH = 12;

/** Returns the bytes of a segment that holds `parts`. */
export function buildSegment(parts: readonly DocumentPart[]): Uint8Array {
  const postingsByTerm = new Map<string, number[]>();
  const listsByToken = new Map<string, number[][]>();
  const passageAttributes: number[] = [];
  const texts: Buffer[] = [];

  function getPostingList(term: string): number[] {
    return postingsByTerm.get(term) ?? (postingsByTerm.set(term, []).get(term) as number[]);
  }

  /** Counts one occurrence in the current passage in each of `lists`, and returns their number. */
  function addOccurrences(lists: number[][]): number {
    const emptyPosting = passageAttributes.length << FREQUENCY_BITS;
    for (const list of lists) {
      const last = list.length > 0 ? (list[list.length - 1] as number) : 0;
      if (last <= emptyPosting) list.push(emptyPosting + 1);
      else if (last < emptyPosting + MAX_FREQUENCY) list[list.length - 1] = last + 1;
    }
    return lists.length;
  }

  function addPassage({ kind, text, outcome, isRecallable, isFromUser, role }: Passage): number {
    const components = kind === 'file' ? text.split(/[\\/]/).filter(Boolean) : [];
    const pathTerms = components.map((_, index) => getPathTerm(components.slice(index).join('/')));
    const searchedText = kind === 'file' ? components.slice(-SEARCHED_PATH_COMPONENTS).join('/') : text;
    let termCount = addOccurrences([getKindTerm(kind), ...pathTerms].map(getPostingList)) - 1;
    for (const token of searchedText.match(TOKEN) ?? []) {
      let lists = listsByToken.get(token);
      if (!lists) {
        lists = getTokenTerms(token).map(getPostingList);
        if (token.length <= MAX_CACHED_TOKEN_LENGTH) listsByToken.set(token, lists);
      }
      termCount += addOccurrences(lists);
    }
    const flags = (isRecallable ? RECALLABLE_FLAG : 0) | (isFromUser ? USER_FLAG : 0);
    const kindAndRole = PASSAGE_KINDS.indexOf(kind) | (PASSAGE_ROLES.indexOf(role) << ROLE_SHIFT);
    passageAttributes.push((termCount << LENGTH_SHIFT) | flags | kindAndRole);
    texts.push(Buffer.from(outcome ? text + OUTCOME_SEPARATOR + outcome : text));
    return termCount;
  }

  const partLengths = parts.map(({ passages }) => passages.reduce((sum, passage) => sum + addPassage(passage), 0));
  const terms = [...postingsByTerm.keys()].sort();
  const postingLists = terms.map(getPostingList);
  const postingEnds = getEndOffsets(postingLists.map(({ length }) => length));
  const postings = new Uint32Array(postingEnds.at(-1) ?? 0);
  for (const [index, list] of postingLists.entries()) postings.set(list, postingEnds[index - 1] ?? 0);
  const manifests = Object.fromEntries(parts.flatMap(({ manifest }, index) => (manifest ? [[index, manifest]] : [])));

  return joinSections({
    partEnds: getEndOffsets(parts.map(({ passages }) => passages.length)),
    partLengths: Uint32Array.from(partLengths),
    passageAttributes: Uint32Array.from(passageAttributes),
    textEnds: getEndOffsets(texts.map(({ length }) => length)),
    termEnds: getEndOffsets(terms.map(({ length }) => length + 1)),
    postingEnds,
    postings,
    terms: Buffer.from(`${terms.join('\n')}\n`),
    metadata: Buffer.from(JSON.stringify({ keys: parts.map(({ key }) => key), manifests })),
    texts: Buffer.concat(texts),
  });
}

function getEndOffsets(lengths: number[], start = 0): Uint32Array {
  const ends = new Uint32Array(lengths.length);
  for (const [index, length] of lengths.entries()) ends[index] = (ends[index - 1] ?? start) + length;
  return ends;
}

function joinSections(sections: Record<SectionName, Uint32Array | Uint8Array>): Uint8Array {
  const arrays = SECTIONS.map((name) => sections[name]);
  const ends = getEndOffsets(
    arrays.map(({ byteLength }) => byteLength),
    HEADER_BYTES,
  );
  const bytes = new Uint8Array(Number(ends.at(-1)));
  new Uint32Array(bytes.buffer, 0, HEADER_BYTES / 4).set([INDEX_VERSION, ...ends]);
  for (const [index, { buffer, byteOffset, byteLength }] of arrays.entries()) {
    bytes.set(new Uint8Array(buffer, byteOffset, byteLength), ends[index - 1] ?? HEADER_BYTES);
  }
  return bytes;
}
